"""A queue."""

from linked_list import LinkedList


class Queue:
    """A queue."""

    def __init__(self):
        """Makes an empty queue."""
        self.__items = LinkedList()

    def enqueue(self, item):
        """Adds at the back."""
        self.__items.add_to_tail(item)

    def dequeue(self):
        """Removes the front item."""
        if self.is_empty():
            raise IndexError("the queue is empty")
        return self.__items.remove_from_head()

    def front(self):
        """Looks at the front item."""
        if len(self.__items) == 0:
            raise IndexError("the queue is empty")
        return self.__items.head.data

    def is_empty(self):
        """Checks if it is empty."""
        return self.__items.is_empty()

    def __len__(self):
        """Counts the items."""
        return self.__items.__len__()

    def __iter__(self):
        """Goes through the items."""
        current = self.__items.head
        while current is not None:
            yield current.data
            current = current.next
