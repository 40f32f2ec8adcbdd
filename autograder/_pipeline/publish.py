"""The second half of a run: turn every stored result into marks and reports."""

import contextlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._diagnosis.causes import Reader
from autograder._feedback.class_report import ClassReport
from autograder._feedback.plain_text import feedback_file
from autograder._feedback.submission_page import submission_page
from autograder._files import read_folder
from autograder._gradebook import (
    Adjustments,
    Gradebook,
    Settings,
    grades_csv,
    raw_mark,
    settle,
)
from autograder._pipeline.store import UNKNOWN, Store, digest
from autograder._records import Mark
from autograder._text import plural

_STAMPS = "data/reported.json"


def publish(
    store: Store,
    assignments: Sequence[Assignment],
    checks: dict[str, str],
    settings: Settings,
    adjustments: Adjustments,
    gradebook: Gradebook | None,
    reader: Reader,
    warnings: list[str],
) -> list[Mark]:
    """Write grades.csv and the reports, adding to `warnings`."""
    paths, entries, stale = [], [], 0
    overview = ClassReport()
    for path in store.paths():
        if stored := store.load(path):
            result, marked_by = stored
            paths.append(path)
            entries.append(raw_mark(result))
            overview.add(result, _name(path))
            current = checks.get(result.submission.assignment, marked_by)
            stale += marked_by not in ("", current)
        else:
            warnings.append(
                f"{path} is damaged, so it has no row. Grade that student again."
            )
    if stale:
        warnings.append(
            f"{plural(stale, 'earlier result')} came from other checks or settings. "
            "Grade the whole class again."
        )
    marks, doubts = settle(entries, assignments, settings, adjustments, gradebook)
    warnings += doubts
    store.write("grades.csv", grades_csv(marks))
    # The marks past the last path are those of missing students, who have no files.
    _write_students(store, dict(zip(paths, marks, strict=False)), reader, warnings)
    store.write("report.html", overview.page(marks, warnings))
    return marks


def _write_students(
    store: Store, marks: dict[Path, Mark], reader: Reader, warnings: list[str]
) -> None:
    """Write each student's files, unless nothing that goes into them has changed."""
    package = Path(__file__).parents[1]
    look = digest(
        reader, [read_folder(package / name) for name in ("_feedback", "_diagnosis")]
    )
    before, stamps = {}, {}
    with contextlib.suppress(OSError, ValueError, TypeError):
        before = dict(json.loads((store.folder / _STAMPS).read_bytes()))
    (store.folder / _STAMPS).unlink(missing_ok=True)  # untrue, if this is interrupted
    for path, mark in marks.items():
        name, stat = _name(path), path.stat()
        pages, sources = _outputs(store, name)
        stamps[name] = digest(look, mark, stat.st_mtime_ns, stat.st_size)
        if before.get(name) == stamps[name] and all(
            each.exists() for each in (*pages, sources)
        ):
            continue
        if stored := store.load(path):
            result = stored[0]
            contents = (
                feedback_file(result, mark, reader),
                submission_page(result, mark, reader, name),
                submission_page(result, mark, "staff", name),
            )
            for page, content in zip(pages, contents, strict=True):
                store.write(page, content)
            try:
                _write_sources(sources, result.submission.files)
            except OSError as error:
                # A student chose these names, so they must not stop the run.
                warnings.append(f"sources/{name} is incomplete: {error.strerror}.")
                stamps[name] = ""
    for name in before.keys() - stamps.keys():
        if name.startswith(f"{UNKNOWN}/"):
            pages, sources = _outputs(store, name)
            shutil.rmtree(sources, ignore_errors=True)
            for page in pages:
                page.unlink(missing_ok=True)
    store.write(_STAMPS, json.dumps(stamps))


def _write_sources(folder: Path, files: Mapping[str, str]) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    for name, text in files.items():
        if "/" in name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8", "replace"))


def _name(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def _outputs(store: Store, name: str) -> tuple[list[Path], Path]:
    """A student's pages, and the folder of their sources."""
    pages = (f"feedback/{name}.txt", f"feedback/{name}.html", f"staff/{name}.html")
    return [store.folder / page for page in pages], store.folder / f"sources/{name}"
