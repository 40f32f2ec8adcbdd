"""The class by difference in output, and one decision for everyone who has it."""

from typing import Any

from flask import Blueprint
from werkzeug import Response

from autograder._errors import UserError
from autograder._gradebook.differences import Cost, DifferenceGroup, difference_groups
from autograder._gradebook.journal import Edit, Topic, class_key
from autograder._records import Finding
from autograder._review.actions import cell
from autograder._review.edit_text import in_words
from autograder._review.masking import Mask
from autograder._review.queue_pages import mask_for
from autograder._review.session import Conflict, Session
from autograder._review.visit import Visit, last_seen, not_found, this_visit, typed
from autograder._text import plural

pages = Blueprint("differences", __name__)
_MOST_TRIED = 20  # students, whose results are read to find an example


def _groups(session: Session, assignment: str) -> list[DifferenceGroup]:
    return difference_groups(session.policy.entries, assignment, session.journal)


def _group(session: Session, assignment: str, id: str) -> DifferenceGroup:
    return (
        next((g for g in _groups(session, assignment) if g.id == id), None)
        or not_found()
    )


def _mask(visit: Visit, group: DifferenceGroup) -> Mask:
    """A program may print its author's name. Then no other student is in its group."""
    return mask_for(visit.session.records[group.positions[0]], visit)


@pages.get("/output")
def differences() -> str:
    visit = this_visit()
    names = visit.session.policy.order
    return visit.page(
        "differences.html",
        assignments={n: groups for n in names if (groups := _groups(visit.session, n))},
        mask=lambda group: _mask(visit, group),
    )


@pages.get("/output/<assignment>/<id>")
def difference(assignment: str, id: str) -> str:
    visit = this_visit()
    group = _group(visit.session, assignment, id)
    mask = _mask(visit, group)
    return visit.page(
        "difference.html",
        assignment=assignment,
        group=group,
        words=mask(group.words),
        example=mask(_example(visit.session, group)),
    )


def _example(session: Session, group: DifferenceGroup) -> Finding | None:
    """Return a finding that shows this difference, and not a more serious one."""
    for at in group.positions[:_MOST_TRIED]:
        stored = session.stored(session.records[at])
        for outcome in stored.result.outcomes if stored else ():
            found = outcome.second_try or outcome.finding
            if found and found.diff and found.differences[:1] == (group.difference,):
                return found
    return None


@pages.post("/output/<assignment>/<id>")
def decide(assignment: str, id: str) -> Response:
    visit, about = this_visit(), class_key(assignment)
    session = visit.session
    group = _group(session, assignment, id)
    old = session.journal.slots([about]).get((Topic.DIFFERENCE, id))
    if old and old.id > last_seen():
        did = _mask(visit, group)(in_words(old, session))
        raise Conflict(f"{old.who} got there first: {did}.")
    value: Any = None
    if typed("action") != "reopen":
        value = {"cost": _cost(), "words": group.words}
    edit = Edit(about, Topic.DIFFERENCE, id, value, replaces=old.id if old else 0)
    session.save([edit], visit.marker.name, typed("why"))
    students = plural(len(group.positions), "student")
    return visit.done("/output", f"Saved for {students}. History can undo it.")


def _cost() -> Cost:
    match typed("action"):
        case "accept":
            return 0
        case "wrong":
            return None
        case "cost":
            return abs(float(cell("adjustment", "cost")))  # -2 can only mean the same
    raise UserError("Choose what to do.")
