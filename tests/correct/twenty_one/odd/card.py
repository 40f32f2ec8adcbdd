"""One playing card."""

import crand

_NAMES = ["", "Ace", *map(str, range(2, 11)), "Jack", "Queen", "King"]
_SUITS = ["Clubs", "Diamonds", "Hearts", "Spades"]


class Card:
    """A card with a face and a suit, each kept as a position."""

    def __init__(self):
        """Make a random card."""
        self._f, self._s = (crand.rand() % size for size in (13, 4))

    def get_face(self):
        """Return the face."""
        return self._f + 1

    def get_suit(self):
        """Return the suit."""
        return _SUITS[self._s]

    def set_card(self, face, suit):
        """Change the card, trying again with a fallback for each bad part."""
        if face not in range(1, 14):
            self.set_card(1, suit)
        elif suit not in _SUITS:
            self.set_card(face, "Hearts")
        else:
            self._f, self._s = face - 1, _SUITS.index(suit)

    def display_card(self):
        """Print the card, a letter at a time."""
        print(*repr(self), sep="", end="", flush=True)

    def __repr__(self):
        """Return the card's name."""
        return " of ".join([_NAMES[self.get_face()], self.get_suit()])

    def __eq__(self, other):
        """Say whether two cards have the same name."""
        return isinstance(other, Card) and repr(self) == repr(other)
