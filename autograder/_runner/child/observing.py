"""Make runs of calls on new objects, and note what each call shows. This judges nothing.

Everything is noted as text, so a model, a golden and a student's object compare alike.
"""

import ast
import importlib
import json
import operator
import re
import zlib
from collections import deque
from collections.abc import (
    Callable,
    ItemsView,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    ValuesView,
)
from functools import lru_cache
from itertools import islice
from typing import Any, SupportsFloat

RAISES = "raises "
LEFT_OUT = "left out"
MOST_ITEMS = 100  # of a loop or of linked nodes, which may never end
_LONGEST = 200
_LIKE_LISTS = (list, tuple, deque, range, KeysView, ValuesView, ItemsView, Iterator)

# The nodes from the first, each as its data and the number of each node that it links
# to. Then what each other field points to: a number, None, or a stray node's data.
Shape = tuple[list[list[Any]], list[int | str | None]]


class Observer:
    def __init__(
        self,
        make: Callable[..., object],
        made_with: str,
        looks: Sequence[str],
        links: Mapping[str, Any] | None,
    ) -> None:
        """`made_with` is the source of the constructor's arguments."""
        self._make, self._made_with = make, _arguments(made_with)
        self._looks = [_look(code) for code in looks]
        self._links = links or {}
        # What the student calls each field of `links`, where that differs.
        self.other_names: dict[str, str] = {}
        self.missing = ""  # a field that could not be found under any name

    def watch(
        self,
        runs: Sequence[Sequence[Sequence[str]]],
        *,
        when: Mapping[str, str] | None = None,
        look_at: Sequence[Sequence[int]] = (),
        rings: bool = True,
    ) -> list[str]:
        """For each run, a line to a call: its result, the nodes and each look, tabbed.

        `look_at` has the looks to take after each call, if not all of them. Unless
        `rings` are expected, a run ends at one, since a call might never return.
        """
        guards = {name: _look(code) for name, code in (when or {}).items()}
        return ["\n".join(self._lines(run, guards, look_at, rings)) for run in runs]

    def _lines(
        self,
        calls: Sequence[Sequence[str]],
        guards: Mapping[str, Callable[[object], object]],
        look_at: Sequence[Sequence[int]],
        rings: bool,
    ) -> Iterator[str]:
        subject = self._make(*self._made_with())
        if_wrong = self._links.get("if_wrong", "ignore")
        for count, (name, source) in enumerate(calls):
            if name in guards and not guards[name](subject):
                yield LEFT_OUT
                continue
            result = _outcome(_call, subject, name, _arguments(source)())
            shape = None if if_wrong == "ignore" else self._shape(subject)
            is_last = not rings and has_ring(shape)
            looks = [
                _outcome(look, subject) if not look_at or n in look_at[count] else ""
                for n, look in enumerate(self._looks)
                if not (is_last and if_wrong == "fail")
            ]
            yield "\t".join([result, json.dumps(shape) if shape else "", *looks])
            if is_last:
                return

    def nodes(self, subject: object) -> str:
        shape = self._shape(subject)
        return json.dumps(shape) if shape else ""

    def _shape(self, subject: object) -> Shape | None:
        """None if a field is missing, or links to something that is no node."""
        try:
            return self.read_shape(subject)
        except Exception:
            return None

    def read_shape(self, subject: object) -> Shape:
        links = self._links
        if not hasattr(subject, links["first"]):  # a queue may keep a list that has it
            inner = [f for f in _fields(subject).values() if hasattr(f, links["first"])]
            subject = inner[0] if len(inner) == 1 else subject
        nodes: list[object] = []
        numbers: dict[int, int] = {}

        def number(node: object) -> int | None:
            if node is not None and id(node) not in numbers and len(nodes) < MOST_ITEMS:
                numbers[id(node)] = len(nodes)
                nodes.append(node)
            return numbers.get(id(node))

        number(self._field(subject, links["first"]))
        rows = [  # `nodes` grows as this goes
            [
                plain(self._field(node, links["data"])),
                *[number(self._field(node, link)) for link in links["next"]],
            ]
            for node in nodes
        ]
        return rows, [
            (
                None
                if node is None
                else numbers.get(id(node), plain(self._field(node, links["data"])))
            )
            for node in (self._field(subject, name) for name in links["others"])
        ]

    def _field(self, owner: object, name: str) -> object:
        """Return a field of `links`, or the only one that can stand for it."""
        if hasattr(owner, name):
            return getattr(owner, name)
        if name not in self.other_names:
            if not (other := self._stand_in_for(owner, name)):
                self.missing = name if _fields(owner) else ""
                raise AttributeError(name)
            self.other_names[name] = other
        return getattr(owner, self.other_names[name])

    def _stand_in_for(self, owner: object, name: str) -> str:
        links = self._links
        taken = {links["first"], links["data"], *links["next"], *links["others"]}
        taken.update(self.other_names.values())
        spare = {
            key: value for key, value in _fields(owner).items() if key not in taken
        }
        pointers = [
            key for key, value in spare.items() if value is None or _fields(value)
        ]
        if name == links["data"]:
            found = [key for key in spare if key not in pointers]
        else:
            found = pointers
        return found[0] if len(found) == 1 else ""


