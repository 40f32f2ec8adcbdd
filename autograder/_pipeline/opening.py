"""Read a results folder's records, even if it has moved or an earlier release wrote it."""

import csv
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from autograder._course.discovery import (
    enclosing_course,
    find_course,
    load_assignments,
)
from autograder._errors import UserError
from autograder._gradebook.history import History, PastMark
from autograder._gradebook.journal import work_key
from autograder._gradebook.settings import FILE
from autograder._pipeline.outputs import Outputs, page_names
from autograder._pipeline.plan import RECORD, VERSION, AssignmentPlan, Flag, Plan
from autograder._pipeline.store import Store
from autograder._pipeline.summaries import fingerprint
from autograder._records import Mark, Status

HISTORY = "published"
_OLD_HISTORY = "decisions"


@dataclass(frozen=True)
class _OldPlan:
    """Version 1 of the plan, which was of the last run alone."""

    course: str
    settings: str = ""
    gradebook: str = ""
    column: str | None = None
    assignment: str | None = None
    reveal: bool = False
    checks: dict[str, str] = field(default_factory=dict)
    worksheets: dict[str, str] = field(default_factory=dict)
    last_edit: int = 0


@dataclass(frozen=True)
class _OldTie:
    work: str


@dataclass(frozen=True)
class _OldHistory:
    shown: dict[str, str] = field(default_factory=dict)
    rulings: dict[str, _OldTie] = field(default_factory=dict)


def open_store(folder: Path) -> Store:
    store = Store(folder.resolve())
    if not store.is_ours():
        raise UserError(f"{folder} is not a results folder. Make one with: grade PATH")
    return store


def stored_plan(store: Store) -> Plan:
    """Return what the folder remembers, with its paths as they are now."""
    if store.record_version(RECORD) == VERSION:
        plan = store.read_record(RECORD, Plan, VERSION) or Plan("")
    else:
        plan = _upgraded(store.read_record(RECORD, _OldPlan) or _OldPlan(""), store)
    return _moved(plan, store.folder)


def last_plan(store: Store) -> Plan:
    """Return the stored plan. A course or grading.toml that it lacks is sought here."""
    plan = stored_plan(store)
    if not (plan.course and load_assignments(Path(plan.course))):
        plan = replace(plan, course=str(find_course()))
    if Path(FILE).exists():
        here = str(Path(FILE).absolute())
        plan = plan.with_paths(
            lambda path: (
                here if Path(path).name == FILE and not Path(path).exists() else path
            )
        )
        plan = replace(plan, settings=plan.settings or here)
    return plan


def _moved(plan: Plan, folder: Path) -> Plan:
    """Return the plan with each path followed from where the results are now."""
    if plan.folder in ("", str(folder)):
        return replace(plan, folder=str(folder))
    # They may have come from Windows, or gone there.
    kind = PurePosixPath if plan.folder.startswith("/") else PureWindowsPath
    old = kind(plan.folder)

    def beside(path: str) -> Path | None:
        """Return the path that stands to `folder` as this one did to `old`."""
        for was, now in zip(
            [old, *old.parents], [folder, *folder.parents], strict=False
        ):
            if kind(path).is_relative_to(was):
                return Path(
                    os.path.normpath(now.joinpath(*kind(path).relative_to(was).parts))
                )
        return None

    def came_along(path: str) -> bool:
        new = beside(path)
        if not new or str(new) == path:
            return False
        return new.is_file() or enclosing_course(new) == new

    main = (plan.course, plan.settings, *map(plan.settings_file, plan.assignments))
    is_whole_course = any(map(came_along, main))

    def follow(path: str) -> str:
        # A copy never reads the original's file, even if it has lost its own.
        was_near = is_whole_course and kind(path).is_relative_to(old.parent)
        return str(beside(path)) if was_near or came_along(path) else path

    return replace(plan.with_paths(follow), folder=str(folder))


