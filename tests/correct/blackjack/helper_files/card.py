"""One playing card."""


class Card:
    """A face, a value and a way up."""

    def __init__(self, face: str, value: int, face_up: bool = False) -> None:
        """Make a card through its setters."""
        self.face = face
        self.value = value
        self.face_up = face_up

    @property
    def face(self) -> str:
        """The card's name."""
        return self._name

    @face.setter
    def face(self, face: str) -> None:
        """Change the face."""
        self._name = face

    @property
    def value(self) -> int:
        """What the card is worth."""
        return self._points

    @value.setter
    def value(self, value: int) -> None:
        """Change the value."""
        self._points = value

    @property
    def face_up(self) -> bool:
        """True if the card is showing."""
        return not self._hidden

    @face_up.setter
    def face_up(self, face_up: bool) -> None:
        """Turn the card up or down."""
        self._hidden = not face_up

    def label(self) -> str:
        """Return what the other player sees."""
        return "?-?" if self._hidden else self._name

    def __str__(self) -> str:
        """Return the face."""
        return self.face
