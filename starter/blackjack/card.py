"""One playing card."""


class Card:
    """A face, a value and a way up, each in a private field behind a property."""

    def __init__(self, face: str, value: int, face_up: bool = False) -> None:
        """Make a card, face down unless told otherwise."""
        raise NotImplementedError

    @property
    def face(self) -> str:
        """The card's name, such as 10-H."""
        raise NotImplementedError

    @face.setter
    def face(self, face: str) -> None:
        """Change the face."""
        raise NotImplementedError

    @property
    def value(self) -> int:
        """What the card is worth."""
        raise NotImplementedError

    @value.setter
    def value(self, value: int) -> None:
        """Change the value."""
        raise NotImplementedError

    @property
    def face_up(self) -> bool:
        """True if the card is showing."""
        raise NotImplementedError

    @face_up.setter
    def face_up(self, face_up: bool) -> None:
        """Turn the card up or down."""
        raise NotImplementedError

    def __str__(self) -> str:
        """Return the face, whichever way up the card is."""
        raise NotImplementedError
