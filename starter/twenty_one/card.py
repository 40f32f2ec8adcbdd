"""One playing card. README.md explains each method."""

import crand

SUITS = ("Clubs", "Diamonds", "Hearts", "Spades")

# Your own helpers can go here.


class Card:
    """A card with a face (1 is Ace, 11 Jack, 12 Queen, 13 King) and a suit."""

    def __init__(self) -> None:
        # Make a random card with crand.rand(): the face first, then the suit.
        # Keep both in private fields, whose names start with an underscore.
        raise NotImplementedError

    def get_face(self) -> int:
        # Return the face, a number from 1 to 13.
        raise NotImplementedError

    def get_suit(self) -> str:
        # Return the suit, such as "Clubs".
        raise NotImplementedError

    def set_card(self, face: int, suit: str) -> None:
        # Change this card. A face outside 1 to 13 becomes 1. A suit that is not one
        # of the four becomes "Hearts". Each falls back on its own.
        raise NotImplementedError

    def display_card(self) -> None:
        # Print the card, like "6 of Hearts" or "Queen of Clubs", with no newline.
        raise NotImplementedError
