"""Describe values as plain data. Objects stay here, behind a variable's name."""

import builtins
import functools
import keyword
import re
from typing import Any

_MOST_ITEMS = 5000
_DEEPEST = 12
_LONGEST = 20_000
_CONTAINERS = (list, tuple, set, frozenset)
_TAKEN = {*keyword.kwlist, *vars(builtins)}


class Variables:
    def __init__(self, brief: bool) -> None:
        """A brief description leaves out an object's methods."""
        self.namespace: dict[str, Any] = {"__name__": "__check__"}
        self._names: dict[int, str] = {}
        self._room = 0
        self._brief = brief

    def describe(self, value: object, name: str) -> Any:
        self._room = _MOST_ITEMS
        return self._describe(value, _DEEPEST, name)

    def _describe(self, value: Any, depth: int, name: str = "") -> Any:
        kind = type(value)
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
        if self._brief:
            return {"name": name, "type": kind.__name__}
        methods = [
            member
            for base in kind.__mro__[:-1]
            for member, function in vars(base).items()
            if callable(function) and not member.startswith("_")
        ]
        return {"name": name, "type": kind.__name__, "methods": methods[:100]}


@functools.lru_cache
def _variable_for(class_name: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", class_name).lower()
    return name if name.isidentifier() else "thing"
