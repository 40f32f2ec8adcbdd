"""Linked nodes: which fields make them, how to draw them, and what is wrong with them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from autograder._errors import UserError
from autograder._runner.child.observing import Shape, has_ring
from autograder._text import clip, listed

_MOST_BOXES, _MOST_BRANCHES = 8, 20
_ALL_LINKS_DRAWN = 3  # with up to this many nodes, since a None may be the fault


@dataclass(frozen=True)
class Links:
    """The fields through which an object's nodes are compared and drawn.

    first: the object's field for its first node, such as "head" or "root".
    next: a node's field for the next one. A tree has several, like ["left", "right"].
    data: a node's field for its item.
    others: the object's other fields that point to a node, such as ["tail"].
    if_wrong: "fail" the check; or "stop" that run of calls, since another check charges
        for the links; or "ignore" them, and only draw them beside other failures.
    """

    first: str
    next: Sequence[str] = "next"
    data: str = "data"
    others: Sequence[str] = ()
    if_wrong: Literal["fail", "stop", "ignore"] = "fail"

    def __post_init__(self) -> None:
        for field in ("next", "others"):
            names = getattr(self, field)
            vars(self)[field] = (names,) if isinstance(names, str) else tuple(names)
        if not self.next or self.if_wrong not in ("fail", "stop", "ignore"):
            raise UserError(
                'Links needs a field for next, and if_wrong is "fail", "stop" or "ignore".'
            )


def as_links(links: Links | Sequence[str]) -> Links | None:
    """A list gives the fields in the order of Links."""
    if isinstance(links, Links):
        return links
    if isinstance(links, str) or 0 < len(links) < 3:
        raise UserError(
            'Write links like: Links(first="top", next="next", data="data")'
        )
    return Links(links[0], links[1], links[2], links[3:]) if links else None


def chain_of(items: Sequence[str], links: Links) -> Shape:
    """The nodes that should hold these items. Any other field points to the last."""
    last = len(items) - 1 if items else None
    nodes = [[item, None if n == last else n + 1] for n, item in enumerate(items)]
    return nodes, [last for _ in links.others]


def is_shape(nodes: object, links: Links) -> bool:
    """The student's process wrote it, and a check that broke on it would keep its marks."""
    try:
        draw(str(nodes), links)
        has_ring(json.loads(str(nodes)))
    except (ValueError, TypeError, LookupError, RecursionError):
        return False
    return True


def draw(nodes: str, links: Links) -> str:
    """`nodes` is a Shape as JSON."""
    rows, others = json.loads(nodes)
    boxes = [f"[{clip(row[0], 30)}]" for row in rows]
    is_chain = len(links.next) == 1
    if is_chain:
        parts = [f"{each} -> " for each in (links.first, *boxes[:_MOST_BOXES])]
        back = rows[-1][1] if rows else None
        end = "None" if back is None else f"back to {boxes[back]}"
        lines = ["".join(parts) + ("..." if boxes[_MOST_BOXES:] else end)]
    else:
        lines = list(_branches(links.first, 0 if rows else None, rows, links, set()))
        lines[_MOST_BRANCHES:] = ["..."] if lines[_MOST_BRANCHES:] else []
    for name, target in zip(links.others, others, strict=True):
        if isinstance(target, str):
            where = "in the chain" if is_chain else f"reached from {links.first}"
            lines.append(f"{name} -> [{clip(target, 30)}], which is not {where}")
        elif target is not None and is_chain and target < _MOST_BOXES:
            lines.append(" " * len("".join(parts[: target + 1])) + f" ^ {name}")
        else:
            lines.append(f"{name} -> {None if target is None else boxes[target]}")
    return "\n".join(f"  {line}" for line in lines)


def _branches(
    name: str, number: int | None, rows: list[list[Any]], links: Links, seen: set[int]
) -> Iterator[str]:
    if number is None:
        yield f"{name} -> None"
        return
    data, *targets = rows[number]
    arrow = "-> back to" if number in seen else "->"
    yield f"{name} {arrow} [{clip(data, 30)}]"
    is_leaf = all(target is None for target in targets)
    if number not in seen and not (is_leaf and len(rows) > _ALL_LINKS_DRAWN):
        seen.add(number)
        for link, target in zip(links.next, targets, strict=True):
            yield from (f"  {s}" for s in _branches(link, target, rows, links, seen))
    seen.add(number)


def fault_in(nodes: str, wanted: str, links: Links, method: str) -> tuple[str, str]:
    """What is wrong with the nodes after this method, and any rule that it breaks."""
    if not nodes:
        ends, link = [links.first, *links.others], " or ".join(links.next)
        return (
            f"After {method}, {', '.join(ends)} or a node's {link} is missing or is not a Node"
            f", or a node has no {links.data}.",
            f"Each item goes in a new Node, as its {links.data}. "
            f"{listed([*ends, *links.next])} are Nodes, or None.",
        )
    got, right = json.loads(nodes), json.loads(wanted)
    if has_ring(got) and not has_ring(right) and len(links.next) == 1:
        is_lone = any(n in node[1:] for n, node in enumerate(got[0]))
        how = "a node links to itself" if is_lone else "the links go round in a cycle"
        rule = f"The last node's {links.next[0]} is None."
        return f"After {method}, {how}.", rule
    if len(links.next) == 1 and [n[0] for n in got[0]] != [n[0] for n in right[0]]:
        return (
            f"After {method}, the chain from {links.first} holds the wrong items.",
            "",
        )
    if got[0] != right[0] or got[1] == right[1]:
        return f"After {method}, the nodes are linked wrongly.", ""
    others = zip(links.others, got[1], right[1], strict=True)
    name, target = next((n, t) for n, found, t in others if found != t)
    if len(links.next) == 1 and not right[0] and target is None:
        return (
            f"After {method} empties the list, {name} is stale: it still points to the old node.",
            f"When the list becomes empty, {links.first} and {name} are both None.",
        )
    if len(links.next) == 1 and target == len(right[0]) - 1:
        rule = (
            f"{name} is always the last node of the chain, even when there is only one."
        )
        return f"After {method}, {name} is not the last node.", rule
    return f"After {method}, {name} points to the wrong node.", ""
