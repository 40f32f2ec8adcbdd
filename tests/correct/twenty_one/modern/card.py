"""One playing card."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from enum import IntEnum, StrEnum

import crand

Face = IntEnum(
    "Face", "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING"
)


class Suit(StrEnum):
    """The suits, in the order that rand() picks them."""

    CLUBS = "Clubs"
    DIAMONDS = "Diamonds"
    HEARTS = "Hearts"
    SPADES = "Spades"


@dataclass(init=False, slots=True)
class Card:
    """A card with a face and a suit."""

    _face: Face
    _suit: Suit

    def __init__(self) -> None:
        """Make a random card."""
        self._face = Face(crand.rand() % len(Face) + 1)
        self._suit = list(Suit)[crand.rand() % len(Suit)]

    def get_face(self) -> Face:
        """Return the face, which is an int."""
        return self._face

    def get_suit(self) -> Suit:
        """Return the suit, which is a str."""
        return self._suit

    face = property(get_face)
    suit = property(get_suit)

    def set_card(self, face: int, suit: str) -> None:
        """Change the card, replacing a bad face or suit."""
        try:
            self._face = Face(face)
        except ValueError:
            self._face = Face.ACE
        try:
            self._suit = Suit(suit)
        except ValueError:
            self._suit = Suit.HEARTS

    def display_card(self) -> None:
        """Write the card's name."""
        sys.stdout.write(describe(self))


def describe(card: Card) -> str:
    """Return a card's name."""
    match face := Face(card.get_face()):
        case Face.ACE | Face.JACK | Face.QUEEN | Face.KING:
            return f"{face.name.title()} of {card.get_suit()}"
        case _:
            return f"{face:d} of {card.get_suit()}"
