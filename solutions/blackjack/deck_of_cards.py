"""A deck of 52 cards."""

import crand
from card import Card
from linked_queue import Queue

### BEGIN SOLUTION
SUITS = ("C", "D", "H", "S")
NUMBER_VALUES = {str(number): number for number in range(2, 11)}
RANK_VALUES = NUMBER_VALUES | {"J": 10, "Q": 10, "K": 10, "A": 11}
PILES = 4
MOVES = 1000
### END SOLUTION


class DeckOfCards:
    """Cards kept in a private Queue, whose front is the top of the deck."""

    def __init__(self) -> None:
        """Make the 52 cards, face down and in order: 2-C, 3-C, ... K-S, A-S."""
        ### BEGIN SOLUTION
        self._cards: Queue[Card] = Queue()
        for suit in SUITS:
            for rank, value in RANK_VALUES.items():
                self._cards.enqueue(Card(f"{rank}-{suit}", value))
        ### END SOLUTION

    def draw(self) -> Card:
        """Take off the top card and return it. Raise IndexError if empty."""
        ### BEGIN SOLUTION
        return self._cards.dequeue()
        ### END SOLUTION

    def is_empty(self) -> bool:
        """Return True if no cards are left."""
        ### BEGIN SOLUTION
        return self._cards.is_empty()
        ### END SOLUTION

    def __len__(self) -> int:
        """Return the number of cards left."""
        ### BEGIN SOLUTION
        return len(self._cards)
        ### END SOLUTION

    def __str__(self) -> str:
        """Return the faces from the top, with a space between them."""
        ### BEGIN SOLUTION
        return " ".join(card.face for card in self._cards)
        ### END SOLUTION

    def shuffle(self) -> None:
        """Mix the cards that are left, by the three steps in README.md."""
        ### BEGIN SOLUTION
        if self.is_empty():
            return
        piles: list[Queue[Card]] = [Queue() for _ in range(PILES)]
        for position in range(len(self)):
            piles[position % PILES].enqueue(self.draw())

        for _ in range(MOVES):
            source = crand.rand() % PILES
            while piles[source].is_empty():
                source = crand.rand() % PILES
            target = (source + 1 + crand.rand() % (PILES - 1)) % PILES
            piles[target].enqueue(piles[source].dequeue())

        for pile in piles:
            for card in pile:
                self._cards.enqueue(card)
        ### END SOLUTION
