"""The first half of a run: get a stored result for every submission of a download."""

import itertools
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from autograder._course.assignment import Assignment
from autograder._course.work import folded
from autograder._intake import HandIn, Skipped
from autograder._limits import Options
from autograder._pipeline.store import UNKNOWN, Store, data_digests
from autograder._pipeline.workers import machine_fault, mark_all
from autograder._records import Result, Submission


@dataclass(frozen=True)
class MarkingTally:
    submissions: int
    marked: int  # the rest had not changed, or had nothing to mark
    skipped: tuple[str, ...]  # warnings
    absent: tuple[str, ...]  # stored results, like blackjack/ada, that were not seen


def mark_download(
    download: Iterable[HandIn | Skipped],
    assignments: Sequence[Assignment],
    checks: dict[str, str],
    store: Store,
    options: Options,
    jobs: int,
    progress: Callable[[int], None],
) -> MarkingTally:
    by_name = {assignment.name: assignment for assignment in assignments}
    done = itertools.count(1)
    seen: set[Path] = set()
    superseded: set[Path] = set()
    waiting: Counter[str] = Counter()
    skipped, attempts = [], store.attempts()
    places: dict[tuple[str, str, str], tuple[Path, tuple[str, ...]]] = {}
    marked = 0
    with ExitStack() as stack:
        # Queued on disk, so that memory does not grow with the class.
        queues = {
            name: stack.enter_context(tempfile.TemporaryFile()) for name in by_name
        }
        for found in download:
            if isinstance(found, Skipped):
                skipped.append(found.warning)
                continue
            submission, name = found.submission, found.submission.assignment
            seen.add(store.path(submission))
            superseded.add(store.path(replace(submission, assignment="")))
            own = store.path(submission)
            works = {own: found} | {
                store.attempt_path(w): HandIn(w) for w in found.others
            }
            for path in set(attempts.get(store.name(own), ())) - works.keys():
                path.unlink(missing_ok=True)
            for path, each in works.items():
                work = each.submission
                if not (name and work.files):
                    title, points = (
                        (by_name[name].title, by_name[name].points) if name else ("", 0)
                    )
                    store.save(Result(work, title, points), "", each.earlier, path)
                elif not _reuse(each, path, store, checks[name]):
                    _enqueue(work, queues[name])
                    places[name, work.student, work.source] = path, each.earlier
                    waiting[name] += 1
            if (name, submission.student, submission.source) not in places:
                progress(next(done))
        for name, count in waiting.items():
            queues[name].seek(0)
            queued: Iterator[Submission] = map(pickle.load, [queues[name]] * count)
            with closing(mark_all(by_name[name], queued, options, jobs)) as results:
                for result in results:
                    work = result.submission
                    path, earlier = places[name, work.student, work.source]
                    store.save(result, checks[name], earlier, path)
                    if path in seen:
                        marked += 1
                        progress(next(done))
    for path in superseded - seen:  # unrecognised before, but not now
        path.unlink(missing_ok=True)
    folders = {UNKNOWN, *(path.parent.name for path in seen)}
    present = {folded(store.name(path)) for path in seen}
    names = [store.name(path) for path in store.paths() if path.parent.name in folders]
    absent = tuple(name for name in names if folded(name) not in present)
    return MarkingTally(len(seen), marked, tuple(skipped), absent)


def _enqueue(submission: Submission, queue: IO[bytes]) -> None:
    try:
        pickle.dump(submission, queue)
        queue.flush()
    except OSError as error:
        with suppress(OSError):  # or closing it later would fail again, and hide this
            queue.close()
        raise machine_fault(error) from None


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
        or result.review
    ):
        return False
    if (old, stored.earlier) != (replace(new, data={}), found.earlier):
        store.save(replace(result, submission=new), checks, found.earlier, path)
    return True
