"""A deck in the order you choose, for trying one rule. Provided: do not edit."""

from card import Card

_FACES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_SUITS = {"C": "Clubs", "D": "Diamonds", "H": "Hearts", "S": "Spades"}


class StackedDeck:
    """StackedDeck("AS 10H") deals the Ace of Spades, then the 10 of Hearts."""

    def __init__(self, names: str) -> None:
        """Make the named cards, top card first."""
        self._cards = []
        for name in names.split():
            card = Card()
            card.set_card(_FACES.index(name[:-1]) + 1, _SUITS[name[-1]])
            self._cards.append(card)

    def draw(self) -> Card:
        """Return the next card. Raise IndexError if there is none."""
        if self.is_empty():
            raise IndexError("cannot draw from an empty deck")
        return self._cards.pop(0)

    def is_empty(self) -> bool:
        """Return True once every card has been drawn."""
        return not self._cards
