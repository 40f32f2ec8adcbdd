"""One playing card."""

from crand import rand


class Card:
    """A card with a face and a suit."""

    def __init__(self):
        """Makes a random card."""
        self.__face = rand() % 13 + 1
        number = rand() % 4 + 1
        if number == 1:
            self.__suit = "Clubs"
        elif number == 2:
            self.__suit = "Diamonds"
        elif number == 3:
            self.__suit = "Hearts"
        else:
            self.__suit = "Spades"

    def get_face(self):
        """Gets the face."""
        return self.__face

    def get_suit(self):
        """Gets the suit."""
        return self.__suit

    def set_card(self, face, suit):
        """Sets the card."""
        if face >= 1 and face <= 13:
            self.__face = face
        else:
            self.__face = 1
        if suit in ["Clubs", "Diamonds", "Hearts", "Spades"]:
            self.__suit = suit
        else:
            self.__suit = "Hearts"

    def display_card(self):
        """Shows the card."""
        if self.__face == 1:
            print("Ace", end="")
        elif self.__face == 11:
            print("Jack", end="")
        elif self.__face == 12:
            print("Queen", end="")
        elif self.__face == 13:
            print("King", end="")
        else:
            print(str(self.__face), end="")
        print(" of " + self.__suit + " ", end="")
