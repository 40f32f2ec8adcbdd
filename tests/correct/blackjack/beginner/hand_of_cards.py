"""The cards that one player holds."""

from linked_queue import Queue


class HandOfCards:
    """A hand."""

    def __init__(self):
        """Makes an empty hand."""
        self.__cards = Queue()

    def add(self, card, face_up):
        """Adds a card."""
        card.face_up = face_up
        self.__cards.enqueue(card)

    def count(self):
        """Adds up the cards that show."""
        total = 0
        for card in self.__cards:
            if card.face_up:
                total = total + card.value
        return total

    def count_all(self):
        """Adds up all the cards."""
        total = 0
        for card in self.__cards:
            total = total + card.value
        return total

    def value(self):
        """Lists the faces."""
        text = ""
        for card in self.__cards:
            if card.face_up:
                text = text + card.face
                text = text + " "
            else:
                text = text + "?-? "
        return text

    def face_up(self):
        """Turns the cards up."""
        for card in self.__cards:
            card.face_up = True

    def __str__(self):
        """Gives the faces and the points."""
        return self.value() + "(" + str(self.count()) + " points)"
