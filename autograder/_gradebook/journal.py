"""What staff have decided, as a list of edits that only grows.

Each edit sets one slot of one student, and the latest edit of a slot stands. Edits come
from `grade review`, from `grade confirm` and from the rows of adjustments.csv.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from autograder._course.work import folded
from autograder._gradebook.raw_marks import RawMark


class Topic(StrEnum):
    """What an edit is about. Beside each: its key, if it has one, and its value."""

    ITEM = "item"  # part/item: true
    LINE = "line"  # a random key: file, line and text
    CHECK = "check"  # the check's id: its score
    ADJUSTMENT = "adjustment"  # a random key: marks to add
    MARK = "mark"  # the final mark
    ACCEPT = "accept"  # true: somebody has looked at why the work needs review
    ATTEMPT = "attempt"  # where the attempt was in the download
    KEEP = "keep"  # only in format 1. True: adjustments.csv is for this work
    COMMENT = "comment"  # a random key: text about the whole work
    EXTENSION = "extension"  # as it would be typed in adjustments.csv
    SUBMITTED = "submitted"  # likewise
    MATCH = "match"  # roster ids: several for a group
    ASSIGNMENT = "assignment"  # for work that was not recognised
    MARKER = "marker"
    # These are about the whole class.
    RUBRIC = "rubric"  # part/item: points and comment
    DIFFERENCE = "difference"  # a difference of output: its cost, and words for it


# These judge the work, so they lapse when it changes.
_TIED = {
    *(Topic.ITEM, Topic.LINE, Topic.CHECK, Topic.ADJUSTMENT),
    *(Topic.MARK, Topic.ACCEPT, Topic.ATTEMPT),
}
FOR_THE_CLASS = {Topic.RUBRIC, Topic.DIFFERENCE}


@dataclass(frozen=True, slots=True)
class Edit:
    about: str  # whose work, as work_key() or class_key() writes it
    topic: Topic
    key: str = ""
    value: Any = None  # None empties the slot
    work: str = ""  # the fingerprint of what the marker saw
    replaces: int = 0  # the id of the slot's edit before this one
    # These five are filled in when it is saved.
    id: int = 0
    batch: int = 0  # edits that were made, and are undone, together
    who: str = ""
    at: str = ""
    why: str = ""
    undoes: int = 0  # the batch that this takes back
    label: str = ""  # what the key stood for at the time, such as an item's words
    from_file: bool = False  # it was read from adjustments.csv

    @property
    def assignment(self) -> str:
        return self.about.partition("/")[0]

    def is_outdated(self, entry: RawMark) -> bool:
        return self.topic in _TIED and not self.fits(entry)

    def fits(self, entry: RawMark) -> bool:
        return is_same_work(self.work, work_for(self.topic, entry))


Slots = dict[tuple[Topic, str], Edit]


def is_same_work(one: str, other: str) -> bool:
    # A result of version 1 has only the first half of a fingerprint.
    return one.startswith(other) or other.startswith(one)


def work_key(assignment: str, student: str) -> str:
    return f"{assignment}/{folded(student)}"


def class_key(assignment: str) -> str:
    return f"{assignment}/"


def work_for(topic: Topic, entry: RawMark) -> str:
    """Return the fingerprint that a decision on this topic is tied to."""
    # A choice of attempt stands until the student makes another attempt.
    return (entry.latest or entry.work) if topic is Topic.ATTEMPT else entry.work


def known_as(entry: RawMark) -> list[str]:
    """Return the entry's key, and those it had while it was unrecognised or missing."""
    keys = [work_key(entry.assignment, entry.student)]
    if entry.was_unrecognised:
        keys.append(work_key("", entry.student))
    if entry.roster_key:
        keys.append(work_key(entry.assignment, entry.roster_key))
    return list(dict.fromkeys(keys))


class Journal:
    """`save` gets each new batch before it counts, and may refuse it by raising."""

    def __init__(
        self,
        edits: Iterable[Edit] = (),
        save: Callable[[Sequence[Edit]], None] = lambda edits: None,
    ) -> None:
        self.edits: dict[int, Edit] = {}  # by id, oldest first
        self.last = 0
        self._about: dict[str, list[Edit]] = defaultdict(list)
        self._save = save
        self.extend(edits)

    def extend(self, edits: Iterable[Edit]) -> None:
        """Take in edits that are saved already."""
        for edit in edits:
            self.edits[edit.id] = edit
            self._about[edit.about].append(edit)
            self.last = edit.id

    def add(self, edits: Iterable[Edit], who: str, why: str = "") -> list[Edit]:
        """Save the edits as one batch, and return them with their ids."""
        at, first = datetime.now(UTC).isoformat(timespec="seconds"), self.last + 1
        batch = [
            replace(edit, id=id, batch=first, who=who, at=at, why=why or edit.why)
            for id, edit in enumerate(edits, first)
        ]
        if batch:
            self._save(batch)
            self.extend(batch)
        return batch

    def history(self, keys: Iterable[str]) -> list[Edit]:
        found = (edit for key in keys for edit in self._about.get(key, ()))
        return sorted(found, key=lambda edit: edit.id)

    def slots(self, keys: Iterable[str]) -> Slots:
        """Return the latest edit of each slot, even if it emptied it."""
        return {(edit.topic, edit.key): edit for edit in self.history(keys)}

    def standing(self, keys: Iterable[str]) -> list[Edit]:
        return [edit for edit in self.slots(keys).values() if edit.value is not None]

    def value(self, entry: RawMark, topic: Topic) -> Any:
        """Return what was last decided on a topic, or None if nothing stands."""
        edits = self.standing(known_as(entry)) if self.edits else ()
        own = (e for e in edits if e.topic is topic and not e.is_outdated(entry))
        latest = max(own, key=lambda edit: edit.id, default=None)
        return latest.value if latest else None
