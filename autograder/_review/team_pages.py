"""The markers, their links, and who marks whom."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from flask import Blueprint, request
from werkzeug import Response

from autograder._errors import UserError
from autograder._gradebook.journal import Topic
from autograder._pipeline.journal_file import marker_name
from autograder._review.session import Record
from autograder._review.visit import this_visit, typed
from autograder._text import plural

pages = Blueprint("team", __name__)


@pages.get("/team")
def team() -> str:
    visit = this_visit()
    records = _to_share(visit.session.records)
    return visit.page(
        "team.html",
        shares=Counter(record.marker for record in records),
        left=Counter(record.marker for record in records if "to do" in record.states),
        sections=sorted({record.entry.section for record in records} - {""}),
        assignments=sorted({record.entry.assignment for record in records} - {""}),
    )


@pages.post("/team/link")
def give_link() -> Response:
    visit, name = this_visit(), marker_name(typed("name"))
    visit.needs_lead()
    if not typed("replace") and name in (marker.name for marker in visit.markers):
        raise UserError(f"There is already a marker called {name}.")
    visit.session.file.give_link(name)
    if name == visit.marker.name:
        return visit.done(f"/join/{visit.session.file.markers()[0].secret}")
    return visit.done("/team", f"{name} has a new link. Send it to them alone.")


@pages.post("/team/split")
def split() -> Response:
    visit = this_visit()
    visit.needs_lead()
    session, ticked = visit.session, request.form.getlist("marker")
    if not (names := [each.name for each in visit.markers if each.name in ticked]):
        raise UserError("Tick at least one marker.")
    records = [
        record
        for record in _to_share(session.records)
        if typed("assignment") in ("", record.entry.assignment)
        and typed("section") in ("", record.entry.section)
        and not (typed("keep") and record.marker)
    ]
    shares = _shares(records, names, by_section=typed("how") == "section")
    edits = (
        session.edit(record, Topic.MARKER, name) for record, name in shares.items()
    )
    session.save(edits, visit.marker.name, "Splitting the class.")
    return visit.done("/team", f"Shared out {plural(len(records), 'submission')}.")


def _to_share(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if not record.entry.missing]


def _shares(
    records: list[Record], names: Sequence[str], by_section: bool
) -> dict[Record, str]:
    """Each lot, the largest first, goes to whoever has the least so far."""
    lots = defaultdict(list)
    for record in sorted(
        records, key=lambda record: ("done" in record.states, record.id)
    ):
        lots[by_section and record.entry.section or record].append(record)
    shares: dict[Record, str] = {}
    load = dict.fromkeys(names, 0)
    for lot in sorted(lots.values(), key=len, reverse=True):
        name = min(names, key=load.__getitem__)
        load[name] += len(lot)
        shares |= dict.fromkeys(lot, name)
    return shares
