"""The second half of a run: from the stored results alone to marks and reports."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._course.work import listing
from autograder._diagnosis.causes import Reader
from autograder._errors import UserError
from autograder._feedback.class_report import ClassReport
from autograder._feedback.plain_text import feedback_file
from autograder._feedback.submission_page import submission_page
from autograder._files import Files
from autograder._gradebook import (
    DecisionHistory,
    Gradebook,
    Settings,
    grades_csv,
    raw_mark,
    read_adjustments,
    read_gradebook,
    settle,
    work_key,
)
from autograder._pipeline.fingerprints import digest, engine_digest
from autograder._pipeline.outputs import Outputs
from autograder._pipeline.store import Store
from autograder._pipeline.stored_result import StoredResult
from autograder._records import Mark
from autograder._text import plural

ADJUSTMENTS = "adjustments.csv"
HISTORY = "decisions"
LAST_RUN = "last_run"


@dataclass(frozen=True)
class Publication:
    """How to publish. It is stored, so that publishing again gives the same marks."""

    course: str  # paths are absolute, or empty
    settings: str = ""
    gradebook: str = ""
    column: str | None = None
    assignment: str | None = None
    reveal: bool = False
    checks: dict[str, str] = field(
        default_factory=dict
    )  # what results should be marked with
    skipped: tuple[str, ...] = ()  # warnings about the last download
    absent: tuple[str, ...] = ()  # results, like blackjack/ada, that were not in it
    version: int = 1


@dataclass(frozen=True)
class Published:
    marks: list[Mark]
    warnings: list[str]
    upload: str | None  # within the results folder


def publish(store: Store, plan: Publication, settings: Settings) -> Published:
    """Write grades.csv, the feedback, the reports and the upload. Hold the lock."""
    course = load_assignments(Path(plan.course))
    chosen = [each for each in course if plan.assignment in (None, each.name)]
    # Results of the course's other assignments stay, and keep their rows.
    known = [each for each in course if each in chosen or store.has(each.name)]
    adjustments = read_adjustments(store.folder / ADJUSTMENTS)
    gradebook = read_gradebook(Path(plan.gradebook)) if plan.gradebook else None
    history = open_history(store, course)

    paths, entries, warnings, report = [], [], [*plan.skipped], ClassReport()
    stale, data_files = 0, set[str]()
    for path in store.paths():
        if not (stored := store.read(path)):
            warnings.append(
                f"{path} is damaged, so it has no row. Grade that student again."
            )
            continue
        data_files.update((stored.data or {}).values())
        if store.is_copy(path, stored):
            warnings.append(f"{path} is a copy or was renamed, so it was not used.")
            continue
        paths.append(path)
        work = _fingerprint(stored, course)
        entries.append(raw_mark(stored.result, work, stored.earlier))
        report.add(stored.result, store.name(path))
        current = plan.checks.get(entries[-1].assignment, stored.marked_with)
        stale += stored.marked_with not in ("", current)
    if stale:
        warnings.append(
            f"{plural(stale, 'earlier result')} came from other checks or settings. "
            "Grade the whole class again."
        )
    warnings += _absent(plan, {store.name(path) for path in paths})
    marks, doubts, history = settle(
        entries, known, settings, adjustments, gradebook, history
    )
    warnings += doubts
    store.save_record(HISTORY, history)
    store.save_record(LAST_RUN, plan)
    store.drop_data_files(keep=data_files)

    outputs, upload = Outputs(store), None
    try:
        warnings += _write(outputs, "grades", {"grades.csv": grades_csv(marks)})
        # The marks past the last path are those of missing students, who have no files.
        students = dict(zip(paths, marks, strict=False))
        warnings += _write_students(store, outputs, students, plan)
        page = report.page(marks, warnings)
        warnings += _write(outputs, "report", {"report.html": page})
        if gradebook and gradebook.format != "roster":
            upload = f"upload/{Path(plan.gradebook).name}"
            data, lines = _filled(gradebook, chosen, marks, plan.column)
            warnings += lines + _write(outputs, upload, {upload: data})
    finally:
        outputs.save()
    return Published(marks, warnings, upload)


def open_history(store: Store, course: Sequence[Assignment]) -> DecisionHistory:
    """A folder of version 1 has none. Call this before its results are replaced."""
    if history := store.read_record(HISTORY, DecisionHistory):
        return history
    shown, outputs = {}, Outputs(store)
    outputs.adopt("report", ["report.html"])
    for path in store.paths():
        if (stored := store.read(path)) and not store.is_copy(path, stored):
            work, name = stored.result.submission, store.name(path)
            shown[work_key(work.assignment, work.student)] = _fingerprint(
                stored, course
            )
            outputs.adopt(f"pages/{name}", _page_names(name))
            outputs.adopt(
                f"sources/{name}", (f"sources/{name}/{f}" for f in work.files)
            )
    outputs.save()
    store.save_record(HISTORY, history := DecisionHistory(shown=shown))
    return history


def _fingerprint(stored: StoredResult, course: Sequence[Assignment]) -> str:
    name = stored.result.submission.assignment
    return stored.fingerprint([f for a in course if a.name == name for f in a.files])


def _absent(plan: Publication, names: set[str]) -> Iterator[str]:
    students: dict[str, list[str]] = {}
    for name in sorted(names.intersection(plan.absent)):
        folder, _, student = name.partition("/")
        students.setdefault(folder, []).append(student)
    for folder, who in students.items():
        yield (
            f"Not in this download, but still listed under {folder}: {listing(who)}. "
            f"If they have left or were renamed, run: grade remove --assignment {folder} "
            + (shlex.join(who) if len(who) <= 10 else "STUDENT...")
        )


def _write(outputs: Outputs, group: str, files: Files, stamp: str = "") -> list[str]:
    advice = f" Marks go in {ADJUSTMENTS}." if group == "grades" else ""
    return [
        f"{name} may have been edited, so it was moved to {kept} and written again.{advice}"
        for name, kept in outputs.write(group, files, stamp)
    ]


def _write_students(
    store: Store, outputs: Outputs, marks: dict[Path, Mark], plan: Publication
) -> Iterator[str]:
    """Write each student's files, unless they and what goes into them are unchanged."""
    reader: Reader = "revealed" if plan.reveal else "student"
    gone = {g for g in outputs.groups() if g.startswith(("pages/", "sources/"))}
    for path, mark in marks.items():
        name, stat = store.name(path), path.stat()
        groups = pages, sources = f"pages/{name}", f"sources/{name}"
        gone -= {pages, sources}
        stamp = digest(engine_digest(), reader, mark, stat.st_mtime_ns, stat.st_size)
        if all(outputs.is_current(group, stamp) for group in groups):
            continue
        if not (stored := store.read(path)):
            continue
        result = stored.result
        contents = (
            feedback_file(result, mark, reader),
            submission_page(result, mark, reader, name),
            submission_page(result, mark, "staff", name),
        )
        files = dict(zip(_page_names(name), contents, strict=True))
        yield from _write(outputs, pages, files, stamp)
        files = {f"{sources}/{n}": text for n, text in result.submission.files.items()}
        try:
            yield from _write(outputs, sources, files, stamp)
        except UserError as error:  # a student chose these names
            yield f"{sources} is incomplete. {error}"
    for group in gone:
        outputs.write(group, {})


def _page_names(name: str) -> tuple[str, ...]:
    return f"feedback/{name}.txt", f"feedback/{name}.html", f"staff/{name}.html"


def _filled(
    gradebook: Gradebook,
    chosen: list[Assignment],
    marks: list[Mark],
    column: str | None,
) -> tuple[bytes, list[str]]:
    graded = {mark.assignment for mark in marks}
    columns = {
        a.name: gradebook.column_for(a, column) for a in chosen if a.name in graded
    }
    return gradebook.filled(marks, columns)
