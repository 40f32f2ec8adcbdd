"""Take a student's name and ids out of what a marker is shown."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from autograder._gradebook.gradebook import ROW
from autograder._gradebook.raw_marks import RawMark

_T = TypeVar("_T")
_KEYS = (
    "file",
    "check",
    "part",
    "assignment",
    "mends",
    "follows",
)  # fields that are looked up, not read
_SHORTEST = 4  # any shorter, and it could as well be a variable or a mark


class Mask:
    """A first name alone is left: Jack and Max are also words in the code."""

    def __init__(self, *entries: RawMark) -> None:
        names = set()
        for entry in entries:
            ids = [text for kind, text in entry.ids.items() if kind != ROW]
            names |= {*map(re.escape, [entry.student, *ids])}
            parts = re.findall(r"[^\W_]+", entry.name)
            for turn in range(len(parts)):
                names.add(r"[\W_]{0,2}".join(parts[turn:] + parts[:turn]))
        found = sorted((n for n in names if len(n) >= _SHORTEST), key=len, reverse=True)
        either = "|".join(found)
        self._pattern = found and re.compile(rf"(?i)(?<![^\W_])(?:{either})(?![^\W_])")

    def __call__(self, thing: _T) -> _T:
        masked: _T = self._masked(thing) if self._pattern else thing
        return masked

    def _masked(self, thing: Any) -> Any:
        if type(thing) is str and self._pattern:
            return self._pattern.sub(lambda m: "▒▒▒" + "\n" * m[0].count("\n"), thing)
        if type(thing) is tuple:
            return tuple(map(self._masked, thing))
        if isinstance(thing, dict):
            return {key: self._masked(value) for key, value in thing.items()}
        if is_dataclass(thing) and not isinstance(thing, type):
            names = [each.name for each in fields(thing) if each.name not in _KEYS]
            return replace(thing, **{n: self._masked(getattr(thing, n)) for n in names})
        return thing
