"""Write a program's variables as text. Nodes and shared objects are given letters.

self = LinkedList(head=A, tail=B, _size=2)
A[3] → B[5] → None
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from string import ascii_uppercase

Value = str | int | None  # Python's text, the number of a box, or something unknown
Box = tuple[str, list[tuple[str, Value]]]  # a type, and its fields, keys or items

SETS = ("set", "frozenset")
_BRACKETS = {"list": "[]", "tuple": "()", "set": "{}", "dict": "{}"}
_LIKE = {"deque": "list", "frozenset": "set"} | dict.fromkeys(
    ("defaultdict", "Counter", "OrderedDict"), "dict"
)


@dataclass(frozen=True)
class State:
    """As child/object_graph.py describes it."""

    values: dict[str, Value]
    boxes: dict[int, Box]

    def reached(self, value: Value, closed: Collection[str] = ()) -> list[int]:
        """The boxes that a value leads to, depth first, not looking into `closed` types."""
        found: list[int] = []
        todo = [value]
        while todo:
            if isinstance(number := todo.pop(), int) and number not in found:
                found.append(number)
                kind, rows = self.boxes[number]
                todo += [] if kind in closed else [v for _, v in reversed(rows)]
        return found

    def field(self, value: Value, name: str) -> Value:
        return dict(self.boxes[value][1]).get(name) if isinstance(value, int) else None


class CannotDraw(Exception):
    """Part of the value is unknown, or there is too much of it."""


def links_in(states: Iterable[State]) -> dict[str, set[str]]:
    """Each class of node, with its fields that lead to other nodes."""
    links: dict[str, set[str]] = {}
    for state in states:
        for kind, rows in state.boxes.values():
            if kind in _BRACKETS or kind in _LIKE:
                continue
            for name, value in rows:
                leads_on = isinstance(value, int) and state.boxes[value][0] == kind
                if leads_on or (name.strip("_") == "next" and value == "None"):
                    links.setdefault(kind, set()).add(name)
    return links


class Drawing:
    """An object keeps its letter in everything that one of these draws."""

    def __init__(
        self, links: Mapping[str, set[str]], closed: Collection[str] = ()
    ) -> None:
        """Objects of the `closed` types are named, and not looked into."""
        self._links, self._closed = links, closed
        self._letters: dict[int, str] = {}

    def nodes(self, state: State, value: Value) -> list[int]:
        reached = state.reached(value, self._closed)
        return [number for number in reached if state.boxes[number][0] in self._links]

    def lines(self, state: State, names: Iterable[str]) -> list[str]:
        """A line for each variable, and then lines for the letters in those."""
        values = {name: state.values[name] for name in names}
        lettered = self._give_letters(state, list(values.values()))
        return [
            *(f"{name} = {self._text(state, v)}" for name, v in values.items()),
            *self._legend(state, lettered),
        ]

    def value(self, state: State, value: Value) -> list[str]:
        """The value, and then lines for the letters in it."""
        lettered = self._give_letters(state, [value])
        return [self._text(state, value), *self._legend(state, lettered)]

    def _give_letters(self, state: State, roots: list[Value]) -> list[int]:
        reached = (state.reached(root, self._closed) for root in roots)
        boxes = {n: state.boxes[n] for numbers in reached for n in numbers}
        boxes = {n: box for n, box in boxes.items() if box[0] not in self._closed}
        holders = Counter([*roots, *(v for _, rows in boxes.values() for _, v in rows)])
        # Letters run along a chain from its start, even if its tail was met first.
        nodes = [number for number, box in boxes.items() if box[0] in self._links]
        followers = {value for number in nodes for _, value in boxes[number][1]}
        along = (state.reached(n, self._closed) for n in nodes if n not in followers)
        for number in [*(n for chain in along for n in chain if n in boxes), *boxes]:
            kind = boxes[number][0]
            if number not in self._letters and (
                kind in self._links or holders[number] > 1
            ):
                if len(self._letters) == len(ascii_uppercase):
                    raise CannotDraw
                self._letters[number] = ascii_uppercase[len(self._letters)]
        return sorted(
            boxes.keys() & self._letters.keys(), key=self._letters.__getitem__
        )

    def _legend(self, state: State, lettered: list[int]) -> Iterator[str]:
        todo = list(lettered)
        while todo:
            if self._only_link(state, todo[0]):
                followers = {state.field(n, self._only_link(state, n)) for n in todo}
                starts = [
                    n for n in todo if n not in followers and self._only_link(state, n)
                ]
                yield self._chain(state, (starts or todo)[0], todo)
            else:
                number = todo.pop(0)
                yield f"{self._letters[number]} = {self._contents(state, number)}"

    def _only_link(self, state: State, number: int) -> str:
        """The name of the link, if this node has one item and one link."""
        kind, rows = state.boxes[number]
        links = [name for name, _ in rows if name in self._links.get(kind, ())]
        return links[0] if len(rows) == 2 and len(links) == 1 else ""

    def _chain(self, state: State, start: int, todo: list[int]) -> str:
        """Follow the links for as long as they lead to nodes in `todo`, and remove those."""
        parts: list[str] = []
        at: Value = start
        while (
            isinstance(at, int) and at in todo and (link := self._only_link(state, at))
        ):
            todo.remove(at)
            (item,) = (value for name, value in state.boxes[at][1] if name != link)
            parts.append(f"{self._letters[at]}[{self._text(state, item)}]")
            at = state.field(at, link)
        return " → ".join([*parts, self._text(state, at)])

    def _text(self, state: State, value: Value) -> str:
        if value is None:
            raise CannotDraw
        if isinstance(value, str):
            return value
        return self._letters.get(value) or self._contents(state, value)

    def _contents(self, state: State, number: int) -> str:
        kind, rows = state.boxes[number]
        if kind in self._closed:
            return f"<{kind}>"
        texts = [(key, self._text(state, value)) for key, value in rows]
        plain = _LIKE.get(kind, kind)
        if plain not in _BRACKETS:
            return f"{kind}({', '.join(f'{key}={text}' for key, text in texts)})"
        items = [f"{key}: {text}" if key else text for key, text in texts]
        if plain == "set" and not items:
            return f"{kind}()"
        inside = ", ".join(sorted(items) if plain == "set" else items)
        if plain == "tuple" and len(items) == 1:
            inside += ","
        text = inside.join(_BRACKETS[plain])
        return text if kind == plain else f"{kind}({text})"
