"""The queue: which students a marker is working through, and in what order."""

from collections import Counter
from dataclasses import asdict, dataclass, fields, replace
from typing import Self
from urllib.parse import urlencode

from flask import Blueprint, request

from autograder._gradebook.people import words
from autograder._review.desk import Seat
from autograder._review.masking import Mask
from autograder._review.visit import Visit, this_visit

pages = Blueprint("queue", __name__)
STATES = ("to do", "held", "unmarked", "unmatched", "missing", "done")
_PAGE = 100


@dataclass(frozen=True)
class Selection:
    """It travels in the address, so that Next and Back stay within it."""

    state: str = ""
    marker: str = ""
    section: str = ""
    assignment: str = ""
    search: str = ""

    @classmethod
    def asked(cls) -> Self:
        return cls(**{f.name: request.args.get(f.name, "") for f in fields(cls)})

    def query(self, **changes: str) -> str:
        chosen = {name: text for name, text in (asdict(self) | changes).items() if text}
        return f"?{urlencode(chosen)}" if chosen else ""

    def seats(self, visit: Visit, also: Seat | None = None) -> list[Seat]:
        wanted = words(self.search)

        def is_found(seat: Seat) -> bool:
            text = visit.name(seat).lower() if visit.hide_names else seat.words
            return all(w in (text.split() if w.isdigit() else text) for w in wanted)

        # The alphabet would give hidden names away.
        ordered = visit.desk.shuffled if visit.hide_names else visit.desk.alphabetical
        return [
            seat
            for seat in ordered
            if seat is also
            or (
                (not self.state or self.state in seat.states)
                and self.marker in ("", seat.marker)
                and self.section in ("", seat.entry.section)
                and self.assignment in ("", seat.entry.assignment)
                and (not wanted or is_found(seat))
            )
        ]

    def neighbours(self, seat: Seat, visit: Visit) -> tuple[list[Seat], list[Seat]]:
        """Those before and after a student, who may just have left the selection."""
        seats = self.seats(visit, also=seat)
        here = seats.index(seat)
        return seats[:here], seats[here + 1 :]


@pages.get("/")
def queue() -> str:
    visit, selection = this_visit(), Selection.asked()
    everyone = replace(selection, state="").seats(visit)
    seats = [s for s in everyone if not selection.state or selection.state in s.states]
    start = max(request.args.get("start", 0, int), 0)
    entries = visit.desk.policy.entries
    return visit.page(
        "queue.html",
        selection=selection,
        states=STATES,
        counts=Counter(state for seat in everyone for state in seat.states),
        everyone=len(everyone),
        total=len(seats),
        rows=[(seat, _remark(seat, visit)) for seat in seats[start : start + _PAGE]],
        start=start,
        step=_PAGE,
        sections=sorted({entry.section for entry in entries} - {""}),
        assignments=sorted({entry.assignment for entry in entries} - {""}),
    )


def _remark(seat: Seat, visit: Visit) -> str:
    if seat.mark.held:
        return mask_for(seat, visit)(seat.mark.reason)
    result = visit.desk.ledger.result(seat.at)
    for own in result.row.mistakes if result else ():
        return own.shared.heading if visit.hide_names else own.symptom
    return ""


def mask_for(seat: Seat, visit: Visit) -> Mask:
    if not visit.hide_names:
        return Mask()
    policy = visit.desk.policy
    group = policy.affected_by(policy.work_of(seat.at))
    return Mask(*(policy.entries[at] for at in group))
