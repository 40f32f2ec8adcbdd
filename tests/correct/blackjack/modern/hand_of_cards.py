"""The cards that one player holds."""

from dataclasses import dataclass, field

from card import Card
from linked_queue import Queue


@dataclass(slots=True)
class HandOfCards:
    """Cards in a queue."""

    _cards: Queue[Card] = field(default_factory=Queue, init=False)

    def add(self, card: Card, face_up: bool) -> None:
        """Turn a card up or down, and keep it."""
        card.face_up = face_up
        self._cards.enqueue(card)

    def count(self) -> int:
        """Return the total of the face-up cards."""
        return sum(card.value * card.face_up for card in self._cards)

    def count_all(self) -> int:
        """Return the total of all the cards."""
        return sum(card.value for card in self._cards)

    def value(self) -> str:
        """Return the cards as the other player sees them."""
        return " ".join(f"{card}" if card.face_up else "?-?" for card in self._cards)

    def face_up(self) -> None:
        """Turn every card up."""
        for card in self._cards:
            card.face_up = True

    def __str__(self) -> str:
        """Return the faces and the points."""
        return " ".join(filter(None, [self.value(), f"({self.count()} points)"]))
