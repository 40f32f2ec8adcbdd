"""A list made of linked nodes."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from node import Node

T = TypeVar("T")


class LinkedList(Generic[T]):
    """A chain of Nodes. `head` is the first node and `tail` is the last."""

    def __init__(self) -> None:
        """Make an empty list, whose head and tail are both None."""
        ### BEGIN SOLUTION
        self.head: Node[T] | None = None
        self.tail: Node[T] | None = None
        self._size = 0
        ### END SOLUTION

    def add_to_head(self, item: T) -> None:
        """Put an item before all the others."""
        ### BEGIN SOLUTION
        self.head = Node(item, self.head)
        if self.tail is None:
            self.tail = self.head
        self._size += 1
        ### END SOLUTION

    def add_to_tail(self, item: T) -> None:
        """Put an item after all the others."""
        ### BEGIN SOLUTION
        node = Node(item)
        if self.tail is None:
            self.head = node
        else:
            self.tail.next = node
        self.tail = node
        self._size += 1
        ### END SOLUTION

    def remove_from_head(self) -> T:
        """Take out the first item and return it. Raise IndexError if empty."""
        ### BEGIN SOLUTION
        if self.head is None:
            raise IndexError("cannot remove from an empty list")
        item = self.head.data
        self.head = self.head.next
        if self.head is None:
            self.tail = None
        self._size -= 1
        return item
        ### END SOLUTION

    def remove_from_tail(self) -> T:
        """Take out the last item and return it. Raise IndexError if empty."""
        ### BEGIN SOLUTION
        if self.head is None or self.head.next is None:
            return self.remove_from_head()
        # Links only go forwards, so walk to the node before the last.
        before, last = self.head, self.head.next
        while last.next is not None:
            before, last = last, last.next
        before.next = None
        self.tail = before
        self._size -= 1
        return last.data
        ### END SOLUTION

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        ### BEGIN SOLUTION
        return self.head is None
        ### END SOLUTION

    def __len__(self) -> int:
        """Return the number of items."""
        ### BEGIN SOLUTION
        return self._size
        ### END SOLUTION

    def __iter__(self) -> Iterator[T]:
        """Yield each item from head to tail, changing nothing."""
        ### BEGIN SOLUTION
        node = self.head
        while node is not None:
            yield node.data
            node = node.next
        ### END SOLUTION
