"""The cards that one player holds."""

from card import Card
from linked_queue import Queue


class HandOfCards:
    """Cards kept in a private Queue, in the order they were added."""

    def __init__(self) -> None:
        """Make an empty hand."""
        ### BEGIN SOLUTION
        self._cards: Queue[Card] = Queue()
        ### END SOLUTION

    def add(self, card: Card, face_up: bool) -> None:
        """Turn this very card up (True) or down (False), and keep it."""
        ### BEGIN SOLUTION
        card.face_up = face_up
        self._cards.enqueue(card)
        ### END SOLUTION

    def count(self) -> int:
        """Return the total value of the face-up cards."""
        ### BEGIN SOLUTION
        return sum(card.value for card in self._cards if card.face_up)
        ### END SOLUTION

    def count_all(self) -> int:
        """Return the total value of all the cards."""
        ### BEGIN SOLUTION
        return sum(card.value for card in self._cards)
        ### END SOLUTION

    def value(self) -> str:
        """Return the faces, with ?-? for each face-down card, like: 8-C ?-?"""
        ### BEGIN SOLUTION
        return " ".join(card.face if card.face_up else "?-?" for card in self._cards)
        ### END SOLUTION

    def face_up(self) -> None:
        """Turn every card face up."""
        ### BEGIN SOLUTION
        for card in self._cards:
            card.face_up = True
        ### END SOLUTION

    def __str__(self) -> str:
        """Return value() and count(), like: 8-C ?-? (8 points)"""
        ### BEGIN SOLUTION
        return f"{self.value()} ({self.count()} points)".lstrip()
        ### END SOLUTION
