"""One playing card. README.md explains each method."""

import crand

SUITS = ("Clubs", "Diamonds", "Hearts", "Spades")

### BEGIN SOLUTION
FACE_NAMES = {1: "Ace", 11: "Jack", 12: "Queen", 13: "King"}
### END SOLUTION


class Card:
    """A card with a face (1 is Ace, 11 Jack, 12 Queen, 13 King) and a suit."""

    def __init__(self) -> None:
        # Make a random card with crand.rand(): the face first, then the suit.
        # Keep both in private fields, whose names start with an underscore.
        ### BEGIN SOLUTION
        """Make a random card."""
        self._face = crand.rand() % 13 + 1
        self._suit = SUITS[crand.rand() % 4]
        ### END SOLUTION

    def get_face(self) -> int:
        # Return the face, a number from 1 to 13.
        ### BEGIN SOLUTION
        """Return the face's number."""
        return self._face
        ### END SOLUTION

    def get_suit(self) -> str:
        # Return the suit, such as "Clubs".
        ### BEGIN SOLUTION
        """Return the suit's name."""
        return self._suit
        ### END SOLUTION

    def set_card(self, face: int, suit: str) -> None:
        # Change this card. A face outside 1 to 13 becomes 1. A suit that is not one
        # of the four becomes "Hearts". Each falls back on its own.
        ### BEGIN SOLUTION
        """Change the card, replacing a bad face by Ace and a bad suit by Hearts."""
        self._face = face if 1 <= face <= 13 else 1
        self._suit = suit if suit in SUITS else "Hearts"
        ### END SOLUTION

    def display_card(self) -> None:
        # Print the card, like "6 of Hearts" or "Queen of Clubs", with no newline.
        ### BEGIN SOLUTION
        """Print the card's name and stay on the same line."""
        name = FACE_NAMES.get(self._face, str(self._face))
        print(f"{name} of {self._suit}", end="")
        ### END SOLUTION
