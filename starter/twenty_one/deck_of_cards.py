"""A shuffled deck of your Cards. Provided: do not edit."""

import crand
from card import Card


class DeckOfCards:
    """52 cards, dealt one at a time from the top."""

    MAX_CARDS = 52
    NUM_SUITS = 4
    CARDS_PER_SUIT = 13

    def __init__(self) -> None:
        """Make one of each card, and shuffle."""
        suits = ("Clubs", "Diamonds", "Hearts", "Spades")
        self._cards = [Card() for _ in range(self.MAX_CARDS)]
        for position, card in enumerate(self._cards):
            suit, face = divmod(position, self.CARDS_PER_SUIT)
            card.set_card(face + 1, suits[suit])
        self._top_card = -1
        self.shuffle()

    def shuffle(self) -> None:
        """Put all 52 cards in a random order."""
        crand.random_shuffle(self._cards)

    def draw(self) -> Card:
        """Return the next card. Raise IndexError if there is none."""
        if self.is_empty():
            raise IndexError("cannot draw from an empty deck")
        self._top_card += 1
        return self._cards[self._top_card]

    def is_empty(self) -> bool:
        """Return True once every card has been drawn."""
        return self._top_card + 1 == self.MAX_CARDS
