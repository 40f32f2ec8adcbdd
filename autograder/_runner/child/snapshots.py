"""Describe a frame's variables and the objects that they lead to, running no code."""

import contextlib
from itertools import islice
from types import FrameType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

_MOST_BOXES = 10
_MOST_ROWS = 8
_LONGEST = 40
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", dict: "{}"}
_NOT_DATA = (type, FunctionType, ModuleType)


def describe_briefly(value: Any, depth: int = 2) -> str:
    kind = type(value)
    if value is None or kind in (bool, float, range):
        text = repr(value)
    elif kind is int:
        text = repr(value) if value.bit_length() < 200 else "a huge number"
    elif kind is str:
        text = repr(value[:_LONGEST])
    elif kind in _BRACKETS and depth:
        items = [describe_briefly(item, depth - 1) for item in islice(value, 14)]
        if kind is dict:
            pairs = zip(items, value.values(), strict=False)
            items = [f"{k}: {describe_briefly(v, depth - 1)}" for k, v in pairs]
        inside = ", ".join(sorted(items) if kind is set else items)
        text = inside.join(_BRACKETS[kind])
    else:
        text = "<method>" if kind is MethodType else f"<{kind.__name__}>"
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."


Seen = dict[
    tuple[int, str], object
]  # a mark of each row's value, by its owner and name


def snapshot(frame: FrameType, seen: Seen, known: set[int]) -> tuple[str, list[Any]]:
    """The function's name, and boxes, of which the first holds its variables.

    A box is a title, rows, and the names of the rows that differ from those `seen` in an
    object that is `known`. A row is a name, and text or the number of another box.
    """
    variables = {
        name: value
        for name, value in frame.f_locals.items()
        if not name.startswith("__") and not issubclass(type(value), _NOT_DATA)
    }
    todo: list[tuple[int, str, dict[Any, Any]]] = [(id(frame), "", variables)]
    numbers: dict[int, int] = {}

    def shown(value: object) -> str | int:
        is_new = id(value) not in numbers and len(todo) < _MOST_BOXES
        if is_new and (inside := _inside(value)):
            numbers[id(value)] = len(todo)
            todo.append((id(value), type(value).__name__, inside))
        return numbers.get(id(value)) or describe_briefly(value)

    boxes = []
    for owner, title, items in todo:  # which grows as objects are met
        rows, changed = [], []
        for key, value in islice(items.items(), _MOST_ROWS):
            name, text = str(key), shown(value)
            rows.append((name, text))
            mark = id(value) if fields_of(value) else describe_briefly(value)
            if owner in known and seen.get((owner, name)) != mark:
                changed.append(name)
            seen[owner, name] = mark
        known.add(owner)
        boxes.append((title, rows, changed))
    return frame.f_code.co_name, boxes


def _inside(value: Any) -> dict[Any, Any]:
    """The fields of an object, or the items of a short list of objects."""
    if type(value) in (list, tuple):
        is_boxed = len(value) <= _MOST_ROWS and any(map(fields_of, value))
        return dict(enumerate(value)) if is_boxed else {}
    return fields_of(value)


def fields_of(value: object) -> dict[str, Any]:
    if issubclass(type(value), (*_NOT_DATA, MethodType)):
        return {}
    try:
        fields = object.__getattribute__(value, "__dict__")
    except AttributeError:
        fields = _slots(value)
    return {k: v for k, v in fields.items() if str(k)[:2] != "__"}


def _slots(value: object) -> dict[str, Any]:
    found = {}
    if "__slots__" in vars(type(value)):
        for name, slot in vars(type(value)).items():
            if type(slot) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):  # it has no value yet
                    found[name] = slot.__get__(value)
    return found
