"""One playing card."""

from dataclasses import dataclass


def _accessor(field: str) -> property:
    """Return a property that reads and writes a private field."""
    return property(
        lambda card: getattr(card, field), lambda card, new: setattr(card, field, new)
    )


@dataclass(init=False, slots=True)
class Card:
    """A face, a value and a way up."""

    _face: str
    _value: int
    _face_up: bool

    face = _accessor("_face")
    value = _accessor("_value")
    face_up = _accessor("_face_up")

    def __init__(self, face: str, value: int, face_up: bool = False) -> None:
        """Make a card."""
        self._face, self._value, self._face_up = face, value, face_up

    def __str__(self) -> str:
        """Return the face."""
        return self._face
