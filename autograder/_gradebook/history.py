"""Which work each of staff's marks and adjustments was given for.

A piece of work is known by its fingerprint. Nothing here reads or writes a file, so
the records can be kept anywhere.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from autograder._course.work import folded
from autograder._gradebook.adjustments import Adjustment
from autograder._gradebook.raw_marks import NO_WORK, RawMark


@dataclass(frozen=True)
class Ruling:
    about: str  # whose work, as work_key() writes it
    work: str  # its fingerprint when staff decided


@dataclass(frozen=True)
class DecisionHistory:
    version: int = 1
    shown: dict[str, str] = field(default_factory=dict)  # the work as last published
    rulings: dict[str, Ruling] = field(default_factory=dict)  # by what staff wrote

    def is_outdated(self, entry: RawMark, row: Adjustment) -> bool:
        """Whether the row's mark or adjustment was given for other work than this."""
        if not (key := _ruling_key(entry, row)):
            return False
        then = self._made_on(entry, key)
        # A result of version 1 has only the first half of a fingerprint.
        return not (then.startswith(entry.work) or entry.work.startswith(then))

    def after(self, entries: Sequence[RawMark], rows: Sequence[Adjustment]) -> Self:
        """The history once these marks, each with staff's row, have been published."""
        shown, rulings = dict(self.shown), dict(self.rulings)
        for entry, row in zip(entries, rows, strict=True):
            about = work_key(entry.assignment, entry.student)
            shown[about] = entry.work
            if key := _ruling_key(entry, row):
                then = self._made_on(entry, key)
                is_same = entry.work.startswith(then)
                rulings[key] = Ruling(about, entry.work if is_same else then)
        return replace(self, shown=shown, rulings=rulings)

    def confirmed(self, keys: Collection[str]) -> Self:
        """Staff stand by their decisions, for the work as it was last published."""
        rulings = {
            key: Ruling(r.about, self.shown[r.about]) if r.about in keys else r
            for key, r in self.rulings.items()
        }
        return replace(self, rulings=rulings)

    def _made_on(self, entry: RawMark, key: str) -> str:
        """A new decision is about the work that staff could see when they made it."""
        if key in self.rulings:
            return self.rulings[key].work
        for assignment in (entry.assignment, ""):
            if work := self.shown.get(work_key(assignment, entry.student)):
                return work
        # Somebody who was missing was listed under an id from the roster.
        ids = (work_key(entry.assignment, each) for each in entry.ids.values())
        return NO_WORK if NO_WORK in map(self.shown.get, ids) else entry.work


def work_key(assignment: str, student: str) -> str:
    return f"{assignment}/{folded(student)}"


def _ruling_key(entry: RawMark, row: Adjustment) -> str:
    if row.mark is None and not row.adjustment:
        return ""
    return f"{work_key(entry.assignment, row.student)}: {row.mark} {row.adjustment}"
