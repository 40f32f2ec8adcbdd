"""One whole run of `grade PATH`. Start reading here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from autograder._course.work import listing
from autograder._errors import UserError
from autograder._gradebook import ADJUSTMENTS_TEMPLATE, Settings
from autograder._gradebook.journal import Journal, Topic, work_key
from autograder._limits import Options
from autograder._pipeline.arrivals import Arrivals
from autograder._pipeline.marking import MarkingTally, mark_download
from autograder._pipeline.opening import upgrade_history
from autograder._pipeline.plan import (
    RECORD,
    Plan,
    flags_in_words,
    settings_of,
)
from autograder._pipeline.preparing import PreparedRun, RunRequest, prepared
from autograder._pipeline.publish import Published, Scope, publish
from autograder._pipeline.staff_rows import ADJUSTMENTS
from autograder._pipeline.store import Store
from autograder._text import listed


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
    store = Store(request.out.resolve())
    if request.path.resolve().is_relative_to(store.folder):
        raise UserError(
            f"{request.path} is inside the results folder. Choose another --out."
        )
    with ExitStack() as stack:
        # Locking makes the folder, so a new one waits until the request is known good.
        if is_locked := store.is_ours():
            stack.enter_context(store.locked())
        run = stack.enter_context(prepared(request, store))
        names = list(run.jobs)
        if names:
            starting(run.jobs[names[0]].options)
        if request.dry_run:
            store = stack.enter_context(store.trial())
        elif not is_locked:
            stack.enter_context(store.locked())
        tally = _mark(run, store, request.jobs, progress)
        scope = Scope(names, names, given_gradebook=names if request.gradebook else ())
        plan = _finished(run.plan, run.arrivals, tally)
        published = publish(store, plan, scope, run.files)
    warnings = list(dict.fromkeys([*run.arrivals.warnings, *published.warnings]))
    if tally.kept:
        warnings.append(
            f"This download lacks the later work of {listing(tally.kept)}, which still "
            "counts. To go back to the earlier work, first use grade remove."
        )
    return RunSummary(
        run.format,
        tally.submissions,
        tally.marked,
        replace(published, warnings=warnings),
        settings_of(plan, run.files),
        list(_remembered(plan, names, request)),
    )


def _mark(
    run: PreparedRun, store: Store, workers: int, progress: Callable[[int, int], None]
) -> MarkingTally:
    if not (store.is_trial or (store.folder / ADJUSTMENTS).exists()):
        store.write(ADJUSTMENTS, ADJUSTMENTS_TEMPLATE)
    upgrade_history(store, run.plan)

    @cache  # so that it happens once
    def note_as_unfinished() -> None:
        store.save_record(RECORD, _unfinished(run.plan, run.arrivals, run.jobs))

    total = run.arrivals.counts.total()
    tally = mark_download(
        run.arrivals,
        run.jobs,
        store,
        workers,
        lambda done: progress(done, total),
        note_as_unfinished,
    )
    _drop_recognised(tally, store, run.journal)
    return tally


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
