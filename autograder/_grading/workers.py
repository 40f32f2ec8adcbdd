"""Mark submissions on several cores. A worker that dies costs nothing but time."""

import contextlib
import multiprocessing
import signal
import threading
from collections.abc import Generator, Iterable, Iterator
from multiprocessing.connection import wait
from typing import Any

from autograder._course import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._records import Result, Submission


def mark_all(
    assignment: Assignment,
    submissions: Iterable[Submission],
    options: Options,
    jobs: int,
) -> Generator[Result, None, None]:
    """Yield results as they finish. Only a submission for each worker is in memory."""
    todo = iter(submissions)
    workers: dict[Any, _Worker] = {}

    def start(submission: Submission, *, is_retry: bool = False) -> None:
        worker = _Worker(assignment, options)
        workers[worker.pipe] = worker
        worker.give(submission, is_retry)

    try:
        for _, submission in zip(range(jobs), todo, strict=False):
            start(submission)
        while busy := [pipe for pipe, worker in workers.items() if worker.submission]:
            for pipe in wait(busy):
                worker = workers[pipe]
                submission, answer = worker.take()
                if isinstance(answer, Result):
                    worker.give(next(todo, None))
                    yield answer
                    continue
                workers.pop(pipe).stop()
                if not worker.is_retry:
                    start(submission, is_retry=True)
                    continue
                if following := next(todo, None):
                    start(following)
                reason = f"The grader failed twice on this submission, which is our fault: {answer}"
                yield Result(
                    submission, assignment.title, assignment.points, review=(reason,)
                )
    finally:
        for worker in workers.values():
            worker.pipe.close()
        for worker in workers.values():
            worker.stop()


class _Worker:
    def __init__(self, assignment: Assignment, options: Options) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.submission: Submission | None = None
        self.is_retry = False
        self._process = context.Process(
            target=_serve, args=(assignment, options, theirs)
        )
        with theirs, _ignoring_ctrl_c():
            self._process.start()

    def give(self, submission: Submission | None, is_retry: bool = False) -> None:
        self.submission, self.is_retry = submission, is_retry
        with contextlib.suppress(OSError):  # take() will find out why
            self.pipe.send(submission)

    def take(self) -> tuple[Submission, Result | str]:
        assert self.submission
        try:
            answer = self.pipe.recv()
        except (EOFError, OSError):
            answer = "its worker process ended."
        if isinstance(answer, UserError):
            raise answer
        return self.submission, answer

    def stop(self) -> None:
        self.pipe.close()
        self._process.join(0 if self.submission else 5)
        self._process.terminate()
        self._process.join()


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A worker inherits this, and so leaves Ctrl-C to the main process."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(assignment: Assignment, options: Options, pipe: Any) -> None:
    # Imported here, so that a run with nothing to mark never loads pytest.
    from autograder._checking.collect import with_marker
    from autograder._checking.marking import Marker

    def loop(marker: Marker) -> None:
        marker.record(public=False)
        while submission := pipe.recv():
            pipe.send(marker.mark(submission))

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    with contextlib.suppress(KeyboardInterrupt, OSError):
        try:
            with_marker(assignment, options, loop)
        except Exception as error:
            pipe.send(
                error if isinstance(error, UserError) else f"{type(error).__name__}."
            )
