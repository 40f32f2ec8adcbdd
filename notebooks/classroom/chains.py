"""Follow the links of live objects, trusting neither their `len` nor their loops."""

from dataclasses import dataclass
from typing import Any

from .problems import FolderError

_LONGEST = 10_000


@dataclass(frozen=True)
class Chain:
    """The nodes reached from the head, and the strays that only the tail reaches."""

    pointers: dict[str, Any]
    nodes: list[Any]
    strays: list[Any]

    @property
    def fault(self) -> str:
        """Name the broken rule, if there is one."""
        end = self.nodes[-1] if self.nodes else None
        if end is not None and end.next is not None:
            looped = any(end.next is node for node in self.nodes)
            return (
                "a cycle: the links never reach None" if looped else _not_node(end.next)
            )
        for pointer in self.pointers.values():
            if pointer is not None and not is_node(pointer):
                return _not_node(pointer)
        if self.strays:
            return "stale tail: it points at a node that head cannot reach"
        if self.pointers.get("tail", end) is not end:
            return "tail is not the last node"
        return ""


def is_node(value: Any) -> bool:
    return hasattr(value, "data") and hasattr(value, "next")


def follow(thing: Any) -> Chain:
    """Walk a node, a linked list, or the list inside a queue, deck or hand."""
    if is_node(thing):
        return Chain({"start": thing}, _walk(thing, set()), [])
    items = _list_inside(thing, depth=2)
    if items is None:
        raise FolderError(
            f"This {type(thing).__name__} has no nodes to draw. It should have the "
            "fields head and tail, or keep its items in a LinkedList that does."
        )
    seen: set[int] = set()
    pointers = {"head": items.head, "tail": items.tail}
    return Chain(pointers, _walk(items.head, seen), _walk(items.tail, seen))


def _not_node(value: Any) -> str:
    if is_node(value):
        return f"the links go on for more than {_LONGEST} nodes"
    return f"a link holds a value of type {type(value).__name__}, not a Node"


def _walk(node: Any, seen: set[int]) -> list[Any]:
    nodes: list[Any] = []
    while is_node(node) and id(node) not in seen and len(nodes) < _LONGEST:
        seen.add(id(node))
        nodes.append(node)
        node = node.next
    return nodes


def _list_inside(thing: Any, depth: int) -> Any:
    """Search the fields, since each student names them differently."""
    if hasattr(thing, "head") and hasattr(thing, "tail"):
        return thing
    for name in dir(thing) if depth else []:
        if not name.startswith("__"):
            found = _list_inside(getattr(thing, name, None), depth - 1)
            if found is not None:
                return found
    return None
