"""The second half of a run: turn every stored result into marks and reports."""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

from autograder._course import Assignment
from autograder._feedback.causes import Reader
from autograder._feedback.text import feedback_file
from autograder._files import read_folder
from autograder._grading.store import UNKNOWN, Store, digest
from autograder._marks import (
    Adjustments,
    Gradebook,
    Settings,
    entry_of,
    grades_csv,
    settle,
)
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
    for path in store.paths():
        if stored := store.load(path):
            result, marked_by = stored
            paths.append(path)
            entries.append(entry_of(result))
            stale += marked_by not in (
                "",
                checks.get(result.submission.assignment, marked_by),
            )
        else:
            warnings.append(
                f"{path} is damaged, so it has no row. Grade that student again."
            )
    if stale:
        warnings.append(
            f"{plural(stale, 'earlier result')} came from other checks or settings. Grade the whole class again."
        )
    marks, doubts = settle(entries, assignments, settings, adjustments, gradebook)
    warnings += doubts
    _write_feedback(store, dict(zip(paths, marks, strict=False)), reader)
    store.write("grades.csv", grades_csv(marks))
    return marks


def _write_feedback(store: Store, marks: dict[Path, Mark], reader: Reader) -> None:
    """Write each student's files, unless nothing that goes into them has changed."""
    package = Path(__file__).parents[1]
    look = digest(
        reader, [read_folder(package / name) for name in ("_feedback", "_reports")]
    )
    before, stamps = {}, {}
    with contextlib.suppress(OSError, ValueError):
        before = json.loads((store.folder / _STAMPS).read_bytes())
    (store.folder / _STAMPS).unlink(missing_ok=True)  # untrue, if this is interrupted
    for path, mark in marks.items():
        name = f"{path.parent.name}/{path.stem}"
        stamps[name] = digest(look, mark, path.stat().st_mtime_ns, path.stat().st_size)
        is_fresh = before.get(name) == stamps[name] and all(
            f.exists() for f in _files(store, name)
        )
        if not is_fresh and (stored := store.load(path)):
            contents = [feedback_file(stored[0], mark, reader)]
            for file, content in zip(_files(store, name), contents, strict=True):
                store.write(file, content)
    for name in before.keys() - stamps.keys():
        if name.startswith(UNKNOWN):
            for file in _files(store, name):
                file.unlink(missing_ok=True)
    store.write(_STAMPS, json.dumps(stamps))


def _files(store: Store, name: str) -> list[Path]:
    return [store.folder / f"feedback/{name}.txt"]
