"""The class as it stands now, and the one way to change it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import RLock
from typing import Any

from autograder._course.assignment import SETTINGS
from autograder._errors import UserError
from autograder._gradebook import work_key
from autograder._gradebook.gradebook import ROW
from autograder._gradebook.hand_marks import item_keys, item_label
from autograder._gradebook.journal import (
    FOR_THE_CLASS,
    Edit,
    Topic,
    known_as,
    work_for,
)
from autograder._gradebook.moves import standing
from autograder._gradebook.people import words
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.settings import FILE
from autograder._pipeline.fingerprints import digest
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.ledger import Ledger
from autograder._pipeline.opening import HISTORY, last_plan, open_history, open_store
from autograder._pipeline.plan import RECORD
from autograder._pipeline.staff_rows import ADJUSTMENTS
from autograder._pipeline.stored_result import StoredResult
from autograder._pipeline.summaries import Summaries
from autograder._records import Mark, Status

# These change who is who, or which mistakes the work has.
_NEED_A_RELOAD = {Topic.MATCH, Topic.ASSIGNMENT, Topic.ATTEMPT, Topic.DIFFERENCE}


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
        self.file = JournalFile(self.store.home)
        plan = last_plan(self.store)
        self.journal = self.file.read(plan.last_edit)
        self.file.back_up(self.journal)
        if not self.store.record_path(HISTORY).exists():
            with self.store.locked():
                open_history(self.store, plan)
        self._summaries, self._lock = Summaries(self.store), RLock()
        self._inputs: dict[Path, tuple[int, int] | None] = {}
        self._load()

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
        """Return whether the settings, or the like, were edited since publishing."""
        published, *others = (stamp or (0, 0) for stamp in self._inputs.values())
        return any(time > published[0] for time, _ in others)

    def unpublished(self) -> Counter[str]:
        """Return, by assignment, how many students have a change to publish."""
        since = min(
            (own.last_edit for own in self.plan.assignments.values()), default=0
        )
        edits = map(
            self.journal.edits.__getitem__, range(since + 1, self.journal.last + 1)
        )
        edited = {
            edit.about
            for edit in edits
            if edit.topic is not Topic.MARKER
            and edit.id > self.plan.of(edit.assignment).last_edit
        }

        def has_changed(record: Record) -> bool:
            past = self.policy.history.of(record.entry)
            if not past or standing(past.mark) != standing(record.mark):
                return True
            return past.mark.by_hand != record.mark.by_hand or record.keys[0] in edited

        return Counter(r.entry.assignment for r in self.records if has_changed(r))

    def history(self, record: Record) -> list[Edit]:
        return self.journal.history(record.keys)

    def edit(self, record: Record, topic: Topic, value: Any, key: str = "") -> Edit:
        old = self.journal.slots(record.keys).get((topic, key))
        # The assignment has to be found while the work still has none.
        about = work_key("", record.entry.student)
        about = about if topic is Topic.ASSIGNMENT else record.keys[0]
        label = self._label(record, topic, key) or (old.label if old else "")
        work = work_for(topic, record.entry)
        return Edit(about, topic, key, value, work, old.id if old else 0, label=label)

    def changes_since(self, record: Record, seen: int) -> list[Edit]:
        edits = self.history(record)
        return [e for e in edits if e.id > seen and e.topic is not Topic.MARKER]

    def is_so_already(self, edit: Edit) -> bool:
        if not (old := self.journal.edits.get(edit.replaces)):
            return edit.value is None
        return old.value == edit.value and (old.value is None or old.work == edit.work)

    def save(self, edits: Iterable[Edit], who: str, why: str) -> int:
        """Return how many of the edits changed anything."""
        real = (edit for edit in edits if not self.is_so_already(edit))
        saved = self.journal.add(real, who, why)
        self._take_in(saved)
        return len(saved)

    def can_undo(self, edit: Edit) -> bool:
        """Not while a later edit of the same slot stands."""
        now = self._current(edit)
        if now is not edit and not now.undoes:
            return False
        return (now.value, now.work) == (edit.value, edit.work)

    def last_to_undo(self, record: Record, who: str) -> Edit | None:
        """Undoing again and again goes back through a marker's own edits."""
        for edit in reversed(self.changes_since(record, 0)):
            if edit.who == who and not edit.undoes and self.can_undo(edit):
                return edit
        return None

    def undo(self, edits: Sequence[Edit], who: str) -> int:
        undoing = []
        for edit in filter(self.can_undo, edits):
            old = self.journal.edits.get(edit.replaces) or replace(edit, value=None)
            undoing.append(
                Edit(
                    *(edit.about, edit.topic, edit.key, old.value, old.work),
                    replaces=self._current(edit).id,
                    undoes=edit.batch,
                    label=edit.label,
                )
            )
        if not undoing:
            raise Conflict("That has been changed since. Undo the later change first.")
        return self.save(undoing, who, "")

    def _label(self, record: Record, topic: Topic, key: str) -> str:
        """Return what a key stands for now, so that the history can show it later."""
        if topic is Topic.ITEM:
            item = item_keys(self.policy.rubric(record.entry.assignment)).get(key)
            return item_label(item) if item else ""
        checks = record.entry.scores if topic is Topic.CHECK else ()
        return next((f"“{each.title}”" for each in checks if each.check == key), "")

    def _current(self, edit: Edit) -> Edit:
        keys = [
            key for record in self.by_key.get(edit.about, ()) for key in record.keys
        ]
        return self.journal.slots({edit.about, *keys})[edit.topic, edit.key]

    def _catch_up(self) -> None:
        edits = self.file.edits_after(self.journal.last)
        self.journal.extend(edits)
        self._take_in(edits)

    def _take_in(self, edits: Sequence[Edit]) -> None:
        """Work out again whichever marks these edits, or an edited file, can change."""
        is_current = self._inputs and all(
            _stamp(path) == stamp for path, stamp in self._inputs.items()
        )
        if not is_current or any(edit.topic in _NEED_A_RELOAD for edit in edits):
            self._load()
            return
        records = {record for e in edits for record in self.by_key.get(e.about, ())}
        if classes := {e.assignment for e in edits if e.topic in FOR_THE_CLASS}:
            records.update(r for r in self.records if r.entry.assignment in classes)
        self._mark({at for r in records for at in self.policy.affected_by(r.at)})

    def _load(self) -> None:
        self._inputs = {}  # so that it is tried again if a file has a mistake in it
        store = self.store
        paths = [store.record_path(RECORD), store.folder / ADJUSTMENTS, Path(FILE)]
        inputs = {path: _stamp(path) for path in paths}
        self.plan = plan = last_plan(store)
        files = {plan.settings, *map(plan.settings_file, plan.assignments)} - {""}
        paths = [
            *map(Path, files),
            *Path(plan.course).glob(f"assignments/*/{SETTINGS}"),
        ]
        inputs |= {path: _stamp(path) for path in paths}
        history = open_history(store, plan)
        self.ledger = Ledger(store, plan, history, self.journal, self._summaries)
        for book in self.ledger.gradebooks.books.values():
            inputs[book.sheet.path] = _stamp(book.sheet.path)
        self.policy, results = self.ledger.policy, self.ledger.results
        self.records = []
        for at, entry in enumerate(self.policy.entries):
            stored = results[at].entry if at < len(results) else entry
            id = digest(stored.assignment, stored.student)[:12]
            self.records.append(Record(at, entry, id))
        self.shuffled = sorted(self.records, key=lambda r: (r.entry.assignment, r.id))
        self.alphabetical = sorted(
            self.records, key=lambda r: (r.entry.assignment, r.words)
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
