"""The first half of a run: get a stored result for every submission of a download."""

import itertools
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._limits import Options
from autograder._pipeline.store import Store
from autograder._pipeline.workers import mark_all
from autograder._records import Result, Submission


def mark_download(
    submissions: Iterable[Submission],
    assignments: Sequence[Assignment],
    checks: dict[str, str],
    store: Store,
    options: Options,
    jobs: int,
    progress: Callable[[int], None],
) -> tuple[int, int]:
    """Return how many submissions there were, and how many had to be marked."""
    by_name = {assignment.name: assignment for assignment in assignments}
    done = itertools.count(1)
    seen: set[Path] = set()
    superseded: set[Path] = set()
    waiting: Counter[str] = Counter()
    with ExitStack() as stack:
        # Queued on disk, so that memory does not grow with the class.
        queues = {
            name: stack.enter_context(tempfile.TemporaryFile()) for name in by_name
        }
        for submission in submissions:
            name = submission.assignment
            seen.add(store.path(submission))
            superseded.add(store.path(replace(submission, assignment="")))
            if not (name and submission.files):
                title, points = (
                    (by_name[name].title, by_name[name].points) if name else ("", 0)
                )
                store.save(Result(submission, title, points), "")
            elif not _reuse(submission, store, checks[name]):
                pickle.dump(submission, queues[name])
                waiting[name] += 1
                continue
            progress(next(done))
        for name, count in waiting.items():
            queues[name].seek(0)
            queued: Iterator[Submission] = map(pickle.load, [queues[name]] * count)
            with closing(mark_all(by_name[name], queued, options, jobs)) as results:
                for result in results:
                    store.save(result, checks[name])
                    progress(next(done))
    for path in superseded - seen:  # unrecognised before, but not now
        path.unlink(missing_ok=True)
    return len(seen), waiting.total()


def _reuse(submission: Submission, store: Store, checks: str) -> bool:
    if not (stored := store.load(store.path(submission))):
        return False
    result, marked_by = stored
    # A result that the engine flagged may have been the machine's fault.
    if (
        marked_by != checks
        or result.submission.files != submission.files
        or result.review
    ):
        return False
    if result.submission != submission:
        store.save(replace(result, submission=submission), checks)
    return True
