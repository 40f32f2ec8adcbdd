"""The term at a glance: each student's marks, total and free late days."""

import csv
import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder._gradebook.gradebook import ROW
from autograder._gradebook.grades import safe_cell
from autograder._gradebook.policy import Policy
from autograder._records import Mark, Status
from autograder._text import listed, number

_MISSED_IN_A_ROW = 2


class TermWork(NamedTuple):
    """One entry of the policy, as it counts towards the term."""

    at: int
    mark: Mark
    days_spent: int
    is_excused: bool
    mistakes: Collection[str]


@dataclass(frozen=True)
class TermRow:
    student: str
    name: str
    works: dict[str, TermWork]  # by assignment
    dropped: tuple[str, ...]
    total: float | None  # a percentage; None if no assignment counts
    is_provisional: bool  # some of its marks need review
    free_days_left: int | None  # None if the course gives none
    notes: tuple[str, ...]

    @property
    def first(self) -> int:
        """The position of one of the student's entries."""
        return next(iter(self.works.values())).at

    def cell(self, assignment: str) -> str | float:
        """Return the mark, or a word for why there is none."""
        work = self.works.get(assignment)
        if work and work.is_excused:
            return "excused"
        if work and work.mark.score is not None:
            return work.mark.score
        return str(work.mark.status if work else Status.MISSING)


@dataclass(frozen=True)
class Term:
    maximums: dict[str, float]  # by assignment, in order
    weights: dict[str, float]
    drop_lowest: int
    rows: list[TermRow]

    @property
    def method(self) -> str:
        """A sentence that says how the totals were worked out."""
        text = "The total is the mean of the percentages"
        if len(set(self.weights.values())) > 1:
            weights = (
                f"{number(each)} for {name}" for name, each in self.weights.items()
            )
            text += f", with the weights {listed(weights)}"
        if self.drop_lowest:
            text += f", leaving out each student's lowest {self.drop_lowest}"
        return f"{text}. Missing work counts as 0. Work that is excused, or has no mark yet, is left out."


def term_of(policy: Policy, works: Iterable[TermWork]) -> Term:
    people: dict[int, dict[str, TermWork]] = defaultdict(dict)
    most: dict[str, float] = {}
    for work in works:
        if work.mark.assignment in policy.order and not work.mark.members:
            people[policy.same_person[work.at][0]][work.mark.assignment] = work
            most[work.mark.assignment] = work.mark.max_score
    maximums = {name: most[name] for name in policy.order if name in most}
    weights = {name: policy.settings.of(name).weight for name in maximums}
    drop, free_days = policy.settings.drop_lowest, policy.settings.late.free_days
    rows = [_row(own, weights, drop, free_days) for own in people.values()]
    rows.sort(key=lambda row: ((row.name or row.student).casefold(), row.student))
    return Term(maximums, weights, drop, rows)


def _row(
    works: dict[str, TermWork], weights: Mapping[str, float], drop: int, free_days: int
) -> TermRow:
    excused = {name for name, work in works.items() if work.is_excused}
    undecided = {
        name
        for name, work in works.items()
        if work.mark.score is None and work.mark.status is Status.REVIEW
    }
    shares = {
        name: _share(works[name].mark) if name in works else 0
        for name, weight in weights.items()
        if weight and name not in excused | undecided
    }
    # Of two equal marks, dropping the heavier one helps the student more.
    lowest_first = sorted(shares, key=lambda name: (shares[name], -weights[name]))
    dropped = lowest_first[: min(drop, max(len(shares) - 1, 0))]
    counted = lowest_first[len(dropped) :]
    total = None
    if counted:
        weighted = sum(shares[name] * weights[name] for name in counted)
        total = round(100 * weighted / sum(weights[name] for name in counted), 2)
    marks = [works[name].mark for name in weights if name in works]
    # An LMS's download may give a student another key each week; a roster does not.
    known = next((mark for mark in reversed(marks) if ROW in mark.ids), marks[-1])
    spent = sum(work.days_spent for work in works.values())
    expected = [name for name in weights if name not in excused]
    return TermRow(
        student=_id_of(known),
        name=known.name,
        works=works,
        dropped=tuple(dropped),
        total=total,
        is_provisional=any(mark.status is Status.REVIEW for mark in marks),
        free_days_left=max(0, free_days - spent) if free_days else None,
        notes=(*_stopped(works, expected), *_repeated(works, list(weights))),
    )


def _id_of(mark: Mark) -> str:
    """Return the roster's most readable id, if the work has a row of it."""
    ids = (text for kind, text in mark.ids.items() if kind not in ("moodle", ROW))
    return next(ids, mark.student) if ROW in mark.ids else mark.student


def _share(mark: Mark) -> float:
    return (mark.score or 0) / mark.max_score if mark.max_score else 0


def _stopped(works: Mapping[str, TermWork], order: Sequence[str]) -> Iterator[str]:
    done = [
        n for n in order if n in works and works[n].mark.status is not Status.MISSING
    ]
    missed = order[order.index(done[-1]) + 1 :] if done else order
    if len(missed) >= _MISSED_IN_A_ROW:
        yield (
            f"Has handed in nothing since {done[-1]}."
            if done
            else "Has handed in nothing."
        )


def _repeated(works: Mapping[str, TermWork], order: Sequence[str]) -> Iterator[str]:
    where = defaultdict(list)
    for name in (name for name in order if name in works):
        for mistake in dict.fromkeys(works[name].mistakes):
            where[mistake].append(name)
    for mistake, names in where.items():
        if len(names) > 1:
            yield f"The same mistake in {listed(names)}: {mistake.rstrip('.')}."


def term_csv(term: Term) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    last = ("total", "status", "dropped", "free_days_left", "notes")
    writer.writerow(map(safe_cell, ["student", "name", *term.maximums, *last]))
    for row in term.rows:
        values = [
            *(row.student, row.name, *map(row.cell, term.maximums), row.total),
            Status.REVIEW if row.is_provisional else Status.GRADED,
            *(", ".join(row.dropped), row.free_days_left, " ".join(row.notes)),
        ]
        writer.writerow(map(safe_cell, values))
    return out.getvalue().encode("utf-8")