def _fields(thing: object) -> dict[str, object]:
    return dict(getattr(thing, "__dict__", {}))


def observe(
    kind: str, made_with: str, looks: list[str], links: dict[str, Any] | None
) -> Observer:
    module, _, name = kind.rpartition(".")
    make = getattr(importlib.import_module(module), name)
    return Observer(make, made_with, looks, links)


def has_ring(shape: Shape | None) -> bool:
    return shape is not None and any(
        target is not None and target <= number
        for number, node in enumerate(shape[0])
        for target in node[1:]
    )


@lru_cache(maxsize=1000)
def _arguments(source: str) -> Callable[[], list[object]]:
    """They are made anew for each call, which may change them."""
    make: Callable[[], list[object]] = eval(f"lambda: [{source}]", {})
    return make


@lru_cache(maxsize=100)
def _look(code: str) -> Callable[[object], object]:
    tree = ast.parse(code.replace("{}", "_subject"), mode="eval").body
    if isinstance(tree, ast.ListComp):  # so that an endless loop can be cut short
        tree = ast.GeneratorExp(tree.elt, tree.generators)
    look: Callable[[object], object] = eval(f"lambda _subject: {ast.unparse(tree)}", {})
    return look


def _call(subject: Any, name: str, arguments: list[object]) -> object:
    if name == "__contains__":  # which `in` can do without
        return operator.contains(subject, *arguments)
    return getattr(subject, name)(*arguments)


def _outcome(function: Callable[..., object], *arguments: object) -> str:
    try:
        return plain(function(*arguments))
    except MemoryError:
        raise
    except Exception as error:
        return RAISES + "|".join(_names_of(type(error)))


def _names_of(kind: type[Exception]) -> list[str]:
    """All that it counts as. The first is what a solution that raises it asks for."""
    kinds = [each for each in kind.__mro__ if each not in Exception.__mro__]
    built_in_first = sorted(kinds, key=lambda each: each.__module__ != "builtins")
    return [each.__name__ for each in built_in_first or [kind]]


def plain(value: object, depth: int = 6) -> str:
    """Text that is the same for two right answers, so never an object's own repr."""
    if (module := type(value).__module__) == "numpy" and hasattr(value, "tolist"):
        value = value.tolist()
    elif module in ("decimal", "fractions", "datetime"):
        value = float(value) if isinstance(value, SupportsFloat) else str(value)
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, int):
        text = int.__repr__(value)
    elif isinstance(value, float):  # the order of a sum changes the last digits
        near = round(float(value), 9) + 0.0
        text = f"{near:.0f}" if near.is_integer() else f"{near:.12g}"
    elif isinstance(value, str | bytes):
        text = str.__repr__(value) if isinstance(value, str) else repr(bytes(value))
    elif depth and isinstance(value, dict):
        pairs = (
            f"{plain(k, depth - 1)}: {plain(v, depth - 1)}" for k, v in value.items()
        )
        text = "{" + ", ".join(sorted(pairs)) + "}"
    elif depth and isinstance(value, set | frozenset):
        items = ", ".join(sorted(plain(item, depth - 1) for item in value))
        text = "{" + items + "}" if items else "set()"
    elif depth and isinstance(value, _LIKE_LISTS):
        some = islice(value, MOST_ITEMS) if isinstance(value, Iterator) else value
        text = "[" + ", ".join([plain(item, depth - 1) for item in some]) + "]"
    else:
        return f"<{type(value).__name__} object>"
    if len(text) > _LONGEST:  # the checksum lets the rest count too
        text = re.sub(r"(\d\.\d\d)\d+", r"\1", text)  # but it allows no tolerance
        return f"{text[:_LONGEST]}... ({zlib.crc32(text.encode()):x})"
    return text
