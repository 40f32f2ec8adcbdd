"""A deck of 52 cards."""

import shuffler
from card import Card
from linked_queue import Queue
from utils import read_all


class DeckOfCards:
    """Cards in a queue."""

    SUITS = ["C", "D", "H", "S"]
    VALUES = {str(n): n for n in range(2, 11)} | {"J": 10, "Q": 10, "K": 10, "A": 11}

    def __init__(self) -> None:
        """Make the 52 cards."""
        self._cards = Queue()
        for suit in self.SUITS:
            for rank, value in self.VALUES.items():
                self._cards.enqueue(Card(f"{rank}-{suit}", value))

    def draw(self) -> Card:
        """Take off the top card and return it."""
        return self._cards.dequeue()

    def is_empty(self) -> bool:
        """Return True if no cards are left."""
        return self._cards.is_empty()

    def __len__(self) -> int:
        """Return the number of cards left."""
        return len(self._cards)

    def __str__(self) -> str:
        """Return the faces from the top."""
        return " ".join(str(card) for card in read_all(self._cards))

    def shuffle(self) -> None:
        """Mix the cards that are left."""
        if not self.is_empty():
            shuffler.mix(self._cards)
