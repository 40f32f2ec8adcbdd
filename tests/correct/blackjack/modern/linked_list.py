"""A list made of nodes that are linked both ways."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from typing import TypeVar

from node import Node

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class _Link(Node[T]):
    """A node that also knows the one before it."""

    _before: _Link[T] | None = field(default=None, repr=False)


@dataclass(slots=True, eq=False)
class LinkedList(Sized, Iterable[T]):
    """A chain of Nodes."""

    head: _Link[T] | None = field(default=None, init=False)
    tail: _Link[T] | None = field(default=None, init=False)
    _size: int = field(default=0, init=False)

    def _join(self, left: _Link[T] | None, right: _Link[T] | None) -> None:
        """Make two nodes neighbours, where None is an end of the list."""
        if left is None:
            self.head = right
        else:
            left.next = right
        if right is None:
            self.tail = left
        else:
            right._before = left

    def _insert(self, left: _Link[T] | None, item: T, right: _Link[T] | None) -> None:
        """Put an item between two neighbours."""
        self._join(left, link := _Link(item))
        self._join(link, right)
        self._size += 1

    def _remove(self, link: _Link[T] | None) -> T:
        """Take out a node and return its item."""
        match link:
            case _Link(data=item, next=right, _before=left):
                self._join(left, right)
                self._size -= 1
                return item
            case _:
                raise IndexError("the list is empty")

    def add_to_head(self, item: T) -> None:
        """Put an item first."""
        self._insert(None, item, self.head)

    def add_to_tail(self, item: T) -> None:
        """Put an item last."""
        self._insert(self.tail, item, None)

    def remove_from_head(self) -> T:
        """Take out the first item and return it."""
        return self._remove(self.head)

    def remove_from_tail(self) -> T:
        """Take out the last item and return it."""
        return self._remove(self.tail)

    def is_empty(self) -> bool:
        """Return True if there are no items."""
        return not self

    def __len__(self) -> int:
        """Return the number of items."""
        return self._size

    def __iter__(self) -> Iterator[T]:
        """Yield each item from head to tail."""
        link = self.head
        while link:
            yield link.data
            link = link.next
