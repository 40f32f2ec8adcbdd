"""Keep a check's lists, dicts and sets in step with their copies in the child.

So a check sees what a call did to its arguments, and the student's object sees what
the check does to a list that it gave or was given, just as in one process.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from autograder._checks.proxy.sending import Special, literal_of

MUTABLE = (list, dict, set)


class SharedValues:
    def __init__(self, special: Special) -> None:
        self.values: dict[str, Any] = {}  # by the name of its variable in the child
        self._special = special
        self._as_sent: dict[str, str] = {}
        self._first_form: dict[str, str] = {}
        self._shown_by_name: set[str] = set()

    def name_of(self, value: object) -> str:
        """Empty if it is not shared."""
        return next((name for name, each in self.values.items() if each is value), "")

    def share(self, value: object) -> str:
        if name := self.name_of(value):
            self._shown_by_name.add(name)
            return name
        name = f"{type(value).__name__}_{len(self.values) + 1}"
        self.values[name] = value
        self._first_form[name] = self._literal(name)
        return name

    def adopt(self, name: str, value: object) -> None:
        """Share a value that the program returned, and still holds."""
        self.values[name] = value
        self._as_sent[name] = self._literal(name)

    def changed_here(self) -> dict[str, str]:
        """The source of each value that is new, or that the check has changed."""
        now = {name: self._literal(name) for name in self.values}
        changed = {n: text for n, text in now.items() if text != self._as_sent.get(n)}
        self._shown_by_name |= changed.keys() & self._as_sent.keys()
        self._as_sent = now
        return changed

    def update(self, changed_there: Mapping[str, object]) -> None:
        for name in changed_there.keys() & self.values.keys():
            _become(self.values[name], changed_there[name])
            self._as_sent[name] = self._literal(name)
            self._shown_by_name.add(name)

    def for_reading(self) -> Callable[[str], list[str]]:
        """A function that turns each line in turn into the lines for a student to type.

        A value is written out where it is used, unless it was changed or used again.
        """
        unassigned = set(self._first_form) & self._shown_by_name

        def lines(code: str) -> list[str]:
            used = [name for name in re.findall(r"\w+_\d+", code) if name in unassigned]
            unassigned.difference_update(used)
            assignments = [f"{n} = {self._first_form[n]}" for n in dict.fromkeys(used)]
            return [*assignments, self.written_out(code, self._shown_by_name)]

        return lines

    def written_out(
        self, code: str, but: set[str] | frozenset[str] = frozenset()
    ) -> str:
        def form(match: re.Match[str]) -> str:
            return (
                match[0]
                if match[0] in but
                else self._first_form.get(match[0], match[0])
            )

        return (
            re.sub(r"\b(list|dict|set)_\d+\b", form, code) if self._first_form else code
        )

    def _literal(self, name: str) -> str:
        return literal_of(self.values[name], self._special)


def _become(old: Any, new: Any) -> Any:
    """Give `old` the contents of `new` in place, at every depth, if they are of a kind."""
    if type(old) is not type(new) or type(old) not in MUTABLE:
        return new
    if isinstance(old, list):
        kept = [
            _become(*pair) if pair[0] != pair[1] else pair[1]
            for pair in zip(old, new, strict=False)
        ]
        old[:] = [*kept, *new[len(kept) :]]
    else:
        items = (
            new
            if isinstance(old, set)
            else {k: _become(old.get(k), v) for k, v in new.items()}
        )
        old.clear()
        old.update(items)
    return old
