"""From raw marks to final ones."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from autograder._course.assignment import Assignment
from autograder._gradebook.adjustments import Adjustment, Adjustments
from autograder._gradebook.decisions import Decision, decide
from autograder._gradebook.gradebook import Gradebook
from autograder._gradebook.history import DecisionHistory
from autograder._gradebook.lateness import UnknownLateness, late_penalty
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.roster import Roster
from autograder._gradebook.settings import Settings
from autograder._records import Mark, Status
from autograder._text import number, plural, printable


class Settled(NamedTuple):
    marks: list[Mark]  # for each entry, in order, then for each missing student
    warnings: list[str]
    history: DecisionHistory


def settle(
    entries: Iterable[RawMark],
    assignments: Iterable[Assignment],
    settings: Settings,
    adjustments: Adjustments,
    gradebook: Gradebook | None,
    history: DecisionHistory | None = None,
) -> Settled:
    history = history or DecisionHistory()
    entries, assignments = list(entries), list(assignments)
    # Staff's rows are matched twice: first for what they say of whose work is what,
    # then again once the roster has added its ids and its missing students.
    first, _ = decide(adjustments.rows, entries, assignments)
    entries = [
        _adopted(*pair, assignments) for pair in zip(entries, first, strict=True)
    ]
    seen = {entry.assignment for entry in entries}
    graded = [each for each in assignments if each.name in seen] or assignments
    warnings = [*adjustments.warnings]
    if gradebook:
        links = [decision.row.roster_id for decision in first]
        entries, doubts = Roster(gradebook).enrol(entries, links, graded)
        warnings += doubts
    decisions, unused = decide(adjustments.rows, entries, assignments)
    marks = [
        _mark(entry, _still_holding(entry, decision, history), settings)
        for entry, decision in zip(entries, decisions, strict=True)
    ]
    warnings += [*unused, *_deadline_warnings(marks, graded, settings)]
    history = history.after(entries, [decision.row for decision in decisions])
    return Settled(marks, [printable(warning) for warning in warnings], history)


def _still_holding(
    entry: RawMark, decision: Decision, history: DecisionHistory
) -> Decision:
    """A mark or an adjustment that was given for other work becomes a doubt."""
    row = decision.row
    if not history.is_outdated(entry, row):
        return decision
    given = "adjustment" if row.mark is None else "mark"
    doubt = (
        f"The work changed after staff gave the {given} {number(getattr(row, given))}. "
        f"Keep it with: grade confirm {shlex.quote(entry.student)} "
        "(or change it in adjustments.csv)."
    )
    without = replace(row, mark=None, adjustment=None)
    return Decision(without, [*decision.doubts, doubt])


def _better_attempt(
    entry: RawMark, staff: Adjustment, settings: Settings, penalty: float
) -> list[str]:
    """A doubt, if an earlier attempt could earn more by being less late."""
    if not penalty or staff.submitted:
        return []
    for time in entry.earlier:
        less, _ = late_penalty(
            replace(entry, submitted=time), staff.extension, settings
        )
        if less < penalty and entry.max_score - less > (entry.raw or 0) - penalty:
            return [
                f"The attempt of {time.replace('T', ' ')} would lose less for lateness, "
                "and may earn more. See --attempt. Then give a mark in adjustments.csv, "
                "or fill in submitted to keep this attempt."
            ]
    return []


def _adopted(
    entry: RawMark, decision: Decision, assignments: list[Assignment]
) -> RawMark:
    """Unrecognised work joins the assignment that staff marked it for."""
    if entry.assignment or decision.row.mark is None:
        return entry
    for each in assignments:
        if each.name == decision.row.assignment or len(assignments) == 1:
            return replace(entry, assignment=each.name, max_score=each.points)
    return entry


def _mark(entry: RawMark, decision: Decision, settings: Settings) -> Mark:
    staff, doubts, review = decision.row, [*decision.doubts], [*entry.review]
    if staff.submitted:
        entry = replace(entry, submitted=staff.submitted.isoformat())
    penalty, lateness = 0.0, ""
    try:
        if not entry.missing:
            penalty, lateness = late_penalty(entry, staff.extension, settings)
            review += _better_attempt(entry, staff, settings, penalty)
    except UnknownLateness as unknown:
        review.append(str(unknown))
    if entry.raw is None and not entry.missing and not review:
        review.append(entry.trouble or "Nothing could be marked.")

    adjustment = staff.adjustment or 0
    score = None if entry.raw is None else entry.raw - penalty + adjustment
    if staff.mark is not None:
        if not entry.assignment:
            doubts.append(f"Name {entry.student} and the assignment beside the mark.")
        elif staff.mark > entry.max_score:
            doubts.append(f"The manual mark is over {number(entry.max_score)}.")
        else:
            score, review = staff.mark, []
            adjustment = score - (entry.raw or 0) + penalty

    status = Status.MISSING if score is None else Status.GRADED
    return Mark(
        student=entry.student,
        assignment=entry.assignment,
        status=Status.REVIEW if review or doubts else status,
        max_score=entry.max_score,
        raw=entry.raw,
        penalty=penalty,
        adjustment=round(adjustment, 2),
        score=None if score is None else round(min(max(score, 0), entry.max_score), 2),
        name=entry.name,
        ids=entry.ids,
        submitted=entry.submitted,
        lateness=lateness,
        comment=staff.comment,
        reason=" ".join(review + doubts) or entry.trouble,
    )


def _deadline_warnings(
    marks: list[Mark], assignments: list[Assignment], settings: Settings
) -> Iterator[str]:
    for name in (each.name for each in assignments if settings.percent_per_day):
        own = [m for m in marks if m.assignment == name and m.status is Status.GRADED]
        if not settings.deadline(name):
            yield f"[deadline] does not list {name}, so nobody was late for it."
        elif untimed := sum(m.raw is not None and not m.submitted for m in own):
            yield f"Taken as on time, having no time: {plural(untimed, 'submission')}."
        elif len(own) > 1 and all(mark.penalty for mark in own):
            yield f"Everyone was late for {name}. Check the deadline."
