"""One playing card."""


class Card:
    """A face, a value and a way up, each in a private field behind a property."""

    def __init__(self, face: str, value: int, face_up: bool = False) -> None:
        """Make a card, face down unless told otherwise."""
        ### BEGIN SOLUTION
        self._face = face
        self._value = value
        self._face_up = face_up
        ### END SOLUTION

    @property
    def face(self) -> str:
        """The card's name, such as 10-H."""
        ### BEGIN SOLUTION
        return self._face
        ### END SOLUTION

    @face.setter
    def face(self, face: str) -> None:
        """Change the face."""
        ### BEGIN SOLUTION
        self._face = face
        ### END SOLUTION

    @property
    def value(self) -> int:
        """What the card is worth."""
        ### BEGIN SOLUTION
        return self._value
        ### END SOLUTION

    @value.setter
    def value(self, value: int) -> None:
        """Change the value."""
        ### BEGIN SOLUTION
        self._value = value
        ### END SOLUTION

    @property
    def face_up(self) -> bool:
        """True if the card is showing."""
        ### BEGIN SOLUTION
        return self._face_up
        ### END SOLUTION

    @face_up.setter
    def face_up(self, face_up: bool) -> None:
        """Turn the card up or down."""
        ### BEGIN SOLUTION
        self._face_up = face_up
        ### END SOLUTION

    def __str__(self) -> str:
        """Return the face, whichever way up the card is."""
        ### BEGIN SOLUTION
        return self._face
        ### END SOLUTION
