"""What publishing would change, publishing itself, and the files to upload."""

from collections import Counter

from flask import Blueprint, Response, send_file
from werkzeug import Response as AnyResponse

from autograder._gradebook.moves import move_of
from autograder._pipeline.amend import republish
from autograder._records import Status
from autograder._review.queue_pages import mask_for
from autograder._review.session import Conflict, Session
from autograder._review.visit import Visit, not_found, this_visit, typed
from autograder._text import listed

pages = Blueprint("publishing", __name__)


@pages.get("/publish")
def publishing() -> str:
    visit = this_visit()
    session = visit.session
    unpublished, order = session.unpublished(), session.policy.order
    return visit.page(
        "publish.html",
        assignments=[
            _readiness(visit, name, bool(unpublished[name])) for name in order
        ],
        unpublished=unpublished,
        is_published=_is_published(session, unpublished),
        warnings=session.ledger.warnings(order),
    )


@pages.post("/publish")
def publish() -> AnyResponse:
    """It holds the folder's lock and not the session's, so others can go on marking."""
    visit = this_visit()
    visit.needs_lead()
    published = republish(visit.session.store.folder, typed("assignment") or None)
    notice = f"Published {listed(published.assignments or ['the folder'])}."
    if others := {m.assignment for m in published.moves} - {*published.assignments, ""}:
        notice += f" Free late days changed in {listed(sorted(others))} too."
    return visit.done("/publish", notice)


@pages.get("/upload/<int:number>")
def upload(number: int) -> Response:
    visit = this_visit()
    visit.needs_lead()
    session = visit.session
    stale = Conflict("Something has changed since that was written. Publish again.")
    if not _is_published(session, session.unpublished()):
        raise stale
    name = dict(enumerate(session.plan.uploads)).get(number) or not_found()
    if not (path := session.store.folder / name).is_file():
        raise stale
    return send_file(path, as_attachment=True)


def _is_published(session: Session, unpublished: Counter[str]) -> bool:
    """Return whether the last publication's assignments are still as it left them."""
    has_changed = any(unpublished[name] for name in session.plan.published)
    return not (has_changed or session.has_newer_files())


def _readiness(visit: Visit, name: str, has_changed: bool) -> dict[str, object]:
    policy = visit.session.policy
    ordered = visit.session.shuffled if visit.hide_names else visit.session.alphabetical
    records = [record for record in ordered if record.entry.assignment == name]
    marks = [record.mark for record in records if "unmatched" not in record.states]
    return {
        "name": name,
        "ready": sum(m.status is Status.GRADED and not m.members for m in marks),
        "counts": Counter(state for record in records for state in record.states),
        "moves": [
            (record, mask_for(record, visit)(move))
            for record in (records if has_changed else ())
            if (move := move_of(policy, record.at)) and move.before != move.after
        ],
    }
