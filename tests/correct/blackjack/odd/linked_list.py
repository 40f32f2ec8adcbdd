"""A list made of linked nodes."""

from node import Node


def _skip(node, steps):
    """Go forward, by halves so that a long list cannot overflow the stack."""
    if steps < 2:
        return node.next if steps else node
    return _skip(_skip(node, steps // 2), steps - steps // 2)


class LinkedList:
    """A chain of Nodes that hangs from a spare one."""

    def __init__(self):
        """Make an empty list."""
        self._last = self._anchor = Node(None)
        self._length = 0

    @property
    def head(self):
        """The first node, or None."""
        return self._anchor.next

    @property
    def tail(self):
        """The last node, or None."""
        return self._last if self._length else None

    def _add_after(self, node, item):
        """Put an item after this node."""
        node.next = Node(item, next=node.next)
        if node is self._last:
            self._last = node.next
        self._length += 1

    def _remove_at(self, index):
        """Take out the item at this position and return it."""
        if self.is_empty():
            raise IndexError("nothing to remove")
        before = _skip(self._anchor, index)
        gone = before.next
        before.next = gone.next
        if gone is self._last:
            self._last = before
        self._length -= 1
        return gone.data

    def add_to_head(self, item):
        """Put an item first."""
        self._add_after(self._anchor, item)

    def add_to_tail(self, item):
        """Put an item last."""
        self._add_after(self._last, item)

    def remove_from_head(self):
        """Take out the first item and return it."""
        return self._remove_at(0)

    def remove_from_tail(self):
        """Take out the last item and return it."""
        return self._remove_at(len(self) - 1)

    def is_empty(self):
        """Return True if there are no items."""
        return self.head is None

    def __len__(self):
        """Return the number of items."""
        return self._length

    def __iter__(self):
        """Yield each item from head to tail."""
        node = self._anchor
        while (node := node.next) is not None:
            yield node.data

    def __eq__(self, other):
        """Compare the items."""
        return isinstance(other, LinkedList) and list(self) == list(other)

    def __repr__(self):
        """Draw the chain."""
        return " -> ".join([*map(repr, self), "None"])


if __name__ == "__main__":
    import sys

    sys.stdout.reconfigure(encoding="utf-8")
    print(LinkedList())
