"""Runs beside the student's code, to look at what a plain call cannot show.

It only observes. The checks, in another process, do all the judging.
"""

import gc
from collections import deque
from itertools import islice
from typing import Any

_MOST_NODES = 100
_CONTAINERS = (list, tuple, deque, dict, set)


def chain(items: Any) -> dict[str, Any]:
    """The nodes from the head, where the last links to, and where the tail points."""
    nodes: list[Any] = []
    position: dict[int, int] = {}
    node = items.head
    while node is not None and id(node) not in position and len(nodes) < _MOST_NODES:
        position[id(node)] = len(nodes)
        nodes.append(node)
        node = node.next
    tail = items.tail
    return {
        "data": [node.data for node in nodes],
        "loops_to": position.get(id(node)),
        "tail": None if tail is None else position.get(id(tail), [tail.data]),
    }


def trace(kind: Any, steps: list[tuple[Any, ...]], looks: list[str]) -> list[Any]:
    """For each step on a new object: its result, then what each look shows."""
    subject, seen = kind(), []
    for method, *arguments in steps:
        row = []
        try:
            try:
                result = getattr(subject, method)(*arguments)
                row.append(None if arguments else result)
            except IndexError:
                row.append("raises IndexError")
            for look in looks:
                row.append(_LOOKS[look](subject))
        except Exception:  # the check replays these steps, and meets it there
            return [*seen, None]
        seen.append(row)
    return seen


_LOOKS: dict[str, Any] = {
    "len": len,
    "is_empty": lambda subject: bool(subject.is_empty()),
    "items": lambda subject: list(islice((item for item in subject), _MOST_NODES)),
    "chain": chain,
}


def drain(deck: Any) -> list[str]:
    """Draw until the deck refuses, and give the faces."""
    faces: list[str] = []
    while len(faces) < 2 * _MOST_NODES:
        try:
            card = deck.draw()
        except Exception:
            if faces or deck.is_empty():  # how it refuses has a check of its own
                break
            raise
        if not hasattr(card, "face"):
            break
        faces.append(str(card.face))
    return faces


def holders(subject: Any, kind: type) -> dict[str, Any]:
    """How many cards or items it holds inside a `kind`, and in Python's containers."""
    inside, everywhere, outside, seen = set(), set(), {}, set()
    fields = [
        v for v in vars(type(subject)).values() if isinstance(v, (kind, *_CONTAINERS))
    ]
    todo = [(thing, False, "") for thing in (subject, *fields)]
    while todo:
        thing, is_inside, container = todo.pop()
        if type(thing).__name__ == "Card" or (
            type(thing) is str and thing.endswith(" item")
        ):
            everywhere.add(id(thing))
            if is_inside:
                inside.add(id(thing))
            if container:
                outside[id(thing)] = container
        elif (id(thing), is_inside, container) not in seen and not callable(thing):
            seen.add((id(thing), is_inside, container))
            parts = gc.get_referents(thing)
            if isinstance(thing, _CONTAINERS):
                container = container or ("" if is_inside else type(thing).__name__)
            elif hasattr(thing, "__dict__"):
                fields = vars(thing)
                parts = [*(p for p in parts if p is not fields), *fields.values()]
            if isinstance(thing, kind):
                is_inside = True
                parts += [
                    v
                    for v in vars(type(thing)).values()
                    if isinstance(v, _CONTAINERS) or type(v).__module__ != "builtins"
                ]
            todo += [(part, is_inside, container) for part in parts]
    return {
        "inside": len(inside),
        "elsewhere": len(everywhere - inside),
        "containers": sorted(set(outside.values())),
    }
