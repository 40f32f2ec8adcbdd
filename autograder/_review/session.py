"""The class as it stands now, and the one way to change it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any

from autograder._course.assignment import SETTINGS
from autograder._errors import UserError
from autograder._gradebook import work_key
from autograder._gradebook.gradebook import ROW
from autograder._gradebook.journal import Edit, Topic, known_as, work_for
from autograder._gradebook.people import words
from autograder._gradebook.raw_marks import RawMark
from autograder._pipeline.amend import last_plan, open_store, settings_of
from autograder._pipeline.fingerprints import digest
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.ledger import ADJUSTMENTS, HISTORY, LAST_RUN, Ledger
from autograder._pipeline.publish import open_history
from autograder._pipeline.stored_result import StoredResult
from autograder._pipeline.summaries import Summaries
from autograder._records import Mark, Status

_UNDOING = "Undoing change"
_CHANGES_WHO_IS_WHO = {Topic.MATCH, Topic.ASSIGNMENT, Topic.ATTEMPT}


class Conflict(UserError):
    """The marker was looking at a page that had gone out of date."""


class Record:
    """One student's work on one assignment, with its mark: a row of the queue."""

    def __init__(self, at: int, entry: RawMark, id: str) -> None:
        self.at, self.entry, self.id = at, entry, id  # the id gives no name away
        self.keys = known_as(entry)
        ids = (text for kind, text in entry.ids.items() if kind != ROW)
        self.words = " ".join(words(" ".join([entry.name, entry.student, *ids])))
        self.marker = ""
        self.states: set[str] = set()
        self.mark: Mark


