"""One whole run of `grade PATH`. Start reading here."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._course.work import listing
from autograder._errors import UserError
from autograder._gradebook import ADJUSTMENTS_TEMPLATE, Settings
from autograder._gradebook.hand_marks import written_rubrics
from autograder._gradebook.journal import Journal, Topic, work_key
from autograder._gradebook.settings import program_path
from autograder._intake import read_submissions
from autograder._limits import Options
from autograder._pipeline.arrivals import Arrivals
from autograder._pipeline.fingerprints import digest, marked_with
from autograder._pipeline.gradebooks import Gradebooks
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.marking import MarkingJob, MarkingTally, mark_download
from autograder._pipeline.opening import stored_plan, upgrade_history
from autograder._pipeline.plan import (
    RECORD,
    Plan,
    SettingsFiles,
    flags_in_words,
    settings_of,
)
from autograder._pipeline.publish import Published, Scope, publish
from autograder._pipeline.staff_rows import ADJUSTMENTS, read_rows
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
class RunSummary:
    format: str
    submissions: int  # in this download
    marked: int  # the rest had not changed, or had nothing to mark
    published: Published
    settings: Settings
    remembered: list[str]  # for each assignment, the flags from earlier commands


def grade(
    request: RunRequest,
    progress: Callable[[int, int], None] = lambda done, total: None,
    starting: Callable[[Options], None] = lambda options: None,
) -> RunSummary:
    """Mark a download, and publish the assignments that it is for."""
    course = load_assignments(request.course)
    chosen = load_assignments(request.course, request.assignment)
    store = Store(request.out.resolve())
    if request.path.resolve().is_relative_to(store.folder):
        raise UserError(
            f"{request.path} is inside the results folder. Choose another --out."
        )
    with ExitStack() as stack:
        # Whatever can be wrong with the instructor's files is found before any marking,
        # and before a new folder is made.
        if is_locked := store.is_ours():
            stack.enter_context(store.locked())
        plan = replace(stored_plan(store), course=str(request.course.absolute()))
        journal = JournalFile(store.home).read(plan.last_edit)
        read_rows(store)
        written_rubrics(course, request.settings)
        format, arrivals = stack.enter_context(_read(request, chosen, plan, store))
        touched = [each for each in course if each.name in arrivals.counts]
        names = [each.name for each in touched]
        files = SettingsFiles({str(request.settings.path or ""): request.settings})
        plan = _planned(plan, names, request, files)
        settings = settings_of(plan, files)
        scope = Scope(
            names,
            needs_column=names,
            given_gradebook=names if request.gradebook else (),
        )
        written_rubrics(course, settings)
        begun = [each for each in course if each.name in plan.assignments]
        gradebooks = Gradebooks(store, plan, settings, begun, scope.given_gradebook)
        gradebooks.columns(names)
        jobs = {
            each.name: _job(each, plan, settings, request.portable, gradebooks)
            for each in touched
        }
        for job in list(jobs.values())[:1]:
            starting(job.options)

        if request.dry_run:
            store = stack.enter_context(store.trial())
        elif not is_locked:
            stack.enter_context(store.locked())
        if not (request.dry_run or (store.folder / ADJUSTMENTS).exists()):
            store.write(ADJUSTMENTS, ADJUSTMENTS_TEMPLATE)
        upgrade_history(store, plan)
        for name, job in jobs.items():
            plan = plan.changed(
                name, checks=job.checks, skipped=tuple(arrivals.warnings)
            )

        @cache
        def note_as_unfinished() -> None:
            store.save_record(RECORD, _unfinished(plan, arrivals, names))

        total = arrivals.counts.total()
        tally = mark_download(
            arrivals,
            jobs,
            store,
            request.jobs,
            lambda done: progress(done, total),
            note_as_unfinished,
        )
        _drop_recognised(tally, store, journal)
        published = publish(store, _finished(plan, arrivals, tally), scope, files)
    warnings = list(dict.fromkeys([*arrivals.warnings, *published.warnings]))
    if tally.kept:
        warnings.append(
            f"This download lacks the later work of {listing(tally.kept)}, which still "
            "counts. To go back to the earlier work, first use grade remove."
        )
    return RunSummary(
        format,
        tally.submissions,
        tally.marked,
        replace(published, warnings=warnings),
        settings,
        list(_remembered(plan, names, request)),
    )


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


def _unfinished(plan: Plan, arrivals: Arrivals, names: Iterable[str]) -> Plan:
    for name in names:
        size = max(arrivals.counts[name], plan.of(name).unfinished)
        plan = plan.changed(name, unfinished=size)
    return plan


def _finished(plan: Plan, arrivals: Arrivals, tally: MarkingTally) -> Plan:
    """A latecomer's run finishes no run of the class, and shows nobody to have left."""
    for name, absent in tally.absent.items():
        count = arrivals.counts[name]
        if 2 * count > plan.of(name).unfinished:
            plan = plan.changed(name, unfinished=0)
        plan = plan.changed(name, absent=tuple(absent) if len(absent) < count else ())
    return plan


def _drop_recognised(tally: MarkingTally, store: Store, journal: Journal) -> None:
    """Unrecognised work gives way to new work, unless it is for another assignment."""
    for path, name in tally.recognised:
        edits = journal.standing([work_key("", path.stem)])
        named = {edit.value for edit in edits if edit.topic is Topic.ASSIGNMENT}
        if named <= {name} and path.exists():
            store.set_aside(path)


def _remembered(plan: Plan, names: list[str], request: RunRequest) -> Iterator[str]:
    if request.reveal and len(names) > 1:
        yield f"The hidden checks of {listed(names)} are revealed."
    for name in names:
        own = plan.of(name)
        flags = {
            k: flag for k, flag in own.flags.items() if request.flags.get(k) is None
        }
        words = flags_in_words(flags)
        if own.settings_by_flag and not request.settings_by_flag:
            words = f"--settings {Path(own.settings).name} {words}".strip()
        if words:
            yield f"Remembered for {name}: {words}"
