"""A queue: first in, first out."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from linked_list import LinkedList

T = TypeVar("T")


class Queue(Generic[T]):
    """Items waiting in line, kept in a private LinkedList."""

    def __init__(self) -> None:
        """Make an empty queue."""
        raise NotImplementedError

    def enqueue(self, item: T) -> None:
        """Put an item at the back."""
        raise NotImplementedError

    def dequeue(self) -> T:
        """Take out the front item and return it. Raise IndexError if empty."""
        raise NotImplementedError

    def front(self) -> T:
        """Return the front item and leave it there. Raise IndexError if empty."""
        raise NotImplementedError

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        raise NotImplementedError

    def __len__(self) -> int:
        """Return the number of items."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[T]:
        """Go through the items from the front, changing nothing."""
        raise NotImplementedError
