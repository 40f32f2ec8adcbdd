"""From raw marks to final ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from autograder._course.assignment import STUDENT_TESTS, Assignment
from autograder._course.rubric import Rubric
from autograder._gradebook.adjustments import Adjustment, Adjustments
from autograder._gradebook.decisions import Decision, decide
from autograder._gradebook.differences import settle
from autograder._gradebook.final_mark import Rules, final_mark, member_mark
from autograder._gradebook.gradebook import Gradebook
from autograder._gradebook.hand_marks import edited
from autograder._gradebook.history import History
from autograder._gradebook.journal import Journal, Topic
from autograder._gradebook.persons import same_person
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.roster import Roster
from autograder._gradebook.settings import Settings
from autograder._gradebook.verdict import StaffVerdict, staff_verdict
from autograder._gradebook.written_rows import (
    THE_REST,
    WHO_IS_WHO,
    enter_rows,
    has_entered,
)
from autograder._records import Mark, Status
from autograder._text import listed, plural, printable


class Policy:
    """Who is who is worked out once, so that one student's mark is quick to work out.

    Making one enters into the journal whatever has changed in adjustments.csv.
    """

    def __init__(
        self,
        entries: Iterable[RawMark],
        assignments: Iterable[Assignment],
        settings: Settings,
        adjustments: Adjustments,
        gradebooks: Mapping[str, Gradebook] | None = None,  # by assignment
        history: History | None = None,
        journal: Journal | None = None,
        rubrics: Mapping[str, Rubric] | None = None,
    ) -> None:
        self.settings, self.journal = settings, journal or Journal()
        self.written_rubrics, self.history = rubrics or {}, history or History()
        self._gradebooks = gradebooks or {}
        self._assignments = {each.name: each for each in assignments}
        # By assignment. Those under "" concern the whole folder.
        self._warnings = defaultdict(list, {"": [*adjustments.warnings]})
        self.entries = list(entries)
        # Staff's rows are matched twice: first for what they say of whose work is what,
        # then again once the roster has added its ids and its missing students.
        self._enter(adjustments.rows, WHO_IS_WHO)
        self.entries = [self._with_assignment(entry) for entry in self.entries]
        seen = {entry.assignment for entry in self.entries}
        self.graded = [name for name in self._assignments if name in seen]
        if not self.graded:  # then a roster can only say that everybody is missing
            self.graded = list(self._gradebooks)
        self._enrol()
        known = self.journal.last
        self._decisions, unused = self._enter(adjustments.rows, THE_REST)
        if not adjustments.rows and self.journal.last > known:
            unused.append(
                "adjustments.csv has no rows now, so what it said no longer counts. "
                "History in grade review lists it all, and can undo this."
            )
        self._warnings[""] += unused
        self._at = {(e.assignment, e.student): at for at, e in enumerate(self.entries)}
        self._marks: dict[int, Mark] = {}
        self._rules: dict[str, Rules] = {}
        self._as_of = self.journal.last

    @cached_property
    def same_person(self) -> list[list[int]]:
        return same_person(self.entries)

    @cached_property
    def order(self) -> list[str]:
        """The graded assignments, by deadline. Those that have none come last."""
        deadlines = {name: self.settings.deadline(name) for name in self.graded}
        times = {name: due.timestamp() for name, due in deadlines.items() if due}
        return sorted(self.graded, key=lambda name: times.get(name, float("inf")))

    def gradebook(self, assignment: str) -> Gradebook | None:
        return self._gradebooks.get(assignment)

    def rubric(self, assignment: str) -> Rubric:
        return self._rules_of(assignment).rubric

    def verdict(self, at: int) -> StaffVerdict:
        verdict = staff_verdict(self.entries[at], self.journal)
        entry = self.entries[at]
        if entry.outcomes and (assignment := self._assignments.get(entry.assignment)):
            settle(entry, assignment, self.journal, verdict)
        verdict.doubts[:0] = self._decisions[at].doubts
        return verdict

    def work_of(self, at: int) -> int:
        """Return the entry that has the work: for a member, the group's."""
        entry = self.entries[at]
        return self._at[entry.assignment, entry.group] if entry.group else at

    def mark(self, at: int) -> Mark:
        self._forget_if_edited()
        if at not in self._marks:
            entry = self.entries[at]
            self._marks[at] = self._member_mark(at) if entry.group else self._mark(at)
        return self._marks[at]

    def marks(self) -> list[Mark]:
        """Return a mark for each entry: those with work in order, then the rest."""
        return [self.mark(at) for at in range(len(self.entries))]

    def days_spent(self, at: int) -> int:
        """Return the free late days that an entry takes from its student's others."""
        mark = self.mark(at)
        if not mark.held:  # waiting for the rubric leaves no doubt about its time
            return mark.free_days
        # Until it is settled it takes what it took before, so that no other mark moves.
        past = self.history.of(self.entries[at])
        return min(past.days_spent, mark.free_days_before) if past else 0

    def earlier_work(self, at: int) -> list[int]:
        """Return the same person's entries whose deadlines come before this one's."""
        name = self.entries[at].assignment
        earlier = self.order[: self.order.index(name)] if name in self.order else []
        return [
            o for o in self.same_person[at] if self.entries[o].assignment in earlier
        ]

    def affected_by(self, at: int) -> set[int]:
        """Return the entries whose marks a decision about this one can change."""
        found, waiting = set(), [at]
        while waiting:
            found.add(at := waiting.pop())
            entry = self.entries[at]
            others = {self._at[entry.assignment, each] for each in entry.members}
            if self.settings.of(entry.assignment).late.free_days:
                others.update(self.same_person[at])
            waiting += others - found
        return found

    def warnings(self, assignments: Iterable[str]) -> list[str]:
        """Return the warnings about the whole folder, and about these assignments."""
        found = [*self._warnings[""]]
        for name in (name for name in assignments if name in self.graded):
            found += [*self._warnings[name], *self._late_warnings(name)]
        return [printable(text) for text in dict.fromkeys(found)]

    def _forget_if_edited(self) -> None:
        if self._as_of != self.journal.last:
            self._marks, self._rules, self._as_of = {}, {}, self.journal.last

    def _rules_of(self, name: str) -> Rules:
        self._forget_if_edited()
        if name not in self._rules:
            settings = self.settings.of(name)
            rubric = edited(self.written_rubrics.get(name, {}), name, self.journal)
            parts = self._assignments[name].parts if name in self._assignments else {}
            known = {key: (part.title, part.points) for key, part in parts.items()}
            known |= {key: (part.title, part.points) for key, part in rubric.items()}
            known[STUDENT_TESTS] = "The part for your tests", settings.student_tests
            extra = tuple(known[key] for key in known if key in settings.extra_parts)
            self._rules[name] = Rules(settings, rubric, extra)
        return self._rules[name]

    def _mark(self, at: int) -> Mark:
        entry = self.entries[at]
        rules = self._rules_of(entry.assignment)
        return final_mark(entry, self.verdict(at), rules, self._free_days(at))

    def _member_mark(self, at: int) -> Mark:
        member, own, work_at = self.entries[at], self.verdict(at), self.work_of(at)
        rules, group = self._rules_of(member.assignment), self.mark(work_at)
        per_member = rules.settings.late.per_member
        if per_member or (own.extension, own.submitted, own.mark) != (None, None, None):
            # The group's work is marked again, as if this member had handed it in.
            work, verdict = replace(self.entries[work_at], members=()), self.verdict(
                work_at
            )
            if own.extension is not None:
                verdict.extension = own.extension
            verdict.submitted = own.submitted or verdict.submitted
            if own.mark is not None:
                verdict.mark, verdict.doubts, own.adjustments = own.mark, [], []
            if per_member:
                work = replace(work, due=member.due)
            free_days = self._free_days(at if per_member else work_at)
            group = final_mark(work, verdict, rules, free_days)
        if not per_member:
            group = replace(group, free_days=0)  # the group has spent its own
        return member_mark(member, own, group)

    def _free_days(self, at: int) -> int:
        """Return how many are left. They are spent in the order of the deadlines."""
        allowed = self.settings.of(self.entries[at].assignment).late.free_days
        if not allowed:
            return 0
        return max(0, allowed - sum(map(self.days_spent, self.earlier_work(at))))

    def _enter(
        self, rows: tuple[Adjustment, ...], topics: tuple[Topic, ...]
    ) -> tuple[list[Decision], list[str]]:
        decisions, unused = decide(
            rows,
            self.entries,
            list(self._assignments.values()),
            lambda row, entry: has_entered(row, entry, self.journal),
        )
        warnings = enter_rows(
            self.entries, decisions, topics, self.journal, self.history
        )
        for at, own in warnings.items():
            self._warnings[self.entries[at].assignment] += own
        return decisions, unused

    def _with_assignment(self, entry: RawMark) -> RawMark:
        """Return unrecognised work as work for the assignment that staff have named."""
        name = None if entry.assignment else self.journal.value(entry, Topic.ASSIGNMENT)
        if name not in self._assignments:
            return entry
        points = self._assignments[name].points
        return replace(entry, assignment=name, max_score=points, was_unrecognised=True)

    def _enrol(self) -> None:
        work, rosters = self.entries[:], dict[int, Roster]()
        for name in self.graded:
            if not (book := self.gradebook(name)):
                continue
            if id(book) not in rosters:
                rosters[id(book)] = Roster(book)
            # Unrecognised work may be for any assignment, so its student is not missing.
            own = [
                at for at, entry in enumerate(work) if entry.assignment in (name, "")
            ]
            enrolled, warnings = rosters[id(book)].enrol(
                [work[at] for at in own],
                [self.journal.value(work[at], Topic.MATCH) or [] for at in own],
                [self._assignments[name]],
            )
            for at, entry in zip(own, enrolled, strict=False):
                self.entries[at] = entry
            self.entries += enrolled[len(own) :]
            self._warnings[name] += warnings

    def _late_warnings(self, name: str) -> Iterator[str]:
        rule = self.settings.of(name).late
        if not rule.penalises:
            return
        own = [at for at, entry in enumerate(self.entries) if entry.assignment == name]
        marks = [self.mark(at) for at in own]
        timed = [
            m for m in marks if not (m.held or m.group or m.status is Status.MISSING)
        ]
        if not self.settings.deadline(name):
            yield f"No deadline is set for {name}, so nobody was late for it."
        elif untimed := sum(m.raw is not None and not m.submitted for m in timed):
            count = plural(untimed, "submission")
            yield f"Taken as on time for {name}, having no time: {count}."
        elif len(timed) > 1 and all(mark.lateness for mark in timed):
            yield f"Everyone was late for {name}. Check the deadline."
        if groups := [m.student for m in marks if m.members and m.free_days]:
            yield (
                f"In {name}, {listed(groups)} used a group's own free late days. To use "
                "each member's own, put per_member = true in [late]."
            )
        if unsure := [
            self.entries[at].student for at in own if self._may_lose_days(at)
        ]:
            yield (
                f"In {name}, {listed(unsure)} may lose free late days to earlier late "
                "work, once that no longer needs review."
            )

    def _may_lose_days(self, at: int) -> bool:
        mark = self.mark(at)
        if not mark.free_days:
            return False
        waiting = (
            self.mark(o).free_days - self.days_spent(o) for o in self.earlier_work(at)
        )
        return sum(waiting) > mark.free_days_before - mark.free_days
