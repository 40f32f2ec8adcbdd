"""The class by mistake, and one action for everyone who made the same one."""

from collections.abc import Iterator
from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from autograder._errors import UserError
from autograder._feedback.class_report import MistakeGroup, by_mistake
from autograder._feedback.report_row import OwnMistake
from autograder._gradebook.journal import Edit, Topic
from autograder._pipeline.fingerprints import digest
from autograder._review.actions import cell, edits_for
from autograder._review.edit_text import in_words
from autograder._review.queue_pages import mask_for
from autograder._review.session import Conflict, Record, Session
from autograder._review.visit import last_seen, not_found, reason, this_visit, typed
from autograder._text import listed, plural

pages = Blueprint("mistakes", __name__)


def _groups(session: Session) -> dict[str, tuple[str, MistakeGroup]]:
    rows = list(enumerate(session.ledger.results))
    return {
        digest(name, group.mistake)[:12]: (name, group)
        for name in sorted({result.entry.assignment for _, result in rows})
        for group in by_mistake(
            (at, r.row) for at, r in rows if r.entry.assignment == name
        )
    }


@pages.get("/mistakes")
def mistakes() -> str:
    visit = this_visit()
    return visit.page("mistakes.html", groups=_groups(visit.session))


@pages.get("/mistakes/<id>")
def mistake(id: str) -> str:
    visit = this_visit()
    assignment, group = _groups(visit.session).get(id) or not_found()
    rubric = visit.session.policy.rubric(assignment)

    def done_for(record: Record) -> list[str]:
        edits = _standing(visit.session, record, group, id)
        mask = mask_for(record, visit)
        return [f"{mask(in_words(e, visit.session))} ({e.who})" for e in edits]

    return visit.page("mistake.html", group=group, rubric=rubric, done_for=done_for)


def _key(id: str) -> str:
    """Return the key of this page's edits, so that a second marker's replace the first's."""
    return f"mistake {id}"


def _own_mistake(session: Session, record: Record, group: MistakeGroup) -> OwnMistake:
    mistakes = session.ledger.results[record.at].row.mistakes
    return next(each for each in mistakes if each.shared == group.mistake)


def _standing(
    session: Session, record: Record, group: MistakeGroup, id: str
) -> list[Edit]:
    """Return what stands for the student that this page can do."""
    checks = _own_mistake(session, record, group).checks
    return [
        edit
        for edit in session.journal.standing(record.keys)
        if not edit.is_outdated(record.entry)
        and (
            edit.key.startswith(_key(id))
            or edit.topic is Topic.ITEM
            or (edit.topic is Topic.CHECK and edit.key in checks)
        )
    ]


@pages.post("/mistakes/<id>")
def act(id: str) -> Response:
    visit, action = this_visit(), typed("action")
    session = visit.session
    _, group = _groups(session).get(id) or not_found()
    members = {
        session.records[at] for _, positions in group.symptoms for at in positions
    }
    ticked = dict(each.partition(" ")[::2] for each in request.form.getlist("student"))
    if not (records := [visit.record(each) for each in ticked]):
        raise UserError("Tick at least one student.")
    if any(s not in members or s.entry.work != ticked[s.id] for s in records):
        raise Conflict("Some of this work has changed. Check the list as it is now.")
    why = reason() if action in ("adjustment", "checks") else typed("why")
    edits = {
        record: list(_edits(action, session, record, group, id)) for record in records
    }
    # The rest of a student may be marked meanwhile, but not the very same thing.
    if clashes := [
        visit.name(record)
        for record, own in edits.items()
        if any(edit.replaces > last_seen() for edit in own)
    ]:
        raise Conflict(
            f"Somebody has just changed the same thing for {listed(clashes[:10])}. "
            "Load the page again to see what was done."
        )
    session.save(
        (edit for own in edits.values() for edit in own), visit.marker.name, why
    )
    notice = f"Saved for {plural(len(records), 'student')}. History can undo it."
    return visit.done(f"/mistakes/{id}", notice)


def _edits(
    action: str, session: Session, record: Record, group: MistakeGroup, id: str
) -> Iterator[Edit]:
    own = _own_mistake(session, record, group)
    if action == "item":
        yield from edits_for(action, session, record)[0]
    elif action == "comment":
        file, line = (own.place.file, own.place.line) if own.place else ("", 0)
        value: dict[str, Any] = {"file": file, "line": line}
        value["text"] = typed("text", "Write the comment.")
        key = f"{_key(id)} {digest(value['text'])[:12]}"
        yield session.edit(record, Topic.LINE, value, key)
    elif action == "adjustment":
        yield session.edit(record, Topic.ADJUSTMENT, cell("adjustment"), _key(id))
    elif action == "checks":
        for each in record.entry.scores:
            if each.check in own.checks and each.score < each.points:
                yield session.edit(record, Topic.CHECK, each.points, each.check)
    else:
        raise UserError("Choose what to do.")
