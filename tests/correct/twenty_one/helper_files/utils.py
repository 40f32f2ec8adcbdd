"""Small tools."""

import crand as generator


def roll(sides: int) -> int:
    """Return a random number from 1 to sides."""
    return generator.rand() % sides + 1


class UntilEmpty:
    """An iterator that draws from a deck until it is empty."""

    def __init__(self, deck) -> None:
        """Remember the deck."""
        self._deck = deck

    def __iter__(self):
        """Return this iterator."""
        return self

    def __next__(self):
        """Draw one card."""
        if self._deck.is_empty():
            raise StopIteration
        return self._deck.draw()
