"""A list made of linked nodes."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from node import Node

T = TypeVar("T")


class LinkedList(Generic[T]):
    """A chain of Nodes. `head` is the first node and `tail` is the last."""

    def __init__(self) -> None:
        """Make an empty list, whose head and tail are both None."""
        raise NotImplementedError

    def add_to_head(self, item: T) -> None:
        """Put an item before all the others."""
        raise NotImplementedError

    def add_to_tail(self, item: T) -> None:
        """Put an item after all the others."""
        raise NotImplementedError

    def remove_from_head(self) -> T:
        """Take out the first item and return it. Raise IndexError if empty."""
        raise NotImplementedError

    def remove_from_tail(self) -> T:
        """Take out the last item and return it. Raise IndexError if empty."""
        raise NotImplementedError

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        raise NotImplementedError

    def __len__(self) -> int:
        """Return the number of items."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[T]:
        """Yield each item from head to tail, changing nothing."""
        raise NotImplementedError
