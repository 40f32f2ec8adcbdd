"""Describe values exactly, or not at all, running none of the student's code."""

import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping
from enum import Enum
from types import MemberDescriptorType, ModuleType
from typing import Any

# Python's own text for a value, the number of a box, or None if it cannot be described.
Value = str | int | None
Rows = list[tuple[str, Value]]

_MOST_BOXES = 24  # for one variable
_MOST_ROWS = 16
_LONGEST_TEXT = 100
_SEQUENCES = (list, tuple, set, frozenset, deque)
_MAPPINGS = (dict, defaultdict, Counter, OrderedDict)
_HEAP_TYPE = 1 << 9  # the flag of a class that a `class` statement made


class ObjectGraphs:
    """An object has the same number in every graph that this makes."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._kept: dict[int, object] = {}  # or a new object could get an old one's id
        self._boxes: dict[int, tuple[str, Rows]] = {}
        self._room = 0

    def of(self, variables: Mapping[str, object]) -> dict[str, Any]:
        self._boxes, values = {}, {}
        for name, value in variables.items():
            self._room = _MOST_BOXES
            values[name] = self._value(value)
        return {"values": values, "boxes": self._boxes}

    def _value(self, value: Any) -> Value:
        if text := _plain(value):
            return text
        number = self._numbers.setdefault(id(value), len(self._numbers))
        if number in self._boxes:
            return number
        self._room -= 1
        if self._room < 0 or (contents := _contents(value)) is None:
            return None
        if type(value) not in (*_SEQUENCES, *_MAPPINGS):
            self._kept[number] = value
        rows: Rows = []
        self._boxes[number] = type(value).__name__, rows
        rows += [(key, self._value(item)) for key, item in contents]
        return number


def is_data(value: object) -> bool:
    return not callable(value) and not issubclass(type(value), ModuleType)


def _plain(value: Any, depth: int = 2) -> str:
    """The text of a short value that cannot change, or nothing."""
    kind, text = type(value), ""
    if value is None or kind in (bool, float, range):
        text = repr(value)
    elif kind is int:
        text = repr(value) if value.bit_length() < 64 else ""
    elif kind in (str, bytes):
        text = repr(value[:_LONGEST_TEXT])
    elif kind is tuple and depth and len(value) <= _MOST_ROWS:
        text = repr(value) if all(_plain(item, depth - 1) for item in value) else ""
    elif issubclass(kind, Enum):
        text = f"{kind.__name__}.{vars(value).get('_name_')}"
    return text if len(text) <= _LONGEST_TEXT else ""


def _contents(value: Any) -> list[tuple[str, object]] | None:
    kind = type(value)
    if kind in _SEQUENCES or kind in _MAPPINGS:
        if len(value) > _MOST_ROWS:
            return None
        if kind in _SEQUENCES:
            return [("", item) for item in value]
        rows = [(_plain(key), item) for key, item in value.items()]
        return rows if all(key for key, _ in rows) else None
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return list(zip(value._fields, tuple.__iter__(value), strict=False))
    classes = [base for base in kind.__mro__[:-1] if base.__module__ != "typing"]
    is_ordinary = classes and all(base.__flags__ & _HEAP_TYPE for base in classes)
    if not (is_ordinary and is_data(value)) or "__next__" in vars(kind):
        return None
    fields = _fields(value, classes)
    return list(fields.items()) if 0 < len(fields) <= _MOST_ROWS else None


def _fields(value: object, classes: list[type]) -> dict[str, object]:
    """Its own fields, and the variables that it shares with its class."""
    try:
        fields = dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        fields = {}
    for base in classes:
        for name, member in vars(base).items():
            if type(member) is MemberDescriptorType:  # one of __slots__
                try:
                    fields[name] = member.__get__(value)
                except AttributeError:
                    continue
            elif _is_class_variable(name, member):
                fields.setdefault(name, member)
    # Python stores `self.__face` as `_Card__face`, a name that the student never wrote.
    prefixes = "|".join(
        f"^_{re.escape(base.__name__.lstrip('_'))}(?=__)" for base in classes
    )
    names = (name for name in fields if type(name) is str and not name.endswith("__"))
    return {re.sub(prefixes, "", name): fields[name] for name in names}


def _is_class_variable(name: str, member: object) -> bool:
    """Not so for a method, a property, a constant, or what `abc` and `typing` add."""
    is_plain = is_data(member) and not hasattr(type(member), "__get__")
    return is_plain and not (name.isupper() or name.startswith(("_abc_", "_is_")))
