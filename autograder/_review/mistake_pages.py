"""The class by mistake, and one action for everyone who made the same one."""

from collections.abc import Iterator
from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from autograder._errors import UserError
from autograder._feedback.class_report import MistakeGroup, by_mistake
from autograder._gradebook.journal import Edit, Topic
from autograder._pipeline.fingerprints import digest
from autograder._review.actions import cell, edits_for, new_key
from autograder._review.desk import Conflict, Desk, Seat
from autograder._review.visit import last_seen, not_found, reason, this_visit, typed
from autograder._text import listed, plural

pages = Blueprint("mistakes", __name__)


def _groups(desk: Desk) -> dict[str, tuple[str, MistakeGroup]]:
    rows = list(enumerate(desk.ledger.results))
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
    return visit.page("mistakes.html", groups=_groups(visit.desk))


@pages.get("/mistakes/<id>")
def mistake(id: str) -> str:
    visit = this_visit()
    assignment, group = _groups(visit.desk).get(id) or not_found()
    rubric = visit.desk.policy.rubric(assignment)
    return visit.page("mistake.html", group=group, rubric=rubric)


@pages.post("/mistakes/<id>")
def act(id: str) -> Response:
    visit, action = this_visit(), typed("action")
    desk = visit.desk
    _, group = _groups(desk).get(id) or not_found()
    members = {desk.seats[at] for _, positions in group.symptoms for at in positions}
    ticked = dict(each.partition(" ")[::2] for each in request.form.getlist("student"))
    if not (seats := [visit.seat(each) for each in ticked]):
        raise UserError("Tick at least one student.")
    if any(s not in members or s.entry.work != ticked[s.id] for s in seats):
        raise Conflict("Some of this work has changed. Check the list as it is now.")
    why = reason() if action in ("adjustment", "checks") else typed("why")
    edits = {seat: list(_edits(action, desk, seat, group)) for seat in seats}
    # The rest of a student may be marked meanwhile, but not the very same thing.
    if clashes := [
        visit.name(seat)
        for seat, own in edits.items()
        if any(edit.replaces > last_seen() for edit in own)
    ]:
        raise Conflict(
            f"Somebody has just changed the same thing for {listed(clashes[:10])}. "
            "Look at them, or untick them, and do it again."
        )
    desk.save((edit for own in edits.values() for edit in own), visit.marker.name, why)
    notice = f"Saved for {plural(len(seats), 'student')}. History can undo it."
    return visit.done(f"/mistakes/{id}", notice)


def _edits(action: str, desk: Desk, seat: Seat, group: MistakeGroup) -> Iterator[Edit]:
    mistakes = desk.ledger.results[seat.at].row.mistakes
    own = next(each for each in mistakes if each.shared == group.mistake)
    if action == "item":
        yield from edits_for(action, desk, seat)[0]
    elif action == "comment":
        file, line = (own.place.file, own.place.line) if own.place else ("", 0)
        value: dict[str, Any] = {"file": file, "line": line}
        value["text"] = typed("text", "Write the comment.")
        yield desk.edit(seat, Topic.LINE, value, new_key())
    elif action == "adjustment":
        yield desk.edit(seat, Topic.ADJUSTMENT, cell("adjustment"), new_key())
    elif action == "checks":
        for each in seat.entry.scores:
            if each.check in own.checks and each.score < each.points:
                yield desk.edit(seat, Topic.CHECK, each.points, each.check)
    else:
        raise UserError("Choose what to do.")
