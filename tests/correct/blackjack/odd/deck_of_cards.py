"""A deck of 52 cards."""

import time

import crand as c
from card import Card
from linked_queue import Queue

RANKS = [*map(str, range(2, 11)), *"JQKA"]


def _source(piles):
    """Pick a pile that has a card."""
    number = c.rand() % 4
    return _source(piles) if piles[number].is_empty() else number


class DeckOfCards:
    """Cards in a queue."""

    def __init__(self):
        """Make the 52 cards."""
        self._q = Queue()
        self._piles = {number: Queue() for number in range(4)}
        for number in range(52):
            suit, rank = divmod(number, 13)
            value = 11 if rank == 12 else min(rank + 2, 10)
            self._q.enqueue(Card(RANKS[rank] + "-" + "CDHS"[suit], value, False))

    def draw(self):
        """Take off the top card and return it."""
        try:
            return self._q.dequeue()
        except IndexError:
            raise IndexError("no cards left") from None

    def is_empty(self):
        """Return True if no cards are left."""
        return str(self) == ""

    def __len__(self):
        """Return the number of cards left."""
        return sum(1 for _ in self._q)

    def __repr__(self):
        """Return the faces from the top, for str() too."""
        return " ".join(card.face for card in self._q)

    def _deal(self, pile=0):
        """Deal the rest of the deck, starting on this pile."""
        if len(self):
            self._piles[pile].enqueue(self.draw())
            self._deal((pile + 1) % 4)

    def shuffle(self):
        """Mix the cards that are left, pausing for effect."""
        if self.is_empty():
            return
        self._deal()
        for _ in range(1000):
            source = _source(self._piles)
            card = self._piles[source].dequeue()
            self._piles[(source + 1 + c.rand() % 3) % 4].enqueue(card)
        time.sleep(0.05)
        for pile in self._piles.values():
            while pile:
                self._q.enqueue(pile.dequeue())
