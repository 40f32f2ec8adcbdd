"""The markers, their links, and who marks whom."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from flask import Blueprint, request
from werkzeug import Response

from autograder._errors import UserError
from autograder._gradebook.journal import Topic
from autograder._pipeline.journal_file import marker_name
from autograder._review.desk import Seat
from autograder._review.visit import this_visit, typed
from autograder._text import plural

pages = Blueprint("team", __name__)


@pages.get("/team")
def team() -> str:
    visit = this_visit()
    seats = _to_share(visit.desk.seats)
    return visit.page(
        "team.html",
        shares=Counter(seat.marker for seat in seats),
        left=Counter(seat.marker for seat in seats if "to do" in seat.states),
        sections=sorted({seat.entry.section for seat in seats} - {""}),
        assignments=sorted({seat.entry.assignment for seat in seats} - {""}),
    )


@pages.post("/team/link")
def give_link() -> Response:
    visit, name = this_visit(), marker_name(typed("name"))
    visit.needs_lead()
    if not typed("replace") and name in (marker.name for marker in visit.markers):
        raise UserError(f"There is already a marker called {name}.")
    visit.desk.file.give_link(name)
    if name == visit.marker.name:
        return visit.done(f"/join/{visit.desk.file.markers()[0].secret}")
    return visit.done("/team", f"{name} has a new link. Send it to them alone.")


@pages.post("/team/split")
def split() -> Response:
    visit = this_visit()
    visit.needs_lead()
    desk, ticked = visit.desk, request.form.getlist("marker")
    if not (names := [each.name for each in visit.markers if each.name in ticked]):
        raise UserError("Tick at least one marker.")
    seats = [
        seat
        for seat in _to_share(desk.seats)
        if typed("assignment") in ("", seat.entry.assignment)
        and typed("section") in ("", seat.entry.section)
        and not (typed("keep") and seat.marker)
    ]
    shares = _shares(seats, names, by_section=typed("how") == "section")
    edits = (desk.edit(seat, Topic.MARKER, name) for seat, name in shares.items())
    desk.save(edits, visit.marker.name, "Splitting the class.")
    return visit.done("/team", f"Shared out {plural(len(seats), 'submission')}.")


def _to_share(seats: Iterable[Seat]) -> list[Seat]:
    return [seat for seat in seats if not seat.entry.missing]


def _shares(
    seats: list[Seat], names: Sequence[str], by_section: bool
) -> dict[Seat, str]:
    """Each lot, the largest first, goes to whoever has the least so far."""
    lots = defaultdict(list)
    for seat in sorted(seats, key=lambda seat: ("done" in seat.states, seat.id)):
        lots[by_section and seat.entry.section or seat].append(seat)
    shares: dict[Seat, str] = {}
    load = dict.fromkeys(names, 0)
    for lot in sorted(lots.values(), key=len, reverse=True):
        name = min(names, key=load.__getitem__)
        load[name] += len(lot)
        shares |= dict.fromkeys(lot, name)
    return shares
