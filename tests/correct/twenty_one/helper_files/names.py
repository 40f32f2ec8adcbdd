"""What the cards are called."""

SUITS = {1: "Clubs", 2: "Diamonds", 3: "Hearts", 4: "Spades"}
PICTURES = {1: "Ace", 11: "Jack", 12: "Queen", 13: "King"}


def face_name(face: int) -> str:
    """Return the word or number for a face."""
    return PICTURES.get(face, str(face))
