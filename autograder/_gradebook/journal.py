"""What markers have decided in `grade review`, as a list of edits that only grows.

Each edit sets one slot of one student, and the latest edit of a slot stands.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from autograder._gradebook.history import work_key
from autograder._gradebook.raw_marks import RawMark


class Topic(StrEnum):
    """What an edit is about. Beside each: its key, if it has one, and its value."""

    ITEM = "item"  # part/item: true
    LINE = "line"  # a random key: file, line and text
    CHECK = "check"  # the check's id: its score
    ADJUSTMENT = "adjustment"  # a random key: marks to add
    MARK = "mark"  # the final mark
    ACCEPT = "accept"  # true: somebody has looked at why the work was held
    ATTEMPT = "attempt"  # where the attempt was in the download
    KEEP = "keep"  # true: adjustments.csv holds for the work as it is now
    COMMENT = "comment"
    EXTENSION = "extension"  # as it would be typed in adjustments.csv
    SUBMITTED = "submitted"  # likewise
    MATCH = "match"  # roster ids: several for a group
    ASSIGNMENT = "assignment"  # for work that was not recognised
    MARKER = "marker"
    RUBRIC = "rubric"  # part/item: points and comment, for the whole class


# These judge the work, so they lapse when it changes.
_TIED = {
    *(Topic.ITEM, Topic.LINE, Topic.CHECK, Topic.ADJUSTMENT),
    *(Topic.MARK, Topic.ACCEPT, Topic.ATTEMPT),
}


@dataclass(frozen=True, slots=True)
class Edit:
    about: str  # whose work, as work_key() writes it
    topic: Topic
    key: str = ""
    value: Any = None  # None empties the slot
    work: str = ""  # the fingerprint of what the marker saw
    replaces: int = 0  # the id of the slot's edit before this one
    # The rest are filled in when it is saved.
    id: int = 0
    batch: int = 0  # edits that were made, and are undone, together
    who: str = ""
    at: str = ""
    why: str = ""

    def is_outdated(self, entry: RawMark) -> bool:
        return self.topic in _TIED and not self.fits(entry)

    def fits(self, entry: RawMark) -> bool:
        now = work_for(self.topic, entry)
        # A result of version 1 has only the first half of a fingerprint.
        return self.work.startswith(now) or now.startswith(self.work)


Slots = dict[tuple[Topic, str], Edit]


def work_for(topic: Topic, entry: RawMark) -> str:
    """A choice of attempt stands until the student makes another attempt."""
    return (entry.latest or entry.work) if topic is Topic.ATTEMPT else entry.work


def known_as(entry: RawMark) -> list[str]:
    """The entry's key, and those that it had while it was unrecognised or missing."""
    keys = [(entry.assignment, entry.student), ("", entry.student)]
    keys += [(entry.assignment, entry.roster_key)] if entry.roster_key else []
    return list(dict.fromkeys(work_key(*key) for key in keys))


class Journal:
    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        self.edits: dict[int, Edit] = {}  # by id, oldest first
        self.last = 0
        self._about: dict[str, list[Edit]] = defaultdict(list)
        self.extend(edits)

    def extend(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            self.edits[edit.id] = edit
            self._about[edit.about].append(edit)
            self.last = edit.id

    def history(self, keys: Iterable[str]) -> list[Edit]:
        found = (edit for key in keys for edit in self._about.get(key, ()))
        return sorted(found, key=lambda edit: edit.id)

    def slots(self, keys: Iterable[str]) -> Slots:
        """The latest edit of each slot, even if it emptied it."""
        return {(edit.topic, edit.key): edit for edit in self.history(keys)}

    def standing(self, keys: Iterable[str]) -> list[Edit]:
        return [edit for edit in self.slots(keys).values() if edit.value is not None]

    def value(self, entry: RawMark, topic: Topic) -> Any:
        edit = self.slots(known_as(entry)).get((topic, "")) if self.edits else None
        return edit.value if edit and not edit.is_outdated(entry) else None
