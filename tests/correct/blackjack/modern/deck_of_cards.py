"""A deck of 52 cards."""

from enum import IntEnum, StrEnum
from itertools import chain, cycle, product

import crand
from card import Card
from linked_queue import Queue

Suit = StrEnum("Suit", {"CLUBS": "C", "DIAMONDS": "D", "HEARTS": "H", "SPADES": "S"})


class Worth(IntEnum):
    """The values of the cards that have no number."""

    PICTURE = 10
    ACE = 11


def worth(rank: int | str) -> int:
    """Return the value of a rank."""
    match rank:
        case int():
            return rank
        case "A":
            return Worth.ACE
        case _:
            return Worth.PICTURE


class DeckOfCards:
    """Cards in a queue."""

    __slots__ = ("_cards",)

    def __init__(self) -> None:
        """Make the 52 cards."""
        self._cards = Queue[Card]()
        for suit, rank in product(Suit, [*range(2, 11), *"JQKA"]):
            self._cards.enqueue(Card(face=f"{rank}-{suit}", value=worth(rank)))

    def draw(self) -> Card:
        """Take off the top card and return it."""
        return self._cards.dequeue()

    def is_empty(self) -> bool:
        """Return True if no cards are left."""
        return not self

    def __len__(self) -> int:
        """Return the number of cards left."""
        return len(self._cards)

    def __str__(self) -> str:
        """Return the faces from the top."""
        return " ".join(map(str, self._cards))

    def shuffle(self) -> None:
        """Mix the cards that are left."""
        if not self:
            return
        piles = tuple(Queue[Card]() for _ in range(4))
        for card, pile in zip(self._cards, cycle(piles)):
            pile.enqueue(card)
        for _ in range(1_000):
            while not piles[source := crand.rand() % 4]:
                pass
            target = (source + 1 + crand.rand() % 3) % 4
            piles[target].enqueue(piles[source].dequeue())
        self._cards = Queue()
        for card in chain(*piles):
            self._cards.enqueue(card)
