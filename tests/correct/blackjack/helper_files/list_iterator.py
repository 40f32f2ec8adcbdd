"""A walk along a chain of nodes."""


class ListIterator:
    """One loop's place in a chain."""

    def __init__(self, first) -> None:
        """Start at this node."""
        self._node = first

    def __iter__(self):
        """Return this iterator."""
        return self

    def __next__(self):
        """Return an item and move on."""
        if self._node is None:
            raise StopIteration
        item, self._node = self._node.data, self._node.next
        return item
