"""Tools for the list, the deck and the hand."""

import crand


class EmptyError(IndexError):
    """There is nothing to take or read."""


def pick(limit: int) -> int:
    """Return a random number below limit."""
    return crand.rand() % limit


def read_all(queue) -> list:
    """Return a queue's items by turning it all the way round."""
    items = []
    for _ in range(len(queue)):
        items.append(queue.dequeue())
        queue.enqueue(items[-1])
    return items
