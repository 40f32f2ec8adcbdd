"""A list made of linked nodes."""

from node import Node


class LinkedList:
    """A linked list."""

    def __init__(self):
        """Makes an empty list."""
        self.head = None
        self.tail = None

    def add_to_head(self, item):
        """Adds at the start."""
        new_node = Node(item)
        new_node.next = self.head
        self.head = new_node
        if self.tail is None:
            self.tail = new_node

    def add_to_tail(self, item):
        """Adds at the end."""
        new_node = Node(item)
        if self.head is None:
            self.head = new_node
        else:
            current = self.head
            while current.next is not None:
                current = current.next
            current.next = new_node
        self.tail = new_node

    def remove_from_head(self):
        """Removes the first item."""
        if self.head is None:
            raise IndexError("the list is empty")
        item = self.head.data
        self.head = self.head.next
        if self.head is None:
            self.tail = None
        return item

    def remove_from_tail(self):
        """Removes the last item."""
        if len(self) == 0:
            raise IndexError("the list is empty")
        item = self.tail.data
        if len(self) == 1:
            self.head = None
            self.tail = None
        else:
            current = self.head
            while current.next != self.tail:
                current = current.next
            current.next = None
            self.tail = current
        return item

    def is_empty(self):
        """Checks if it is empty."""
        return len(self) == 0

    def __len__(self):
        """Counts the items."""
        count = 0
        current = self.head
        while current is not None:
            count = count + 1
            current = current.next
        return count

    def __iter__(self):
        """Goes through the items."""
        current = self.head
        while current is not None:
            yield current.data
            current = current.next
