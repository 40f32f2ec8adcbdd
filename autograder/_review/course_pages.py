"""What concerns the whole class: the rubric, the history and publishing."""

from collections import Counter
from itertools import groupby, islice

from flask import Blueprint, Response, request, send_file
from werkzeug import Response as AnyResponse

from autograder._gradebook import work_key
from autograder._gradebook.hand_marks import item_keys
from autograder._gradebook.journal import Edit, Topic
from autograder._pipeline.amend import republish
from autograder._records import Status
from autograder._review.actions import cell, new_key
from autograder._review.edit_text import in_words
from autograder._review.queue_pages import mask_for
from autograder._review.session import Conflict, Session
from autograder._review.visit import last_seen, not_found, reason, this_visit, typed
from autograder._text import plural

pages = Blueprint("course", __name__)
_PAGE = 50


@pages.get("/rubric")
def rubric() -> str:
    visit = this_visit()
    session = visit.session
    used = Counter(
        (record.entry.assignment, edit.key)
        for record in session.records
        for edit in session.journal.standing(record.keys)
        if edit.topic is Topic.ITEM
    )
    graded = {record.entry.assignment for record in session.records}
    return visit.page(
        "rubric.html",
        assignments=[each for each in session.ledger.course if each.name in graded],
        used=used,
        item_keys=item_keys,
    )


@pages.post("/rubric")
def change_item() -> AnyResponse:
    visit, assignment, part = this_visit(), typed("assignment"), typed("part")
    session = visit.session
    if part not in session.policy.rubric(assignment):
        raise Conflict("The rubric no longer has that part.")
    about, key = work_key(assignment, ""), f"{part}/{typed('item') or new_key()}"
    old = session.journal.slots([about]).get((Topic.RUBRIC, key))
    if old and old.id > last_seen():
        raise Conflict(f"{old.who} got there first: {in_words(old, session)}.")
    value = {
        "points": cell("adjustment", "points"),
        "comment": typed("comment", "Write what the student is told."),
    }
    edit = Edit(about, Topic.RUBRIC, key, value, replaces=old.id if old else 0)
    session.save([edit], visit.marker.name, reason() if typed("item") else "")
    return visit.done("/rubric", "Saved, for everyone who has that item.")


@pages.get("/history")
def history() -> str:
    visit = this_visit()
    session = visit.session
    before = request.args.get("before", session.journal.last + 1, int)
    older = (e for e in reversed(session.journal.edits.values()) if e.id < before)
    rows = []
    for _, batch in islice(groupby(older, lambda edit: edit.batch), _PAGE):
        edits = list(batch)[::-1]
        records = [
            s for key in {e.about for e in edits} for s in session.by_key.get(key, ())
        ]
        text = in_words(edits[0], session)
        for record in session.by_key.get(edits[0].about, ()):
            text = mask_for(record, visit)(text)
        rows.append((edits, records, text, any(map(session.can_undo, edits))))
    return visit.page("history.html", rows=rows, is_full=len(rows) == _PAGE)


@pages.post("/history")
def undo() -> AnyResponse:
    visit, batch = this_visit(), request.form.get("batch", 0, int)
    edits = [
        edit for edit in visit.session.journal.edits.values() if edit.batch == batch
    ]
    left = len(edits) - visit.session.undo(edits, visit.marker.name)
    but = (
        f", but for {plural(left, 'edit')} that had been changed since" if left else ""
    )
    return visit.done("/history", f"Undone{but}.")


def _unpublished(session: Session) -> int:
    later = range(session.plan.last_edit + 1, session.journal.last + 1)
    edits = (session.journal.edits[id] for id in later)
    return len({edit.batch for edit in edits if edit.topic is not Topic.MARKER})


def _is_published(session: Session) -> bool:
    return not (_unpublished(session) or session.has_newer_files())


@pages.get("/publish")
def publishing() -> str:
    visit = this_visit()
    session = visit.session
    marks = [
        record.mark for record in session.records if "unmatched" not in record.states
    ]
    return visit.page(
        "publish.html",
        ready=sum(m.status is Status.GRADED and not m.members for m in marks),
        counts=Counter(state for record in session.records for state in record.states),
        unpublished=_unpublished(session),
        is_published=_is_published(session),
        warnings=[*session.ledger.warnings, *session.policy.warnings],
    )


@pages.post("/publish")
def publish() -> AnyResponse:
    """It holds the folder's lock and not the session's, so the others can go on marking."""
    visit = this_visit()
    visit.needs_lead()
    republish(visit.session.store.folder)
    return visit.done("/publish", "Published.")


@pages.get("/upload/<int:number>")
def upload(number: int) -> Response:
    visit = this_visit()
    visit.needs_lead()
    session = visit.session
    name = dict(enumerate(session.plan.uploads)).get(number) or not_found()
    if not (_is_published(session) and (session.store.folder / name).is_file()):
        raise Conflict("Something has changed since that was written. Publish again.")
    return send_file(session.store.folder / name, as_attachment=True)
