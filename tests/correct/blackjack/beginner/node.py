"""One link of a chain."""


class Node:
    """A node."""

    def __init__(self, data, next=None):
        """Makes a node."""
        self.data = data
        self.next = next
