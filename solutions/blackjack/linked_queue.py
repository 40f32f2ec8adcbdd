"""A queue: first in, first out."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from linked_list import LinkedList

T = TypeVar("T")


class Queue(Generic[T]):
    """Items waiting in line, kept in a private LinkedList."""

    def __init__(self) -> None:
        """Make an empty queue."""
        ### BEGIN SOLUTION
        self._items: LinkedList[T] = LinkedList()
        ### END SOLUTION

    def enqueue(self, item: T) -> None:
        """Put an item at the back."""
        ### BEGIN SOLUTION
        self._items.add_to_tail(item)
        ### END SOLUTION

    def dequeue(self) -> T:
        """Take out the front item and return it. Raise IndexError if empty."""
        ### BEGIN SOLUTION
        return self._items.remove_from_head()
        ### END SOLUTION

    def front(self) -> T:
        """Return the front item and leave it there. Raise IndexError if empty."""
        ### BEGIN SOLUTION
        if self._items.head is None:
            raise IndexError("an empty queue has no front")
        return self._items.head.data
        ### END SOLUTION

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        ### BEGIN SOLUTION
        return self._items.is_empty()
        ### END SOLUTION

    def __len__(self) -> int:
        """Return the number of items."""
        ### BEGIN SOLUTION
        return len(self._items)
        ### END SOLUTION

    def __iter__(self) -> Iterator[T]:
        """Go through the items from the front, changing nothing."""
        ### BEGIN SOLUTION
        return iter(self._items)
        ### END SOLUTION
