"""From a form about one student to the edits that it asks for."""

import secrets
from collections.abc import Callable
from typing import Any

from flask import request

from autograder._errors import UserError
from autograder._gradebook import work_key
from autograder._gradebook.adjustments import parse_cell
from autograder._gradebook.gradebook import ROW, Enrolment
from autograder._gradebook.hand_marks import item_keys
from autograder._gradebook.journal import Edit, Topic
from autograder._gradebook.lateness import UnknownLateness, extended
from autograder._review.desk import Conflict, Desk, Seat
from autograder._review.visit import reason, this_visit, typed
from autograder._text import clip, number

_GONE = "That choice is no longer there."


def edits_for(action: str, desk: Desk, seat: Seat) -> tuple[list[Edit], str]:
    """The edits, and the marker's reason."""
    if action not in _ACTIONS:
        raise UserError(_GONE)
    if not seat.entry.assignment and action not in ("assignment", "marker"):
        raise UserError("First say which assignment this is.")
    why = reason() if action in _NEED_A_REASON else typed("why")
    return _ACTIONS[action](desk, seat), why


def cell(column: str, name: str = "value") -> Any:
    """A field, read as adjustments.csv would read it."""
    text = typed(name, "Fill in the value.")
    try:
        return parse_cell(column, text)
    except ValueError as error:
        raise UserError(f'"{clip(text, 40)}" {error}') from None


def new_key() -> str:
    return secrets.token_hex(6)


def free_rows(desk: Desk, seat: Seat) -> list[Enrolment]:
    """The gradebook's students whom no other work has."""
    entry = seat.entry
    book = desk.policy.gradebook(entry.assignment)
    taken = {
        other.ids.get(ROW)
        for other in desk.policy.entries
        if other.assignment == entry.assignment
        and (other.group or not other.missing)
        and entry.student not in (other.student, other.group)
    }
    return (
        [s for row, s in book.students.items() if str(row) not in taken] if book else []
    )


def _item(desk: Desk, seat: Seat) -> list[Edit]:
    key = typed("key")
    if seat.entry.raw is None or key not in item_keys(
        desk.policy.rubric(seat.entry.assignment)
    ):
        raise Conflict(_GONE)
    return [desk.edit(seat, Topic.ITEM, typed("on") == "yes" or None, key)]


def _line(desk: Desk, seat: Seat) -> list[Edit]:
    stored = None if seat.entry.missing else desk.stored(seat)
    files = dict(enumerate(stored.result.submission.files.items())) if stored else {}
    file, source = files.get(request.form.get("file", -1, int), ("", ""))
    line = request.form.get("line", 0, int) if file else 0
    if not 0 <= line <= source.count("\n") + 1:
        raise UserError(f"That file has no line {line}.")
    value = {"file": file, "line": line, "text": typed("text", "Write the comment.")}
    return [desk.edit(seat, Topic.LINE, value, new_key())]


def _check(desk: Desk, seat: Seat) -> list[Edit]:
    check = next((s for s in seat.entry.scores if s.check == typed("key")), None)
    if not check:
        raise Conflict(_GONE)
    # The page shows points to two decimals, so its full marks may be a little over.
    if (score := cell("mark")) > round(check.points, 2):
        raise UserError(f"That check is out of {number(check.points)}.")
    return [desk.edit(seat, Topic.CHECK, min(score, check.points), check.check)]


def _adjustment(desk: Desk, seat: Seat) -> list[Edit]:
    if seat.mark.score is None:
        raise UserError("There is no mark to adjust. Set the final mark instead.")
    return [desk.edit(seat, Topic.ADJUSTMENT, cell("adjustment"), new_key())]


def _mark(desk: Desk, seat: Seat) -> list[Edit]:
    if (mark := cell("mark")) > seat.mark.max_score:
        raise UserError(f"The mark is out of {number(seat.mark.max_score)}.")
    return [desk.edit(seat, Topic.MARK, mark)]


def _extension(desk: Desk, seat: Seat) -> list[Edit]:
    extension = cell("extension")
    if deadline := desk.policy.settings.deadline(seat.entry.assignment):
        try:
            extended(deadline, extension)
        except UnknownLateness as problem:
            raise UserError(str(problem)) from None
    return [desk.edit(seat, Topic.EXTENSION, typed("value"))]


def _submitted(desk: Desk, seat: Seat) -> list[Edit]:
    return [desk.edit(seat, Topic.SUBMITTED, cell("submitted").isoformat(" "))]


def _attempt(desk: Desk, seat: Seat) -> list[Edit]:
    attempts = [] if seat.entry.missing else desk.ledger.attempts[seat.at]
    for attempt in attempts:
        if attempt.entry.work == typed("value"):
            return [desk.edit(seat, Topic.ATTEMPT, attempt.source)]
    raise Conflict(_GONE)


def _match(desk: Desk, seat: Seat) -> list[Edit]:
    free = {student.key for student in free_rows(desk, seat)}
    if not (chosen := request.form.getlist("value")):
        raise UserError("Choose a student, or several for a group.")
    if seat.entry.missing or not free.issuperset(chosen):
        raise Conflict("Another submission has been matched to that student.")
    return [desk.edit(seat, Topic.MATCH, chosen)]


def _assignment(desk: Desk, seat: Seat) -> list[Edit]:
    name = typed("value")
    if seat.entry.assignment or name not in [each.name for each in desk.ledger.chosen]:
        raise Conflict(_GONE)
    others = desk.by_key.get(work_key(name, seat.entry.student), ())
    if any(not other.entry.missing for other in others):
        raise UserError(f"This student already has other work for {name}.")
    return [desk.edit(seat, Topic.ASSIGNMENT, name)]


def _marker(desk: Desk, seat: Seat) -> list[Edit]:
    if typed("value") not in ("", *(marker.name for marker in this_visit().markers)):
        raise Conflict(_GONE)
    return [desk.edit(seat, Topic.MARKER, typed("value") or None)]


def _remove(desk: Desk, seat: Seat) -> list[Edit]:
    for edit in desk.journal.standing(seat.keys):
        if str(edit.id) == typed("edit"):
            return [desk.edit(seat, edit.topic, None, edit.key)]
    raise Conflict(_GONE)


def lapsed(desk: Desk, seat: Seat) -> list[Edit]:
    return [e for e in desk.journal.standing(seat.keys) if e.is_outdated(seat.entry)]


def _keep(desk: Desk, seat: Seat) -> list[Edit]:
    edits = [desk.edit(seat, e.topic, e.value, e.key) for e in lapsed(desk, seat)]
    if desk.policy.verdict(seat.at).csv_has_lapsed:
        edits.append(desk.edit(seat, Topic.KEEP, True))
    return edits


_ACTIONS: dict[str, Callable[[Desk, Seat], list[Edit]]] = {
    "item": _item,
    "line": _line,
    "comment": lambda desk, seat: [
        desk.edit(seat, Topic.COMMENT, typed("text") or None)
    ],
    "check": _check,
    "adjustment": _adjustment,
    "mark": _mark,
    "accept": lambda desk, seat: [desk.edit(seat, Topic.ACCEPT, True)],
    "extension": _extension,
    "submitted": _submitted,
    "attempt": _attempt,
    "match": _match,
    "assignment": _assignment,
    "marker": _marker,
    "remove": _remove,
    "keep": _keep,
    "drop": lambda desk, seat: [
        desk.edit(seat, edit.topic, None, edit.key) for edit in lapsed(desk, seat)
    ],
}
_NEED_A_REASON = {"check", "adjustment", "mark", "accept", "extension", "submitted"}