def _upgraded(old: _OldPlan, store: Store) -> Plan:
    graded = store.assignments()
    last = [name for name in graded if old.assignment in (None, name)]
    assignments = {}
    for name in graded:
        flags = {}
        if path := _old_gradebook(old, name, last):
            flags["gradebook"] = Flag(path)
        if last == [name] and old.column:
            flags["column"] = Flag(old.column)
        if name in last and old.reveal:
            flags["reveal"] = Flag(True)
        checks = old.checks.get(name, "")
        assignments[name] = AssignmentPlan(
            old.settings, flags=flags, checks=checks, last_edit=old.last_edit
        )
    return Plan(
        old.course,
        _old_folder(old, store.folder),
        old.settings,
        assignments,
        graded_last=tuple(last),
        last_edit=old.last_edit,
    )


def _old_gradebook(old: _OldPlan, name: str, last: list[str]) -> str:
    """One gradebook was the roster of every assignment, but a worksheet was of one."""
    if old.gradebook and last == [name]:
        return old.gradebook
    is_a_worksheet = old.gradebook in old.worksheets.values()
    return old.worksheets.get(name, "" if is_a_worksheet else old.gradebook)


def _old_folder(old: _OldPlan, folder: Path) -> str:
    """Return where results of version 1 were, if they have come here with their course."""
    home = enclosing_course(folder) or folder.parent
    places = [Path(path).parent for path in (old.settings, old.gradebook) if path]
    if old.course and home == enclosing_course(folder):
        places.insert(0, Path(old.course))
    for place in places:
        was = place / folder.relative_to(home)
        if not place.exists() or (was / "data" / f"{RECORD}.json").exists():
            return str(was)
    return ""


def open_history(store: Store, plan: Plan) -> History:
    """Return what was last published."""
    upgrade_history(store, plan)
    return store.read_record(HISTORY, History) or History()


def upgrade_history(store: Store, plan: Plan) -> None:
    """Give an earlier release's folder the record, under its lock.

    Call this before any result is replaced.
    """
    if store.record_path(HISTORY).exists():
        return
    old = store.read_record(_OLD_HISTORY, _OldHistory) or _first_release(store, plan)
    ties = {key: tie.work for key, tie in old.rulings.items()}
    history = History(marks=dict(_old_marks(store)), shown=old.shown, old_ties=ties)
    store.save_record(HISTORY, history)
    store.record_path(_OLD_HISTORY).unlink(missing_ok=True)


def _first_release(store: Store, plan: Plan) -> _OldHistory:
    """It kept no record of the files that it wrote, or of the work that they show."""
    shown, outputs = {}, Outputs(store)
    course = load_assignments(Path(plan.course))
    outputs.adopt("report", ["report.html"])
    for path in store.paths():
        if (stored := store.read(path)) and not store.is_copy(path, stored):
            work, name = stored.result.submission, store.name(path)
            shown[work_key(work.assignment, work.student)] = fingerprint(stored, course)
            outputs.adopt(f"pages/{name}", page_names(name))
            outputs.adopt(
                f"sources/{name}", (f"sources/{name}/{f}" for f in work.files)
            )
    outputs.save()
    return _OldHistory(shown)


def _old_marks(store: Store) -> Iterator[tuple[str, PastMark]]:
    """Yield the marks of grades.csv. If it was edited or lost, every mark is new."""
    with suppress(OSError, ValueError, KeyError, TypeError, csv.Error):
        text = (store.folder / "grades.csv").read_text("utf-8")
        for row in csv.DictReader(io.StringIO(text)):
            student = row["student"].removeprefix("'")  # added to stop a formula
            mark = Mark(
                student,
                row["assignment"],
                Status(row["status"]),
                float(row["max_score"]),
                raw=float(row["raw"]) if row["raw"] else None,
                penalty=float(row["penalty"]),
                adjustment=float(row["adjustment"]),
                score=float(row["score"]) if row["score"] else None,
            )
            yield work_key(mark.assignment, student), PastMark(mark)
