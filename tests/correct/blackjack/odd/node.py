"""One link of a chain."""


class Node:
    """A node that equals any other with the same item."""

    def __init__(self, data, next=None):
        """Make a node."""
        self.data, self.next = data, next

    def __eq__(self, other):
        """Compare the items."""
        return isinstance(other, Node) and self.data == other.data

    def __repr__(self):
        """Show the item in a box."""
        return f"[{self.data!r}]"
