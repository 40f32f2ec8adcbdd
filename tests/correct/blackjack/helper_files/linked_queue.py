"""A queue: first in, first out."""

import linked_list
from utils import read_all


class Queue:
    """Items waiting in line."""

    def __init__(self) -> None:
        """Make an empty queue."""
        self._line = linked_list.LinkedList()

    def enqueue(self, item) -> None:
        """Put an item at the back."""
        self._line.add_to_tail(item)

    def dequeue(self):
        """Take out the front item and return it."""
        return self._line.remove_from_head()

    def front(self):
        """Return the front item."""
        return self._line.peek_head()

    def pour_into(self, other: "Queue") -> None:
        """Move every item to the back of another queue."""
        while not self.is_empty():
            other.enqueue(self.dequeue())

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        return self._line.is_empty()

    def __len__(self) -> int:
        """Return the number of items."""
        return self._line.size()

    def __iter__(self):
        """Go through the items from the front."""
        return iter(read_all(self))
