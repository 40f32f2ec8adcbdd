"""One whole run of `grade PATH`. Start reading here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._gradebook import (
    ADJUSTMENTS_TEMPLATE,
    Settings,
    read_adjustments,
    read_gradebook,
)
from autograder._gradebook.hand_marks import written_rubrics
from autograder._intake import read_submissions
from autograder._limits import Options
from autograder._pipeline.fingerprints import marked_with
from autograder._pipeline.ledger import ADJUSTMENTS, LAST_RUN, Publication
from autograder._pipeline.marking import mark_download
from autograder._pipeline.publish import (
    Published,
    open_history,
    publish,
)
from autograder._pipeline.store import Store


@dataclass(frozen=True)
class RunRequest:
    path: Path
    out: Path
    course: Path
    settings: Settings
    assignment: str | None = None
    jobs: int = 1
    portable: bool = False
    reveal: bool = False
    attempt: Literal["last", "first"] = "last"
    gradebook: Path | None = None
    column: str | None = None

    @property
    def options(self) -> Options:
        return self.settings.options(self.portable)


@dataclass(frozen=True)
class RunSummary:
    format: str
    submissions: int  # in this download
    marked: int  # the rest had not changed, or had nothing to mark
    published: Published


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
    adjustments_file = store.folder / ADJUSTMENTS
    read_adjustments(adjustments_file)
    written_rubrics(course, request.settings)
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
        open_history(store, course)
        last = store.read_record(LAST_RUN, Publication)
        total = len(download)
        tally = mark_download(
            download,
            chosen,
            checks,
            store,
            request.options,
            request.jobs,
            lambda done: progress(done, total),
        )
        plan = Publication(
            course=str(request.course.absolute()),
            settings=str(request.settings.path or ""),
            gradebook=str(request.gradebook.absolute()) if request.gradebook else "",
            column=request.column,
            assignment=request.assignment,
            reveal=request.reveal,
            checks=checks,
            skipped=tally.skipped,
            absent=() if download.format == "one submission" else tally.absent,
            worksheets=last.worksheets if last else {},
        )
        published = publish(store, plan, request.settings)
    return RunSummary(download.format, tally.submissions, tally.marked, published)
