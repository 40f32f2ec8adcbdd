"""One playing card."""


class Card:
    """A card that equals any other with the same face."""

    def __init__(self, face, value, face_up=False):
        """Make a card."""
        self._f, self._v, self._up = face, value, face_up

    def set_face(self, face):
        """Change the face."""
        self._f = face

    def set_value(self, value):
        """Change the value."""
        self._v = value

    def turn(self, face_up):
        """Turn the card up or down."""
        self._up = face_up

    face = property(lambda self: self._f, set_face)
    value = property(lambda self: self._v, set_value)
    face_up = property(lambda self: self._up, turn)

    def __eq__(self, other):
        """Compare the faces."""
        return isinstance(other, Card) and self.face == other.face

    def __repr__(self):
        """Return the face, for str() too."""
        return self.face
