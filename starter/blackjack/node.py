"""One link of a chain."""

from __future__ import annotations

from typing import Generic, TypeVar

T = TypeVar("T")


class Node(Generic[T]):
    """An item, in the field `data`, and the node after it, in the field `next`."""

    def __init__(self, data: T, next: Node[T] | None = None) -> None:
        """Make a node. The last node of a chain has None as its next."""
        raise NotImplementedError
