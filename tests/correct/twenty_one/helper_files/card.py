"""One playing card."""

import names
from utils import roll


class Card:
    """A card with a face and a suit."""

    LOWEST = 1
    HIGHEST = 13

    def __init__(self) -> None:
        """Make a random card."""
        self.set_card(roll(13), names.SUITS[roll(4)])

    def get_face(self) -> int:
        """Return the face."""
        return self._face

    def get_suit(self) -> str:
        """Return the suit."""
        return self._suit

    def set_card(self, face: int, suit: str) -> None:
        """Change the card, replacing a bad face or suit."""
        self._face = face if self.LOWEST <= face <= self.HIGHEST else 1
        self._suit = suit if suit in names.SUITS.values() else "Hearts"

    def name(self) -> str:
        """Return the card's full name."""
        return f"{names.face_name(self._face)} of {self._suit}"

    def display_card(self) -> None:
        """Print the card's name."""
        print(self.name(), end="")
