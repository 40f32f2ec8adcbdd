"""The queue: which students a marker is working through, and in what order."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace
from typing import Self
from urllib.parse import urlencode

from flask import Blueprint, request

from autograder._gradebook.journal import Topic
from autograder._gradebook.people import words
from autograder._review.masking import Mask
from autograder._review.session import Record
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

    def records(self, visit: Visit, also: Collection[Record] = ()) -> list[Record]:
        wanted, lead = words(self.search), visit.markers[0].name

        def is_found(record: Record) -> bool:
            text = record.words
            if visit.hide_names:  # the lead must still be able to answer an appeal
                text = f"{visit.name(record).lower()} {text if visit.is_lead else ''}"
            return all(w in (text.split() if w.isdigit() else text) for w in wanted)

        # The alphabet would give hidden names away.
        ordered = (
            visit.session.shuffled if visit.hide_names else visit.session.alphabetical
        )
        return [
            record
            for record in ordered
            if record in also
            or (
                (not self.state or self.state in record.states)
                and self.marker in ("", record.marker or lead)
                and self.section in ("", record.entry.section)
                and self.assignment in ("", record.entry.assignment)
                and (not wanted or is_found(record))
            )
        ]

    def neighbours(
        self, record: Record, visit: Visit
    ) -> tuple[list[Record], list[Record]]:
        """Return those before and after a student, who may just have left the selection.

        Those before include whoever left it because of this marker's own work.
        """
        session, name = visit.session, visit.marker.name
        records = self.records(visit, also={record})
        later = records[records.index(record) + 1 :]
        if self.state:
            edits = session.journal.edits.values()
            keys = {
                e.about for e in edits if e.who == name and e.topic is not Topic.MARKER
            }
            records = [
                each
                for each in replace(self, state="").records(visit, also={record})
                if each is record or self.state in each.states or each.keys[0] in keys
            ]
        return records[: records.index(record)], later


@pages.get("/")
def queue() -> str:
    visit, selection = this_visit(), Selection.asked()
    if selection.search and not selection.records(visit):  # look among everybody
        selection = Selection(assignment=selection.assignment, search=selection.search)
    everyone = replace(selection, state="").records(visit)
    records = [
        s for s in everyone if not selection.state or selection.state in s.states
    ]
    start = max(request.args.get("start", 0, int), 0)
    entries = visit.session.policy.entries
    return visit.page(
        "queue.html",
        selection=selection,
        states=STATES,
        counts=Counter(state for record in everyone for state in record.states),
        everyone=len(everyone),
        total=len(records),
        rows=[
            (record, _remark(record, visit))
            for record in records[start : start + _PAGE]
        ],
        start=start,
        step=_PAGE,
        sections=sorted({entry.section for entry in entries} - {""}),
        assignments=sorted({entry.assignment for entry in entries} - {""}),
    )


def _remark(record: Record, visit: Visit) -> str:
    if record.mark.held:
        return mask_for(record, visit)(record.mark.reason)
    result = visit.session.ledger.result(record.at)
    for own in result.row.mistakes if result else ():
        return own.shared.heading if visit.hide_names else own.symptom
    return ""


def mask_for(record: Record, visit: Visit) -> Mask:
    if not visit.hide_names:
        return Mask()
    policy = visit.session.policy
    group = policy.affected_by(policy.work_of(record.at))
    return Mask(*(policy.entries[at] for at in group))
