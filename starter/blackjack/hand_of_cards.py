"""The cards that one player holds."""

from card import Card
from linked_queue import Queue


class HandOfCards:
    """Cards kept in a private Queue, in the order they were added."""

    def __init__(self) -> None:
        """Make an empty hand."""
        raise NotImplementedError

    def add(self, card: Card, face_up: bool) -> None:
        """Turn this very card up (True) or down (False), and keep it."""
        raise NotImplementedError

    def count(self) -> int:
        """Return the total value of the face-up cards."""
        raise NotImplementedError

    def count_all(self) -> int:
        """Return the total value of all the cards."""
        raise NotImplementedError

    def value(self) -> str:
        """Return the faces, with ?-? for each face-down card, like: 8-C ?-?"""
        raise NotImplementedError

    def face_up(self) -> None:
        """Turn every card face up."""
        raise NotImplementedError

    def __str__(self) -> str:
        """Return value() and count(), like: 8-C ?-? (8 points)"""
        raise NotImplementedError
