"""Note what one call does to its object and its arguments, running none of their code."""

from collections import deque
from itertools import islice
from types import FrameType
from typing import Any, NamedTuple

from .snapshots import describe_briefly, fields_of

_MOST_OBJECTS = 200
_PLAIN = (int, float, str, bool, type(None))
_CONTAINERS = (list, tuple, set, frozenset, deque)


class _Contents(NamedTuple):
    """All that can be reached from a value."""

    parts: list[object]  # equal only if nothing has changed
    values: set[str]  # the plain ones, described


def _contents(root: object) -> _Contents:
    found = _Contents([], set())
    todo: list[Any] = [root]
    seen = set()
    for value in islice(todo, 3 * _MOST_OBJECTS):  # `todo` grows as this goes
        kind = type(value)
        if kind in _PLAIN:
            found.parts.append((kind, value))
            found.values.add(describe_briefly(value))
            continue
        found.parts.append(id(value))
        if id(value) not in seen:
            seen.add(id(value))
            if kind in _CONTAINERS:
                todo += islice(value, _MOST_OBJECTS)
            else:
                for name, item in islice(_items(value), _MOST_OBJECTS):
                    todo += (name, item) if kind is dict else (item,)
    return found


def _items(value: Any) -> Any:
    return (
        dict.items(value) if issubclass(type(value), dict) else fields_of(value).items()
    )


class WatchedCall:
    """Make it as the call begins."""

    def __init__(self, frame: FrameType, event: int) -> None:
        code, variables = frame.f_code, frame.f_locals
        names = code.co_varnames[: code.co_argcount]
        self._event = event
        self._subject = variables.get("self") if names[:1] == ("self",) else None
        self._arguments = [variables.get(name) for name in names if name != "self"]
        self._given = [describe_briefly(each) for each in self._arguments]
        self._fields_before = self._fields()
        self._arguments_before = _contents(self._arguments).parts

    def _fields(self) -> dict[str, tuple[str, _Contents]]:
        fields = islice(fields_of(self._subject).items(), 12)
        return {name: (describe_briefly(v), _contents(v)) for name, v in fields}

    def ended(self, event: int, returned: str) -> dict[str, Any]:
        """The fields of _diagnosis.locating.reruns.TracedCall."""
        before, after = self._fields_before, self._fields()
        had, has = (
            set[str]().union(*(each.values for _, each in fields.values()))
            for fields in (before, after)
        )
        return {
            "first": self._event,
            "last": event,
            "subject": id(self._subject) if self._subject is not None else 0,
            "arguments": self._given,
            "returned": returned,
            "fields": {name: text for name, (text, _) in after.items()},
            "changed": [
                name
                for name, (_, now) in after.items()
                if name not in before or before[name][1].parts != now.parts
            ],
            "lost": sorted(had - has)[:20],
            "changed_arguments": (
                _contents(self._arguments).parts != self._arguments_before
            ),
        }
