"""A queue: first in, first out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from linked_list import LinkedList

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Queue(Generic[T]):
    """Items waiting in line."""

    _items: LinkedList[T] = field(default_factory=LinkedList, init=False)

    def enqueue(self, item: T) -> None:
        """Put an item at the back."""
        self._items.add_to_tail(item=item)

    def dequeue(self) -> T:
        """Take out the front item and return it."""
        return self._items.remove_from_head()

    def front(self) -> T:
        """Return the front item."""
        for item in self:
            return item
        raise IndexError("the queue is empty")

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        return not self._items

    def __len__(self) -> int:
        """Return the number of items."""
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        """Yield each item from the front."""
        yield from self._items