class Session:
    def __init__(self, results: Path) -> None:
        self.store = open_store(results)
        self.file = JournalFile(self.store.folder)
        self.journal = self.file.read()
        self._summaries, self._lock = Summaries(self.store), RLock()
        self._inputs: dict[Path, tuple[int, int] | None] = {}
        self._load()
        if not (self.store.folder / "data" / f"{HISTORY}.json").exists():
            with self.store.locked():
                open_history(self.store, self.ledger.course)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """One request at a time, with whatever any process has changed since."""
        with self._lock:
            self._catch_up()
            yield

    def stored(self, record: Record) -> StoredResult | None:
        if not (result := self.ledger.result(record.at)):
            return None
        stored = self.store.read(result.path)
        if not stored or _stamp(result.path) != result.stamp:
            self._inputs = {}
            raise Conflict("This work has just been graded again. Load the page again.")
        return stored

    def has_newer_files(self) -> bool:
        """Whether the settings, or the like, were edited after the last publishing."""
        published, *others = (stamp or (0, 0) for stamp in self._inputs.values())
        return any(time > published[0] for time, _ in others)

    def history(self, record: Record) -> list[Edit]:
        return self.journal.history(record.keys)

    def edit(self, record: Record, topic: Topic, value: Any, key: str = "") -> Edit:
        old = self.journal.slots(record.keys).get((topic, key))
        # The assignment has to be found while the work still has none.
        about = work_key("", record.entry.student)
        about = about if topic is Topic.ASSIGNMENT else record.keys[0]
        work = work_for(topic, record.entry)
        return Edit(about, topic, key, value, work, old.id if old else 0)

    def changes_since(self, record: Record, seen: int) -> list[Edit]:
        edits = self.history(record)
        return [e for e in edits if e.id > seen and e.topic is not Topic.MARKER]

    def save(self, edits: Iterable[Edit], who: str, why: str) -> int:
        """Return how many of the edits changed anything."""
        real = [edit for edit in edits if not self._is_so_already(edit)]
        if real:
            self.file.append(real, who, why, self.journal.last)
            self._catch_up()
        return len(real)

    def can_undo(self, edit: Edit) -> bool:
        """Not while a later edit of the same slot stands."""
        now = self._current(edit)
        if now is not edit and not now.why.startswith(_UNDOING):
            return False
        return (now.value, now.work) == (edit.value, edit.work)

    def last_to_undo(self, record: Record, who: str) -> Edit | None:
        """Undoing again and again goes back through a marker's own edits."""
        for edit in reversed(self.changes_since(record, 0)):
            is_own = edit.who == who and not edit.why.startswith(_UNDOING)
            if is_own and self.can_undo(edit):
                return edit
        return None

    def undo(self, edits: Sequence[Edit], who: str) -> int:
        undoing = []
        for edit in filter(self.can_undo, edits):
            old = self.journal.edits.get(edit.replaces)
            value, work = (old.value, old.work) if old else (None, edit.work)
            now = self._current(edit).id
            undoing.append(Edit(edit.about, edit.topic, edit.key, value, work, now))
        if not undoing:
            raise Conflict("That has been changed since. Undo the later change first.")
        return self.save(undoing, who, f"{_UNDOING} {edits[0].batch}.")

    def _current(self, edit: Edit) -> Edit:
        keys = [
            key for record in self.by_key.get(edit.about, ()) for key in record.keys
        ]
        return self.journal.slots({edit.about, *keys})[edit.topic, edit.key]

    def _is_so_already(self, edit: Edit) -> bool:
        if not (old := self.journal.edits.get(edit.replaces)):
            return edit.value is None
        return old.value == edit.value and (old.value is None or old.work == edit.work)

    def _catch_up(self) -> None:
        edits = self.file.edits_after(self.journal.last)
        self.journal.extend(edits)
        topics = {edit.topic for edit in edits}
        is_current = self._inputs and all(
            _stamp(path) == stamp for path, stamp in self._inputs.items()
        )
        if not is_current or topics & _CHANGES_WHO_IS_WHO:
            self._load()
        elif Topic.RUBRIC in topics:
            self._mark(range(len(self.records)))
        else:
            records = {record for e in edits for record in self.by_key.get(e.about, ())}
            self._mark({at for s in records for at in self.policy.affected_by(s.at)})

    def _load(self) -> None:
        self._inputs = {}  # so that it is tried again if a file has a slip in it
        folder = self.store.folder
        paths = [folder / "data" / f"{LAST_RUN}.json", folder / ADJUSTMENTS]
        inputs = {path: _stamp(path) for path in paths}
        self.plan = plan = last_plan(self.store)
        paths = [Path(path) for path in (plan.settings, plan.gradebook) if path]
        paths += [
            Path("grading.toml"),
            *Path(plan.course).glob(f"assignments/*/{SETTINGS}"),
        ]
        inputs |= {path: _stamp(path) for path in paths}
        self.ledger = Ledger(
            self.store, plan, settings_of(plan), self.journal, self._summaries
        )
        self.policy, results = self.ledger.policy, self.ledger.results
        self.records = []
        for at, entry in enumerate(self.policy.entries):
            stored = results[at].entry if at < len(results) else entry
            id = digest(stored.assignment, stored.student)[:12]
            self.records.append(Record(at, entry, id))
        self.shuffled = sorted(self.records, key=lambda s: (s.entry.assignment, s.id))
        self.alphabetical = sorted(
            self.records, key=lambda s: (s.entry.assignment, s.words)
        )
        self.by_id = {record.id: record for record in self.records}
        self.by_key: dict[str, list[Record]] = defaultdict(list)
        for record in self.records:
            for key in record.keys:
                self.by_key[key].append(record)
        self._mark(range(len(self.records)))
        self._inputs = inputs

    def _mark(self, positions: Iterable[int]) -> None:
        for record in (self.records[at] for at in sorted(positions)):
            record.mark = self.policy.mark(record.at)
            record.marker = self.journal.value(record.entry, Topic.MARKER) or ""
            record.states = self._states(record)

    def _states(self, record: Record) -> set[str]:
        mark, work = record.mark, self.records[self.policy.work_of(record.at)]
        if mark.status is Status.MISSING:
            return {"missing"}
        if mark.group and mark.reason == work.mark.reason:
            return {"member"}  # the group is what gets marked
        has_row = ROW in mark.ids or mark.members
        facts = {
            "held": mark.held,
            "unmarked": any(part.score is None for part in mark.by_hand),
            "unmatched": self.policy.gradebook(mark.assignment) and not has_row,
        }
        states = {state for state, is_so in facts.items() if is_so}
        return states | {"to do"} if states else {"done"}


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (stat := path.stat()).st_mtime_ns, stat.st_size
    return None
