"""The jobs of the child that reads students' source. Nothing here runs it."""

import contextlib
import importlib
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from .outline import outline
from .versions import python_needed


def warm_up() -> None:
    # Another Python than the grader's may not load it, and is never asked to.
    with contextlib.suppress(Exception):
        importlib.import_module("black")


def answer(request: dict[str, Any]) -> dict[str, Any]:
    return {"value": _JOBS[request["job"]](**request["arguments"])}


def first_change_by_black(source: str) -> tuple[int, str, str] | None:
    """The line's number, the line as it is, and the line as black wants it."""
    import black

    try:
        formatted = black.format_str(source, mode=black.Mode())
    except black.parsing.InvalidInput:  # Python can read it, so this is black's lack
        return None
    pairs = zip_longest(
        source.splitlines(True), formatted.splitlines(True), fillvalue=""
    )
    for number, (theirs, wanted) in enumerate(pairs, 1):
        if theirs != wanted:
            return number, theirs[:200], wanted[:200]
    return None


_JOBS: dict[str, Callable[..., object]] = {
    "outline": outline,
    "black": first_change_by_black,
    "version": python_needed,
}
