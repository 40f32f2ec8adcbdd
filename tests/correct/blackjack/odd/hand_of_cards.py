"""The cards that one player holds."""

import contextlib
import io

from linked_queue import Queue


def _total(cards):
    """Add up the values, half at a time."""
    if len(cards) < 2:
        return cards[0].value if cards else 0
    middle = len(cards) // 2
    return _total(cards[:middle]) + _total(cards[middle:])


def _text(*words):
    """Return what print would show."""
    with contextlib.redirect_stdout(io.StringIO()) as text:
        print(*words, end="")
    return text.getvalue()


class HandOfCards:
    """Cards in a queue."""

    def __init__(self):
        """Make an empty hand."""
        self._q = Queue()

    def add(self, card, face_up):
        """Turn a card up or down, and keep it."""
        card.turn(face_up)
        self._q.enqueue(card)

    def count(self):
        """Return the total of the face-up cards."""
        return _total([card for card in self._q if card.face_up])

    def count_all(self):
        """Return the total of all the cards."""
        return _total([*self._q])

    def value(self):
        """Return the cards as the other player sees them."""
        return _text(*(card if card.face_up else "?-?" for card in self._q))

    def face_up(self):
        """Turn every card up."""
        for card in self._q:
            card.turn(True)

    def __str__(self):
        """Return the faces and the points."""
        return _text(self.value(), f"({self.count()}", "points)").lstrip()

    __repr__ = __str__
