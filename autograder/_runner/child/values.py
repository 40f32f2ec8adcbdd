"""Describe values as plain data. Objects stay here, behind a variable's name."""

import builtins
import functools
import keyword
import re
import sys
from collections.abc import Mapping
from typing import Any

_MOST_ITEMS = 5000
_DEEPEST = 12
_LONGEST = 200_000
_SCALAR = re.compile(r"bool_?|u?int\d+|float\d+")
_CONTAINERS = (list, tuple, set, frozenset)
_MUTABLE = (list, dict, set)
_TAKEN = {*keyword.kwlist, *vars(builtins)}


class Variables:
    def __init__(self, asked_about: set[str] | None) -> None:
        """Of an object's methods, only those `asked_about` are listed. None lists all."""
        self.namespace: dict[str, Any] = {"__name__": "__check__"}
        self._names: dict[int, str] = {}
        self._room = 0
        self._asked_about = asked_about
        self._shared: dict[str, Any] = {}  # each shared variable, as the check knows it

    def let(self, sources: Mapping[str, str]) -> None:
        """Give shared variables the contents that the check has given them."""
        for name, source in sources.items():
            new = eval(source, self.namespace)
            old = self.namespace[name] if name in self._shared else None
            if old is None:
                self.namespace[name] = new
            else:
                old.clear()
                (old.extend if isinstance(old, list) else old.update)(new)
            self._shared[name] = self.describe(self.namespace[name], "")

    def changed(self) -> dict[str, Any]:
        now = {name: self.describe(self.namespace[name], "") for name in self._shared}
        # As text, in which 1 is not True.
        changed = {n: d for n, d in now.items() if repr(d) != repr(self._shared[n])}
        self._shared = now
        return changed

    def share(self, box: list[Any], description: Any) -> str:
        """The variable for the value in the box, if it is mutable and held elsewhere."""
        if type(box[0]) not in _MUTABLE or not isinstance(description, list):
            return ""
        for name in self._shared:
            if self.namespace[name] is box[0]:
                return name
        if _holders(box) <= _holders([[]]):
            return ""
        name = f"kept_{len(self._shared) + 1}"
        self.namespace[name], self._shared[name] = box[0], description
        return name

    def describe(self, value: object, name: str) -> Any:
        self._room = _MOST_ITEMS
        return self._describe(value, _DEEPEST, name)

    def _describe(self, value: Any, depth: int, name: str = "") -> Any:
        kind = type(value)
        # A numpy scalar, such as the sum of a column, is a number to those who use it.
        if kind.__module__ == "numpy" and _SCALAR.fullmatch(kind.__name__):
            kind = type(value := value.item())
        self._room -= 1
        if value is None or kind is bool:
            return value
        # Subclasses, such as enums, count as their plain value and nothing more.
        if issubclass(kind, int) and int.bit_length(value) < 2000:
            return int.__int__(value)
        if issubclass(kind, float):
            return float.__float__(value)
        if issubclass(kind, str):
            return str.__getitem__(value, slice(_LONGEST))
        if issubclass(kind, bytes):
            return ["bytes", bytes.hex(value)[: 2 * _LONGEST]]
        if (kind is dict or kind in _CONTAINERS) and depth and len(value) < self._room:
            items = value.items() if kind is dict else value
            return [kind.__name__, [self._describe(item, depth - 1) for item in items]]
        return self._handle(value, name)

    def _handle(self, value: object, name: str) -> dict[str, Any]:
        kind = type(value)
        name = name or self._names.get(id(value), "")
        if self.namespace.get(name) is not value:
            stem = _variable_for(kind.__name__)
            name, count = stem, 1
            while name in self.namespace or name in _TAKEN:
                count += 1
                name = f"{stem}{count}"
            self.namespace[name] = value
        self._names[id(value)] = name
        handle: dict[str, Any] = {"name": name, "type": kind.__name__}
        if isinstance(value, type) and issubclass(value, BaseException):
            handle["lineage"] = lineage_of(value)
        if self._asked_about is None:
            return handle | {"methods": _methods_of(kind)}
        if isinstance(value, type):  # whether or not it has a metaclass
            handle["type"] = "type"
        return handle | {"methods": sorted({*_methods_of(kind)} & self._asked_about)}


def _methods_of(kind: type) -> list[str]:
    """Its public methods, "__eq__" if it has its own, and "=dict" if it is a dict."""
    methods = [
        member
        for base in kind.__mro__[:-1]
        for member, function in vars(base).items()
        if callable(function) and not member.startswith("_")
    ][:100]
    if kind.__eq__ is not object.__eq__:  # type: ignore[comparison-overlap]
        methods.append("__eq__")
    bases = (dict, *_CONTAINERS)
    return methods + [f"={base.__name__}" for base in bases if issubclass(kind, base)]


def lineage_of(kind: type, depth: int = 6) -> list[Any]:
    if kind.__module__ == "builtins" or not depth:
        return [kind.__name__]
    parents = [base for base in kind.__bases__ if issubclass(base, BaseException)]
    return [kind.__name__, *(lineage_of(base, depth - 1) for base in parents[:3])]


def _holders(box: list[Any]) -> int:
    return sys.getrefcount(box[0])


@functools.lru_cache
def _variable_for(class_name: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", class_name).lower()
    return name if name.isidentifier() else "thing"
