"""One whole run of `grade PATH`. Start reading here."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._gradebook import (
    ADJUSTMENTS_TEMPLATE,
    Gradebook,
    Settings,
    read_adjustments,
    read_gradebook,
)
from autograder._intake import HandIn, read_submissions
from autograder._limits import Options
from autograder._pipeline.marking import mark_download
from autograder._pipeline.publish import publish
from autograder._pipeline.store import Store, marked_with
from autograder._records import Mark


def all_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@dataclass(frozen=True)
class RunRequest:
    path: Path
    out: Path
    course: Path
    settings: Settings
    assignment: str | None = None
    jobs: int = field(default_factory=all_cores)
    portable: bool = False
    reveal: bool = False
    attempt: Literal["last", "first"] = "last"
    gradebook: Path | None = None
    column: str | None = None

    @property
    def options(self) -> Options:
        return Options(self.settings.limits, self.settings.secret, self.portable)


@dataclass(frozen=True)
class RunSummary:
    format: str
    submissions: int  # in this download
    marked: int  # the rest had not changed, or had nothing to mark
    marks: list[Mark]
    warnings: list[str]
    upload: Path | None


def grade(
    request: RunRequest, progress: Callable[[int, int], None] = lambda done, total: None
) -> RunSummary:
    # Everything that can be wrong with the instructor's files is found before marking.
    course = load_assignments(request.course)
    chosen = load_assignments(request.course, request.assignment)
    store = Store(request.out.resolve())
    if request.path.resolve().is_relative_to(store.folder):
        raise UserError(
            f"{request.path} is inside the results folder. Choose another --out."
        )
    adjustments_file = store.folder / "adjustments.csv"
    adjustments = read_adjustments(adjustments_file)
    gradebook = read_gradebook(request.gradebook) if request.gradebook else None
    if gradebook and gradebook.columns and (request.column or len(chosen) == 1):
        gradebook.column_for(chosen[0], request.column)  # refuse a bad one early
    checks = {each.name: marked_with(each, request.options) for each in chosen}
    download = read_submissions(
        request.path, chosen, attempt=request.attempt, ignore=[store.folder]
    )
    with download, store.locked():
        if not adjustments_file.exists():
            store.write(adjustments_file, ADJUSTMENTS_TEMPLATE)
        total = len(download)
        seen, marked = mark_download(
            (f.submission for f in download if isinstance(f, HandIn)),
            chosen,
            checks,
            store,
            request.options,
            request.jobs,
            lambda done: progress(done, total),
        )
        warnings = list[str]()
        # Results of the course's other assignments stay, and keep their rows.
        known = [a for a in course if a in chosen or store.has(a.name)]
        marks = publish(
            store,
            known,
            checks,
            request.settings,
            adjustments,
            gradebook,
            "revealed" if request.reveal else "student",
            warnings,
        )
        upload = _fill(gradebook, request, chosen, marks, store, warnings)
    return RunSummary(download.format, seen, marked, marks, warnings, upload)


def _fill(
    gradebook: Gradebook | None,
    request: RunRequest,
    chosen: list[Assignment],
    marks: list[Mark],
    store: Store,
    warnings: list[str],
) -> Path | None:
    if not (gradebook and request.gradebook) or gradebook.format == "roster":
        return None
    graded = {mark.assignment for mark in marks}
    columns = {
        a.name: gradebook.column_for(a, request.column)
        for a in chosen
        if a.name in graded
    }
    data, lines = gradebook.filled(marks, columns)
    warnings += lines
    store.write(Path("upload", request.gradebook.name), data)
    return request.out / "upload" / request.gradebook.name
