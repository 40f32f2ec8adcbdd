"""A deck of 52 cards."""

from card import Card
from crand import rand
from linked_queue import Queue


class DeckOfCards:
    """A deck."""

    def __init__(self):
        """Makes the cards."""
        self.__cards = Queue()
        for suit in ["C", "D", "H", "S"]:
            for number in range(2, 15):
                if number == 11:
                    card = Card("J-" + suit, 10)
                elif number == 12:
                    card = Card("Q-" + suit, 10)
                elif number == 13:
                    card = Card("K-" + suit, 10)
                elif number == 14:
                    card = Card("A-" + suit, 11)
                else:
                    card = Card(str(number) + "-" + suit, number)
                self.__cards.enqueue(card)

    def draw(self):
        """Takes the top card."""
        return self.__cards.dequeue()

    def is_empty(self):
        """Checks if it is empty."""
        return len(self.__cards) == 0

    def __len__(self):
        """Counts the cards."""
        return len(self.__cards)

    def __str__(self):
        """Lists the faces."""
        text = ""
        for card in self.__cards:
            text = text + card.face + " "
        return text

    def shuffle(self):
        """Shuffles the cards."""
        if self.is_empty():
            return
        piles = [Queue(), Queue(), Queue(), Queue()]
        pile = 0
        while not self.is_empty():
            piles[pile].enqueue(self.draw())
            pile = pile + 1
            if pile == 4:
                pile = 0
        moves = 0
        while moves < 1000:
            source = rand() % 4
            while piles[source].is_empty():
                source = rand() % 4
            target = (source + 1 + rand() % 3) % 4
            piles[target].enqueue(piles[source].dequeue())
            moves = moves + 1
        for i in range(4):
            while len(piles[i]) > 0:
                self.__cards.enqueue(piles[i].dequeue())
