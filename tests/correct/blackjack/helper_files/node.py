"""One link of a chain."""


class Node:
    """An item and the node after it."""

    def __init__(self, data, next=None) -> None:
        """Make a node."""
        self.data = data
        self.next = next

    def link(self, item) -> "Node":
        """Put a new node after this one, and return it."""
        self.next = Node(item, self.next)
        return self.next
