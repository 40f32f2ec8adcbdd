"""Make a sequence of calls on a new object, and note what each shows. This judges nothing."""

import importlib
from collections.abc import Callable
from typing import Any

_MOST_NODES = 100


def observe(
    kind: str, sequences: list[list[list[str]]], looks: list[str], links: list[str]
) -> list[list[list[str]]]:
    """For each call of each sequence: its result, each look, and the drawn nodes."""
    module, _, name = kind.rpartition(".")
    make = getattr(importlib.import_module(module), name)
    views = [eval(f"lambda it: {look.format('it')}") for look in looks]
    seen = []
    for calls in sequences:
        subject, rows = make(), []
        for method, arguments in calls:
            call = getattr(subject, method)
            row = [_outcome(call, *eval(f"[{arguments}]"))]
            picture = [draw(subject, *links)] if links else []
            is_circular = "back to" in "".join(picture)  # a look might never end
            rows.append(
                [
                    *row,
                    *picture,
                    *(_outcome(v, subject) for v in views if not is_circular),
                ]
            )
            if is_circular:
                break
        seen.append(rows)
    return seen


def _outcome(function: Callable[..., object], *arguments: object) -> str:
    try:
        return _plain(function(*arguments))
    except (NotImplementedError, MemoryError):
        raise
    except Exception as error:
        kinds = (kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return f"raises {next(kinds).__name__}"


def _plain(value: object) -> str:
    """An object's own repr is left out of it, since two right programs may differ there."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_plain, value[:_MOST_NODES]))}]"
    is_plain = isinstance(value, int | float | str | dict | set | None)
    return repr(value)[:200] if is_plain else f"a {type(value).__name__}"


def draw(subject: Any, first: str, link: str, data: str, *pointers: str) -> str:
    nodes: list[Any] = []
    node = getattr(subject, first, None)
    while node is not None and len(nodes) < _MOST_NODES:
        if any(node is seen for seen in nodes):
            break
        nodes.append(node)
        node = getattr(node, link, None)

    def box(node: object) -> str:
        return f"[{_plain(getattr(node, data, None))}]"

    boxes = [f"{first} -> ", *(f"{box(each)} -> " for each in nodes)]
    lines = ["".join(boxes) + ("None" if node is None else f"back to {box(node)}")]
    for name in pointers:
        target = getattr(subject, name, None)
        at = next((n for n, each in enumerate(nodes, 1) if each is target), 0)
        lost = "None" if target is None else f"{box(target)}, a node outside the chain"
        lines.append(
            f"{' ' * sum(map(len, boxes[:at]))} ^ {name}" if at else f"{name} -> {lost}"
        )
    return "\n".join(lines)
