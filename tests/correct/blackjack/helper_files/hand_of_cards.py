"""The cards that one player holds."""

from card import Card
from linked_queue import Queue
from utils import read_all


class HandOfCards:
    """Cards in a queue."""

    def __init__(self) -> None:
        """Make an empty hand."""
        self._cards = Queue()

    def add(self, card: Card, face_up: bool) -> None:
        """Turn a card up or down, and keep it."""
        self._cards.enqueue(card)
        card.face_up = face_up

    def count(self) -> int:
        """Return the total of the face-up cards."""
        return sum(card.value for card in read_all(self._cards) if card.face_up)

    def count_all(self) -> int:
        """Return the total of all the cards."""
        return sum(card.value for card in read_all(self._cards))

    def value(self) -> str:
        """Return the cards as the other player sees them."""
        return " ".join(card.label() for card in read_all(self._cards))

    def face_up(self) -> None:
        """Turn every card up."""
        for _ in range(len(self._cards)):
            self.add(self._cards.dequeue(), True)

    def __str__(self) -> str:
        """Return the faces and the points."""
        return f"{self.value()} ({self.count()} points)".strip()
