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
from autograder._review.session import Conflict, Record, Session
from autograder._review.visit import reason, this_visit, typed
from autograder._text import clip, number

_GONE = "That choice is no longer there."


def edits_for(action: str, session: Session, record: Record) -> tuple[list[Edit], str]:
    """The edits, and the marker's reason."""
    if action not in _ACTIONS:
        raise UserError(_GONE)
    if not record.entry.assignment and action not in ("assignment", "marker"):
        raise UserError("First say which assignment this is.")
    why = reason() if action in _NEED_A_REASON else typed("why")
    return _ACTIONS[action](session, record), why


def cell(column: str, name: str = "value") -> Any:
    """A field, read as adjustments.csv would read it."""
    text = typed(name, "Fill in the value.")
    try:
        return parse_cell(column, text)
    except ValueError as error:
        raise UserError(f'"{clip(text, 40)}" {error}') from None


def new_key() -> str:
    return secrets.token_hex(6)


def free_rows(session: Session, record: Record) -> list[Enrolment]:
    """The gradebook's students whom no other work has."""
    entry = record.entry
    book = session.policy.gradebook(entry.assignment)
    taken = {
        other.ids.get(ROW)
        for other in session.policy.entries
        if other.assignment == entry.assignment
        and (other.group or not other.missing)
        and entry.student not in (other.student, other.group)
    }
    return (
        [s for row, s in book.students.items() if str(row) not in taken] if book else []
    )


def _item(session: Session, record: Record) -> list[Edit]:
    key = typed("key")
    if record.entry.raw is None or key not in item_keys(
        session.policy.rubric(record.entry.assignment)
    ):
        raise Conflict(_GONE)
    return [session.edit(record, Topic.ITEM, typed("on") == "yes" or None, key)]


def _line(session: Session, record: Record) -> list[Edit]:
    stored = None if record.entry.missing else session.stored(record)
    files = dict(enumerate(stored.result.submission.files.items())) if stored else {}
    file, source = files.get(request.form.get("file", -1, int), ("", ""))
    line = request.form.get("line", 0, int) if file else 0
    if not 0 <= line <= source.rstrip("\n").count("\n") + 1:
        raise UserError(f"That file has no line {line}.")
    value = {"file": file, "line": line, "text": typed("text", "Write the comment.")}
    return [session.edit(record, Topic.LINE, value, _key_for(session, record, value))]


def _comment(session: Session, record: Record) -> list[Edit]:
    """A comment is added beside the others. Only its own marker can reword one."""
    text = typed("text", "Write the comment.")
    for edit in session.journal.standing(record.keys):
        is_own = edit.topic is Topic.COMMENT and edit.who == this_visit().marker.name
        if is_own and str(edit.id) == typed("edit"):
            return [session.edit(record, Topic.COMMENT, text, edit.key)]
    return [session.edit(record, Topic.COMMENT, text, _key_for(session, record, text))]


def _key_for(session: Session, record: Record, comment: object) -> str:
    """Return a new key, unless the very same comment stands, as when it is sent twice."""
    same = (
        edit.key
        for edit in session.journal.standing(record.keys)
        if edit.topic in (Topic.LINE, Topic.COMMENT) and edit.value == comment
    )
    return next(same, new_key())


def _check(session: Session, record: Record) -> list[Edit]:
    check = next((s for s in record.entry.scores if s.check == typed("key")), None)
    if not check:
        raise Conflict(_GONE)
    # The page shows points to two decimals, so its full marks may be a little over.
    if (score := cell("mark")) > round(check.points, 2):
        raise UserError(f"That check is out of {number(check.points)}.")
    return [session.edit(record, Topic.CHECK, min(score, check.points), check.check)]


def _adjustment(session: Session, record: Record) -> list[Edit]:
    if record.mark.score is None:
        raise UserError("There is no mark to adjust. Set the final mark instead.")
    return [session.edit(record, Topic.ADJUSTMENT, cell("adjustment"), new_key())]


def _mark(session: Session, record: Record) -> list[Edit]:
    most, extra = record.mark.max_score, record.mark.extra
    if (mark := cell("mark")) > most + extra:
        more = f", with up to {number(extra)} extra" if extra else ""
        raise UserError(f"The mark is out of {number(most)}{more}.")
    return [session.edit(record, Topic.MARK, mark)]


def _extension(session: Session, record: Record) -> list[Edit]:
    extension = cell("extension")
    if deadline := session.policy.settings.deadline(record.entry.assignment):
        try:
            extended(deadline, extension)
        except UnknownLateness as problem:
            raise UserError(str(problem)) from None
    return [session.edit(record, Topic.EXTENSION, typed("value"))]


def _submitted(session: Session, record: Record) -> list[Edit]:
    return [session.edit(record, Topic.SUBMITTED, cell("submitted").isoformat(" "))]


def _attempt(session: Session, record: Record) -> list[Edit]:
    attempts = [] if record.entry.missing else session.ledger.attempts[record.at]
    for attempt in attempts:
        if attempt.entry.work == typed("value"):
            return [session.edit(record, Topic.ATTEMPT, attempt.source)]
    raise Conflict(_GONE)


def _match(session: Session, record: Record) -> list[Edit]:
    free = {student.key for student in free_rows(session, record)}
    if not (chosen := request.form.getlist("value")):
        raise UserError("Choose a student, or several for a group.")
    if record.entry.missing or not free.issuperset(chosen):
        raise Conflict("Another submission has been matched to that student.")
    return [session.edit(record, Topic.MATCH, chosen)]


def _assignment(session: Session, record: Record) -> list[Edit]:
    name = typed("value")
    if record.entry.assignment or name not in [
        each.name for each in session.ledger.course
    ]:
        raise Conflict(_GONE)
    others = session.by_key.get(work_key(name, record.entry.student), ())
    if any(not other.entry.missing for other in others):
        raise UserError(f"This student already has other work for {name}.")
    return [session.edit(record, Topic.ASSIGNMENT, name)]


def _marker(session: Session, record: Record) -> list[Edit]:
    if typed("value") not in ("", *(marker.name for marker in this_visit().markers)):
        raise Conflict(_GONE)
    return [session.edit(record, Topic.MARKER, typed("value") or None)]


def _remove(session: Session, record: Record) -> list[Edit]:
    for edit in session.journal.standing(record.keys):
        if str(edit.id) == typed("edit"):
            return [session.edit(record, edit.topic, None, edit.key)]
    raise Conflict(_GONE)


def lapsed(session: Session, record: Record) -> list[Edit]:
    return [
        e for e in session.journal.standing(record.keys) if e.is_outdated(record.entry)
    ]


def _keep(session: Session, record: Record) -> list[Edit]:
    return [
        session.edit(record, e.topic, e.value, e.key) for e in lapsed(session, record)
    ]


_ACTIONS: dict[str, Callable[[Session, Record], list[Edit]]] = {
    "item": _item,
    "line": _line,
    "comment": _comment,
    "check": _check,
    "adjustment": _adjustment,
    "mark": _mark,
    "accept": lambda session, record: [session.edit(record, Topic.ACCEPT, True)],
    "extension": _extension,
    "submitted": _submitted,
    "attempt": _attempt,
    "match": _match,
    "assignment": _assignment,
    "marker": _marker,
    "remove": _remove,
    "keep": _keep,
    "drop": lambda session, record: [
        session.edit(record, edit.topic, None, edit.key)
        for edit in lapsed(session, record)
    ],
}
_NEED_A_REASON = {"check", "adjustment", "mark", "accept", "extension", "submitted"}
