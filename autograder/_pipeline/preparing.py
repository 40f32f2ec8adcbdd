"""From what a run was asked to do to what it will mark, with nothing written yet.

Whatever can be wrong with the instructor's files is found here, before any marking.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._gradebook import Settings
from autograder._gradebook.hand_marks import written_rubrics
from autograder._gradebook.journal import Journal
from autograder._gradebook.settings import program_path
from autograder._intake import read_submissions
from autograder._pipeline.arrivals import Arrivals
from autograder._pipeline.fingerprints import digest, marked_with
from autograder._pipeline.gradebooks import Gradebooks
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.marking import MarkingJob
from autograder._pipeline.opening import stored_plan
from autograder._pipeline.plan import (
    Plan,
    SettingsFiles,
    settings_of,
)
from autograder._pipeline.staff_rows import read_rows
from autograder._pipeline.store import Store
from autograder._text import listed
from autograder._variants.dealer import dealer_for

Attempt = Literal["last", "first"]


@dataclass(frozen=True)
class RunRequest:
    """A flag that is None was not given, so each assignment keeps what it had."""

    path: Path
    out: Path
    course: Path
    settings: Settings
    assignment: str | None = None
    jobs: int = 1
    portable: bool = False
    dry_run: bool = False
    settings_by_flag: bool = False
    reveal: bool | None = None
    attempt: Attempt | None = None
    gradebook: Path | None = None
    column: str | None = None
    python: str | None = None
    limits: dict[str, float | None] = field(default_factory=dict)

    @property
    def flags(self) -> dict[str, Any]:
        return self.limits | {
            "gradebook": self.gradebook and str(self.gradebook.absolute()),
            "column": self.column,
            "reveal": self.reveal,
            "python": self.python and program_path(self.python, Path.cwd()),
            "attempt": self.attempt,
        }


@dataclass(frozen=True)
class PreparedRun:
    format: str  # the download's
    arrivals: Arrivals
    jobs: dict[str, MarkingJob]  # for each assignment that the download has work for
    plan: Plan
    files: SettingsFiles
    journal: Journal


@contextmanager
def prepared(request: RunRequest, store: Store) -> Iterator[PreparedRun]:
    course = load_assignments(request.course)
    chosen = load_assignments(request.course, request.assignment)
    plan = replace(stored_plan(store), course=str(request.course.absolute()))
    journal = JournalFile(store.home).read(plan.last_edit)
    read_rows(store)
    written_rubrics(course, request.settings)
    with _read(request, chosen, plan, store) as (format, arrivals):
        touched = [each for each in course if each.name in arrivals.counts]
        names = [each.name for each in touched]
        files = SettingsFiles({str(request.settings.path or ""): request.settings})
        plan = _planned(plan, names, request, files)
        settings = settings_of(plan, files)
        written_rubrics(course, settings)
        begun = [each for each in course if each.name in plan.assignments]
        given = names if request.gradebook else []
        gradebooks = Gradebooks(store, plan, settings, begun, given)
        gradebooks.columns(needed=names)
        jobs = {
            each.name: _job(each, plan, settings, request.portable, gradebooks)
            for each in touched
        }
        skipped = tuple(arrivals.warnings)
        for name, job in jobs.items():
            plan = plan.changed(name, checks=job.checks, skipped=skipped)
        yield PreparedRun(format, arrivals, jobs, plan, files, journal)


@contextmanager
def _read(
    request: RunRequest, chosen: list[Assignment], plan: Plan, store: Store
) -> Iterator[tuple[str, Arrivals]]:
    """Yield the download's format and its work, with the attempts that count."""
    attempt: Attempt = request.attempt or "last"
    for _ in range(2):  # which attempt is remembered depends on what the work is for
        download = read_submissions(
            request.path, chosen, attempt=attempt, ignore=[store.folder]
        )
        with download, tempfile.TemporaryFile() as file:
            arrivals = Arrivals(download, store, file)
            names = filter(None, arrivals.counts)
            wanted = {request.attempt or plan.of(name).attempt for name in names}
            if wanted <= {attempt}:
                yield download.format, arrivals
                return
        attempt = "first"
    raise UserError(
        "The assignments in this download count different attempts. Give --assignment."
    )


def _planned(
    plan: Plan, names: list[str], request: RunRequest, files: SettingsFiles
) -> Plan:
    """Return the plan with this run's flags, for this run's assignments alone."""
    if request.column and len(names) > 1:
        raise UserError(
            f"This download has work for {listed(names)}, which would share a column. "
            "Give --assignment."
        )
    path = str(request.settings.path or "")
    if not request.settings_by_flag and (path or not Path(plan.settings).is_file()):
        plan = replace(plan, settings=path)
    for name, own in plan.assignments.items():
        if not (own.settings_by_flag or Path(own.settings).is_file()):
            plan = plan.changed(name, settings="")  # it goes by the folder's, if any
    for name in names:
        own = plan.of(name)
        stays = own.settings_by_flag or (not path and Path(own.settings).is_file())
        if request.settings_by_flag or not stays:
            plan = plan.changed(
                name, settings=path, settings_by_flag=request.settings_by_flag
            )
    plan = replace(plan, graded_last=tuple(names) or plan.graded_last)
    return plan.with_flags(names, request.flags, files)


def _job(
    assignment: Assignment,
    plan: Plan,
    settings: Settings,
    portable: bool,
    gradebooks: Gradebooks,
) -> MarkingJob:
    name, assignment = assignment.name, settings.applied_to(assignment)
    options = settings.of(name).options(portable)
    checks = marked_with(assignment, options)
    dealer = dealer_for(assignment, settings, gradebooks.books.get(name))
    if dealer.deal.count:  # work is compared with every variant that is dealt
        checks = digest(checks, dealer.deal.count)
    return MarkingJob(
        assignment, options, checks, dealer, plan.of(name).attempt == "last"
    )
