"""A deck of 52 cards."""

import crand
from card import Card
from linked_queue import Queue

# Your own helpers can go here.


class DeckOfCards:
    """Cards kept in a private Queue, whose front is the top of the deck."""

    def __init__(self) -> None:
        """Make the 52 cards, face down and in order: 2-C, 3-C, ... K-S, A-S."""
        raise NotImplementedError

    def draw(self) -> Card:
        """Take off the top card and return it. Raise IndexError if empty."""
        raise NotImplementedError

    def is_empty(self) -> bool:
        """Return True if no cards are left."""
        raise NotImplementedError

    def __len__(self) -> int:
        """Return the number of cards left."""
        raise NotImplementedError

    def __str__(self) -> str:
        """Return the faces from the top, with a space between them."""
        raise NotImplementedError

    def shuffle(self) -> None:
        """Mix the cards that are left, by the three steps in README.md."""
        raise NotImplementedError
