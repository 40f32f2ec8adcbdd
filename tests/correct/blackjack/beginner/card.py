"""One playing card."""


class Card:
    """A card."""

    def __init__(self, face, value, face_up=False):
        """Makes a card."""
        self.__face = face
        self.__value = value
        self.__face_up = face_up

    @property
    def face(self):
        """Gets the face."""
        return self.__face

    @face.setter
    def face(self, new_face):
        """Sets the face."""
        self.__face = new_face

    @property
    def value(self):
        """Gets the value."""
        return self.__value

    @value.setter
    def value(self, new_value):
        """Sets the value."""
        self.__value = new_value

    @property
    def face_up(self):
        """Gets the way up."""
        return self.__face_up

    @face_up.setter
    def face_up(self, new_face_up):
        """Sets the way up."""
        self.__face_up = new_face_up

    def __str__(self):
        """Gives the face."""
        return self.__face
