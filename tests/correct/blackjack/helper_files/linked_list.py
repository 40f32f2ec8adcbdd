"""A list made of linked nodes."""

from list_iterator import ListIterator
from node import Node
from utils import EmptyError


class LinkedList:
    """A chain of Nodes."""

    def __init__(self) -> None:
        """Make an empty list."""
        self.clear()

    def clear(self) -> None:
        """Forget every item."""
        self.head = self.tail = None
        self._size = 0

    def peek_head(self):
        """Return the first item and leave it there."""
        if self.is_empty():
            raise EmptyError("the list is empty")
        return self.head.data

    def node_at(self, index: int) -> Node:
        """Return the node at this position."""
        node = self.head
        for _ in range(index):
            node = node.next
        return node

    def size(self) -> int:
        """Return the number of items."""
        return self._size

    def add_to_head(self, item) -> None:
        """Put an item first."""
        self.head = Node(item, self.head)
        self.tail = self.tail or self.head
        self._size += 1

    def add_to_tail(self, item) -> None:
        """Put an item last."""
        if self.is_empty():
            self.add_to_head(item)
        else:
            self.tail = self.tail.link(item)
            self._size += 1

    def remove_from_head(self):
        """Take out the first item and return it."""
        item = self.peek_head()
        self.head = self.head.next
        self._size -= 1
        if self.is_empty():
            self.clear()
        return item

    def remove_from_tail(self):
        """Take out the last item and return it."""
        if self._size < 2:
            return self.remove_from_head()
        item = self.tail.data
        self.tail = self.node_at(self._size - 2)
        self.tail.next = None
        self._size -= 1
        return item

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        return self._size == 0

    def __len__(self) -> int:
        """Return the number of items."""
        return self.size()

    def __iter__(self) -> ListIterator:
        """Start a walk from the head."""
        return ListIterator(self.head)
