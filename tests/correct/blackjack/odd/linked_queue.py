"""A queue whose front is the tail of its list."""

from linked_list import LinkedList as Chain


def _forward(name):
    """Return a method that calls this method of the queue's list."""

    def method(self):
        """Pass the call on."""
        return getattr(self._chain, name)()

    return method


class Queue:
    """Items that join at the head and leave at the tail."""

    def __init__(self):
        """Make an empty queue."""
        self._chain = Chain()

    dequeue = _forward("remove_from_tail")
    is_empty = _forward("is_empty")
    __len__ = _forward("__len__")

    def enqueue(self, item):
        """Put an item at the back."""
        self._chain.add_to_head(item)

    def front(self):
        """Take out the front item, put it back, and return it."""
        item = self.dequeue()
        self._chain.add_to_tail(item)
        return item

    def __iter__(self):
        """Go through the items from the front."""
        return reversed(tuple(self._chain))

    def __repr__(self):
        """Show the items."""
        return f"Queue{tuple(self)}"
