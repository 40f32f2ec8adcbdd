"""What concerns the whole class: the rubric and the history."""

from collections import Counter
from itertools import groupby, islice

from flask import Blueprint, request
from werkzeug import Response

from autograder._gradebook.hand_marks import item_keys, item_label
from autograder._gradebook.journal import Edit, Topic, class_key
from autograder._review.actions import cell, new_key
from autograder._review.edit_text import in_words
from autograder._review.queue_pages import mask_for
from autograder._review.session import Conflict
from autograder._review.visit import last_seen, reason, this_visit, typed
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
def change_item() -> Response:
    visit, assignment, part = this_visit(), typed("assignment"), typed("part")
    session = visit.session
    if part not in session.policy.rubric(assignment):
        raise Conflict("The rubric no longer has that part.")
    about, key = class_key(assignment), f"{part}/{typed('item') or new_key()}"
    old = session.journal.slots([about]).get((Topic.RUBRIC, key))
    if old and old.id > last_seen():
        raise Conflict(f"{old.who} got there first: {in_words(old, session)}.")
    value = {
        "points": cell("adjustment", "points"),
        "comment": typed("comment", "Write what the student is told."),
    }
    items = item_keys(session.policy.rubric(assignment))
    if not typed("item") and any(
        other.startswith(f"{part}/") and item.comment == value["comment"]
        for other, item in items.items()
    ):
        raise Conflict("That part has an item with those words already.")
    was = item_label(items[key]) if key in items else ""
    edit = Edit(
        about, Topic.RUBRIC, key, value, replaces=old.id if old else 0, label=was
    )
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
def undo() -> Response:
    visit, batch = this_visit(), request.form.get("batch", 0, int)
    edits = [
        edit for edit in visit.session.journal.edits.values() if edit.batch == batch
    ]
    left = len(edits) - visit.session.undo(edits, visit.marker.name)
    notice = "Undone."
    if left:
        notice = (
            f"Undone, except for {plural(left, 'edit')} that had been changed since."
        )
    return visit.done("/history", notice)
