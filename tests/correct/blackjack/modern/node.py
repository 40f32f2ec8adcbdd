"""One link of a chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(slots=True)
class Node(Generic[T]):
    """An item and the node after it."""

    data: T
    next: Node[T] | None = None
