"""From raw marks to final ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from autograder._course.assignment import Assignment
from autograder._course.rubric import Rubric
from autograder._gradebook.adjustments import Adjustments
from autograder._gradebook.decisions import Decision, decide
from autograder._gradebook.final_mark import final_mark, member_mark, timed
from autograder._gradebook.gradebook import Gradebook
from autograder._gradebook.hand_marks import edited
from autograder._gradebook.history import DecisionHistory
from autograder._gradebook.journal import Journal, Topic
from autograder._gradebook.lateness import UnknownLateness, lateness
from autograder._gradebook.people import words
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.roster import Roster
from autograder._gradebook.settings import Settings
from autograder._gradebook.verdict import StaffVerdict, staff_verdict
from autograder._records import Mark, Status
from autograder._text import plural, printable

# Unlike Moodle's number, these are the same in every assignment.
_LASTING_IDS = ("email", "username", "number", "canvas", "brightspace")


class Settled(NamedTuple):
    marks: list[Mark]  # for each entry, in order, then for each who has no work
    warnings: list[str]
    history: DecisionHistory


class Policy:
    """Who is who is worked out once, so that one student's mark is quick to work out."""

    def __init__(
        self,
        entries: Iterable[RawMark],
        assignments: Iterable[Assignment],
        settings: Settings,
        adjustments: Adjustments,
        gradebook: Gradebook | None,
        history: DecisionHistory | None = None,
        journal: Journal | None = None,
        rubrics: Mapping[str, Rubric] | None = None,
        worksheets: Mapping[str, Gradebook] | None = None,  # of other assignments
    ) -> None:
        self.settings, self.journal = settings, journal or Journal()
        self.written_rubrics = rubrics or {}
        self._history = history or DecisionHistory()
        self._gradebook, self._worksheets = gradebook, worksheets or {}
        entries, assignments = list(entries), list(assignments)
        # Staff's rows are matched twice: first for what they say of whose work is what,
        # then again once the roster has added its ids and its missing students.
        first, _ = decide(adjustments.rows, entries, assignments)
        self.entries = [
            self._adopted(*pair, assignments)
            for pair in zip(entries, first, strict=True)
        ]
        seen = {entry.assignment for entry in self.entries}
        self._graded = [a for a in assignments if a.name in seen] or assignments
        self.warnings = [*adjustments.warnings, *self._enrol(first)]
        self.written, unused = decide(adjustments.rows, self.entries, assignments)
        self.warnings += unused
        self._at = {(e.assignment, e.student): at for at, e in enumerate(self.entries)}
        self._people: dict[str, list[int]] = defaultdict(list)
        for at, entry in enumerate(self.entries if settings.late.free_days else ()):
            self._people[_person(entry)].append(at)

    def gradebook(self, assignment: str) -> Gradebook | None:
        return self._worksheets.get(assignment, self._gradebook)

    def rubric(self, assignment: str) -> Rubric:
        rubric = self.written_rubrics.get(assignment)
        return edited(rubric, assignment, self.journal) if rubric else {}

    def verdict(self, at: int) -> StaffVerdict:
        entry, written = self.entries[at], self.written[at]
        return staff_verdict(entry, written, self._history, self.journal)

    def work_of(self, at: int) -> int:
        """The entry that has the work: for a member, the group's."""
        entry = self.entries[at]
        return self._at[entry.assignment, entry.group] if entry.group else at

    def mark(self, at: int) -> Mark:
        entry, verdict = self.entries[at], self.verdict(at)
        if entry.group:
            return member_mark(entry, verdict, self.mark(self.work_of(at)))
        rubric, free = self.rubric(entry.assignment), self._free_days(at)
        return final_mark(entry, verdict, rubric, self.settings, free)

    def affected_by(self, at: int) -> set[int]:
        """The entries whose marks a decision about this one can change."""
        entry = self.entries[at]
        members = (self._at[entry.assignment, each] for each in entry.members)
        return {at, *members, *self._people.get(_person(entry), ())}

    def settle(self) -> Settled:
        marks = [self.mark(at) for at in range(len(self.entries))]
        rows = [decision.row for decision in self.written]
        warnings = [*self.warnings, *self._deadline_warnings(marks)]
        return Settled(
            marks,
            list(map(printable, warnings)),
            self._history.after(self.entries, rows),
        )

    def _adopted(
        self, entry: RawMark, decision: Decision, assignments: list[Assignment]
    ) -> RawMark:
        """Unrecognised work joins the assignment that staff marked it for."""
        if entry.assignment:
            return entry
        name = self.journal.value(entry, Topic.ASSIGNMENT)
        if not name and decision.row.mark is not None:
            name = (
                assignments[0].name
                if len(assignments) == 1
                else decision.row.assignment
            )
        for each in assignments:
            if each.name == name:
                return replace(entry, assignment=each.name, max_score=each.points)
        return entry

    def _enrol(self, decisions: list[Decision]) -> Iterator[str]:
        links = [
            self.journal.value(entry, Topic.MATCH)
            or [id.strip() for id in decision.row.roster_id.split(";") if id.strip()]
            for entry, decision in zip(self.entries, decisions, strict=True)
        ]
        work = self.entries[:]
        for book in filter(None, (self._gradebook, *self._worksheets.values())):
            own = [
                i for i, e in enumerate(work) if self.gradebook(e.assignment) is book
            ]
            enrolled, warnings = Roster(book).enrol(
                [work[at] for at in own],
                [links[at] for at in own],
                [each for each in self._graded if self.gradebook(each.name) is book],
            )
            for at, entry in zip(own, enrolled, strict=False):
                self.entries[at] = entry
            self.entries += enrolled[len(own) :]
            yield from warnings

    def _free_days(self, at: int) -> int:
        """Free late days are spent in the order of the deadlines."""

        def turn(at: int) -> tuple[float, int]:
            deadline = self.settings.deadline(self.entries[at].assignment)
            return deadline.timestamp() if deadline else 0, at

        left = self.settings.late.free_days
        own = self._people[_person(self.entries[at])] if left else []
        for other in sorted(own, key=turn):
            if other == at:
                break
            if self.entries[other].assignment != self.entries[at].assignment:
                entry, row = self.entries[other], self.verdict(other).row
                with suppress(UnknownLateness):  # that one is held
                    late = lateness(
                        timed(entry, row), row.extension, self.settings, left
                    )
                    left -= late.free_days
        return left

    def _deadline_warnings(self, marks: list[Mark]) -> Iterator[str]:
        for name in (
            each.name
            for each in self._graded
            if self.settings.of(each.name).late.penalises
        ):
            own = [m for m in marks if m.assignment == name and not m.held]
            own = [m for m in own if m.status is not Status.MISSING and not m.group]
            if not self.settings.deadline(name):
                yield f"[deadline] does not list {name}, so nobody was late for it."
            elif untimed := sum(m.raw is not None and not m.submitted for m in own):
                yield f"Taken as on time, having no time: {plural(untimed, 'submission')}."
            elif len(own) > 1 and all(mark.lateness for mark in own):
                yield f"Everyone was late for {name}. Check the deadline."


def _person(entry: RawMark) -> str:
    ids = (entry.ids[kind] for kind in _LASTING_IDS if kind in entry.ids)
    return next(ids, "").casefold() or " ".join(words(entry.name or entry.student))
