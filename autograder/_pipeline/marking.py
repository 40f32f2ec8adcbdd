"""The first half of a run: get a stored result for every submission of a download."""

import itertools
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._course.work import folded
from autograder._intake import HandIn
from autograder._limits import Options
from autograder._pipeline.arrivals import Queue
from autograder._pipeline.later_work import later_work
from autograder._pipeline.store import Store, data_digests
from autograder._pipeline.variant_marking import mark_dealt
from autograder._pipeline.workers import mark_all
from autograder._records import Result
from autograder._variants.dealer import Dealer


@dataclass(frozen=True)
class MarkingJob:
    """How to mark one assignment."""

    assignment: Assignment
    options: Options
    checks: str  # a digest of both
    dealer: Dealer
    last_attempt_counts: bool


@dataclass(frozen=True)
class MarkingTally:
    submissions: int
    marked: int  # the rest had not changed, or had nothing to mark
    absent: dict[str, list[str]]  # by assignment: stored students who were not seen
    # Results that were not recognised before, and what their students' new work is for.
    recognised: list[tuple[Path, str]]
    kept: list[str]  # the students whose stored work is later than the download's


def mark_download(
    download: Iterable[HandIn],
    jobs: Mapping[str, MarkingJob],
    store: Store,
    workers: int,
    progress: Callable[[int], None],
    before_saving: Callable[[], None],
) -> MarkingTally:
    """Store a result for each hand-in. `before_saving` is called before each new mark."""
    done = itertools.count(1)
    seen: set[Path] = set()
    recognised, kept, attempts = [], [], store.attempts()
    places: dict[tuple[str, str, str], tuple[Path, tuple[str, ...]]] = {}
    marked = 0
    with ExitStack() as stack:
        queues = {n: Queue(stack.enter_context(tempfile.TemporaryFile())) for n in jobs}
        for found in download:
            submission, name = found.submission, found.submission.assignment
            seen.add(own := store.path(submission))
            unknown = store.path(replace(submission, assignment=""))
            if name and unknown.exists():
                recognised.append((unknown, name))
            others = attempts.get(store.name(own), [])
            if (
                name
                and jobs[name].last_attempt_counts
                and (later := later_work(found, store, others))
            ):
                found, submission = later, later.submission
                kept.append(submission.student)
            works = {own: found} | {
                store.attempt_path(w): HandIn(w) for w in found.others
            }
            for path in set(others) - works.keys():
                path.unlink(missing_ok=True)
            for path, each in works.items():
                work = (
                    jobs[name].dealer.dealt(each.submission)
                    if name
                    else each.submission
                )
                each = replace(each, submission=work)
                if not (name and work.files):
                    before_saving()
                    store.save(_unmarked(each, jobs.get(name)), "", each.earlier, path)
                elif not _reuse(each, path, store, jobs[name].checks):
                    queues[name].add(HandIn(work))
                    places[name, work.student, work.source] = path, each.earlier
            if (name, submission.student, submission.source) not in places:
                progress(next(done))
        for name, job in jobs.items():
            if not queues[name]:
                continue
            queued = (each.submission for each in queues[name])
            if job.dealer.deal.count:
                results = mark_dealt(job.dealer, queued, job.options, workers)
            else:
                results = mark_all(job.assignment, queued, job.options, workers)
            with closing(results):
                for result in results:
                    work = result.submission
                    path, earlier = places[name, work.student, work.source]
                    before_saving()
                    store.save(result, job.checks, earlier, path)
                    if path in seen:
                        marked += 1
                        progress(next(done))
    present = {folded(store.name(path)) for path in seen}
    absent: dict[str, list[str]] = {name: [] for name in jobs}
    for path in store.paths():
        if path.parent.name in absent and folded(store.name(path)) not in present:
            absent[path.parent.name].append(path.stem)
    recognised = [(path, name) for path, name in recognised if path not in seen]
    return MarkingTally(len(seen), marked, absent, recognised, kept)


def _unmarked(found: HandIn, job: MarkingJob | None) -> Result:
    if not job:
        return Result(found.submission)
    return Result(found.submission, job.assignment.title, job.assignment.points)


def _reuse(found: HandIn, path: Path, store: Store, checks: str) -> bool:
    new = found.submission
    if not (stored := store.read(path)):
        return False
    result, old = stored.result, stored.result.submission
    # A result that the engine flagged may have been the machine's fault.
    if (
        stored.marked_with != checks
        or (old.files, stored.data, old.left_out)
        != (new.files, data_digests(new), new.left_out)
        or old.variant != new.variant
        or result.review
    ):
        return False
    if (old, stored.earlier) != (replace(new, data={}), found.earlier):
        store.save(replace(result, submission=new), checks, found.earlier, path)
    return True
