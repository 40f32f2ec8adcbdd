"""How the rows of adjustments.csv enter the journal.

Each filled cell has a slot of its own, named after its value. So a cell that is changed
is one edit that empties a slot and one that fills another, and moving a row is no edit.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple
from zlib import crc32

from autograder._gradebook.adjustments import Adjustment
from autograder._gradebook.decisions import Decision
from autograder._gradebook.history import History
from autograder._gradebook.journal import Edit, Journal, Topic, known_as, work_key
from autograder._gradebook.raw_marks import RawMark

AUTHOR = "adjustments.csv"
# These say whose work is what, so they enter before the roster is used.
WHO_IS_WHO = (Topic.MATCH, Topic.ASSIGNMENT)
THE_REST = (
    *(Topic.SUBMITTED, Topic.EXTENSION),
    *(Topic.ADJUSTMENT, Topic.MARK, Topic.COMMENT),
)
_PREFIX = "file "


class _Cell(NamedTuple):
    topic: Topic
    value: Any
    place: str

    def slot_keys(self) -> Iterator[str]:
        """Yield a key for the first cell with this value, for the second, and so on."""
        return (f"{_PREFIX}{crc32(ascii(self.value).encode()):x} {n}" for n in count(1))


def is_written_row(edit: Edit) -> bool:
    """Return whether this is a slot of adjustments.csv, whoever edited it last."""
    return edit.topic in (*WHO_IS_WHO, *THE_REST) and edit.key.startswith(_PREFIX)


def has_entered(row: Adjustment, entry: RawMark, journal: Journal) -> bool:
    """Return whether some cell of the row already stands for this entry."""
    standing = {(e.topic, e.key) for e in journal.standing(known_as(entry))}
    cells = _cells(row, entry)
    return any(
        (cell.topic, next(cell.slot_keys())) in standing
        for cell in cells
        if cell.topic is not Topic.COMMENT
    )


def enter_rows(
    entries: Sequence[RawMark],
    decisions: Sequence[Decision],
    topics: Collection[Topic],
    journal: Journal,
    history: History,
) -> dict[int, list[str]]:
    """Add what has changed in the file. Return warnings, by the entry's position."""
    edits, warnings = [], dict[int, list[str]]()
    for at, (entry, decision) in enumerate(zip(entries, decisions, strict=True)):
        wanted = _slots(decision, entry, topics)
        past = [
            edit
            for edit in journal.history(known_as(entry))
            if edit.topic in topics and is_written_row(edit)
        ]
        latest = {(edit.topic, edit.key): edit for edit in past}
        # What the file said when it was last read. A marker may have overruled it.
        read = {(edit.topic, edit.key): edit for edit in past if edit.from_file}
        for slot in dict.fromkeys([*read, *wanted]):
            cell, old = wanted.get(slot), latest.get(slot)
            was_there = slot in read and read[slot].value is not None
            if bool(cell) != was_there:
                work = (
                    old.work if old else _written_for(entry, decision, journal, history)
                )
                edits.append(_edit(entry, slot, cell, work, old))
            elif cell and old and old.value is None:
                warnings.setdefault(at, []).append(
                    f"{cell.place}: the {cell.topic} is not used, as {old.who} removed "
                    "it in grade review."
                )
    journal.add(edits, AUTHOR)
    return warnings


def _edit(
    entry: RawMark,
    slot: tuple[Topic, str],
    cell: _Cell | None,
    work: str,
    old: Edit | None,
) -> Edit:
    about, value = known_as(entry)[0], cell.value if cell else None
    return Edit(about, *slot, value, work, old.id if old else 0, from_file=True)


def _slots(
    decision: Decision, entry: RawMark, topics: Collection[Topic]
) -> dict[tuple[Topic, str], _Cell]:
    slots: dict[tuple[Topic, str], _Cell] = {}
    for cell in (cell for row in decision.rows for cell in _cells(row, entry)):
        if cell.topic in topics:
            key = next(
                key for key in cell.slot_keys() if (cell.topic, key) not in slots
            )
            slots[cell.topic, key] = cell
    return slots


def _cells(row: Adjustment, entry: RawMark) -> list[_Cell]:
    ids = [id.strip() for id in row.roster_id.split(";") if id.strip()]
    names_assignment = not entry.assignment and row.mark is not None
    values = {
        Topic.MATCH: ids or None,
        Topic.ASSIGNMENT: (row.assignment or None) if names_assignment else None,
        Topic.SUBMITTED: row.typed.get("submitted"),
        Topic.EXTENSION: row.typed.get("extension"),
        Topic.ADJUSTMENT: row.adjustment or None,
        Topic.MARK: row.mark,
        Topic.COMMENT: row.comment or None,
    }
    return [
        _Cell(t, value, row.place) for t, value in values.items() if value is not None
    ]


def _written_for(
    entry: RawMark, decision: Decision, journal: Journal, history: History
) -> str:
    """Return the fingerprint of the work that a new cell is about."""
    row = decision.row
    key = f"{work_key(entry.assignment, row.student)}: {row.mark} {row.adjustment}"
    if key not in history.old_ties:
        return history.work_shown(entry)
    standing = journal.standing(known_as(entry))
    was_kept = any(edit.topic is Topic.KEEP and edit.fits(entry) for edit in standing)
    return entry.work if was_kept else history.old_ties[key]
