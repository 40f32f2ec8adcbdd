"""Mark submissions on several cores. A worker that dies costs nothing but time."""

import contextlib
import errno
import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._pipeline.fingerprints import checks_digest, marking_digest
from autograder._records import Result, Submission
from autograder._runner import scratch
from autograder._runner.meter import Meter

_PATIENCE = 60  # CPU seconds of the checks' own, after which one must be in a loop
_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.ENFILE)

_Job = tuple[Assignment, Submission]
_Task = Callable[[Assignment, Any, Submission], object]  # the second is a Scorer


class Failed(NamedTuple):
    reason: str


def machine_fault(error: OSError) -> UserError:
    return UserError(
        f"Grading stopped through a fault of this machine: {error.strerror}. Its "
        "temporary folder may be full. Finished results are kept: mend that, and run "
        "this again."
    )


def mark_all(
    assignment: Assignment,
    submissions: Iterable[Submission],
    options: Options,
    jobs: int,
) -> Generator[Result, None, None]:
    """Yield results as they finish. Only a submission for each worker is in memory."""
    return mark_batches([(assignment, submissions)], options, jobs)


def mark_batches(
    batches: Sequence[tuple[Assignment, Iterable[Submission]]],
    options: Options,
    jobs: int,
) -> Generator[Result, None, None]:
    """The same for several assignments, such as the variants of one."""
    with contextlib.closing(run_batches(batches, options, jobs)) as answers:
        for (assignment, work), answer in answers:
            if isinstance(answer, Failed):
                reason = f"The grader failed twice on this submission, which is our fault: {answer.reason}"
                answer = Result(
                    work, assignment.title, assignment.points, review=(reason,)
                )
            yield answer


def run_batches(
    batches: Sequence[tuple[Assignment, Iterable[Submission]]],
    options: Options,
    jobs: int,
    task: _Task | None = None,
) -> Generator[tuple[_Job, Any], None, None]:
    """Yield each job with its Result, or with what `task` gives, or with a Failed."""
    programs = marking_digest(options.python)
    todo = [(assignment, iter(submissions)) for assignment, submissions in batches]
    workers: dict[Any, _Worker] = {}

    def next_job(own: Assignment | None = None) -> _Job | None:
        """Setting up takes time, so a worker keeps to its batch, then takes a free one."""
        taken = [worker.job[0] for worker in workers.values() if worker.job]
        for assignment, rest in sorted(
            todo, key=lambda b: (b[0] != own, b[0] in taken)
        ):
            if submission := next(rest, None):
                return assignment, submission
        return None

    def start(job: _Job, *, is_retry: bool = False) -> None:
        worker = _Worker(options, programs, task)
        workers[worker.pipe] = worker
        worker.give(job, is_retry)

    try:
        while len(workers) < jobs and (first := next_job()):
            start(first)
        while busy := [pipe for pipe, worker in workers.items() if worker.job]:
            for pipe in wait(busy, 1) or [p for p in busy if workers[p].is_stuck()]:
                worker = workers[pipe]
                (assignment, submission), answer = worker.take()
                if not isinstance(answer, Failed):
                    worker.give(next_job(assignment))
                    yield (assignment, submission), answer
                    continue
                workers.pop(pipe).stop()
                if not worker.is_retry:
                    start((assignment, submission), is_retry=True)
                    continue
                if following := next_job(assignment):
                    start(following)
                yield (assignment, submission), answer
    finally:
        for worker in workers.values():
            worker.pipe.close()
        for worker in workers.values():
            worker.stop()


class _Worker:
    def __init__(self, options: Options, programs: str, task: _Task | None) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.job: _Job | None = None
        self.is_retry = False
        self._patience = _PATIENCE * (1 + options.limits.cpu_seconds)
        # Its temporary files go here, so that either process can remove them.
        self._folder = tempfile.mkdtemp(prefix="cardlab-")
        self._process = context.Process(
            target=_serve, args=(options, programs, task, theirs, self._folder)
        )
        with theirs, _ignoring_ctrl_c():
            self._process.start()

    def give(self, job: _Job | None, is_retry: bool = False) -> None:
        assert self._process.pid
        self.job, self.is_retry = job, is_retry
        self._meter = Meter(self._process.pid)
        with contextlib.suppress(OSError):  # take() will find out why
            self.pipe.send(job)

    def is_stuck(self) -> bool:
        self._meter.read()
        return self._meter.cpu > self._patience

    def take(self) -> tuple[_Job, Any]:
        assert self.job
        try:
            answer = self.pipe.recv() if self.pipe.poll() else "a check never ended."
        except (EOFError, OSError):
            answer = "its worker process ended."
        if isinstance(answer, UserError):
            raise answer
        return self.job, Failed(answer) if isinstance(answer, str) else answer

    def stop(self) -> None:
        self.pipe.close()
        self._process.join(0 if self.job else 5)
        children = _children(self._process.pid) if self._process.is_alive() else []
        self._process.kill()
        self._process.join()
        _clear_up(children, self._folder)


def _children(pid: int | None) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _clear_up(processes: list[psutil.Process], folder: str) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    for _ in range(20):  # a killed process takes a moment to let go of its files
        with contextlib.suppress(OSError):
            scratch.empty(Path(folder))
            Path(folder).rmdir()
        if not Path(folder).exists():
            break
        time.sleep(0.05)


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


def _serve(
    options: Options, programs: str, task: _Task | None, pipe: Any, folder: str
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass it down
    tempfile.tempdir = folder
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()

    def mark_from(first: _Job, mark: Callable[[Submission], object]) -> _Job | None:
        """Return the first job that is for another assignment."""
        job: _Job | None = first
        while job and job[0] == first[0]:
            pipe.send(mark(job[1]))
            job = pipe.recv()
        return job

    # Each imports what it needs, so that a run with nothing to mark never loads pytest.
    def mark_code(first: _Job) -> _Job | None:
        from autograder._pipeline.caching import CachingSandbox, CachingScorer
        from autograder._scoring.collection import with_scorer
        from autograder._scoring.scorer import Scorer

        def use(scorer: Scorer) -> _Job | None:
            if task:
                return mark_from(first, partial(task, first[0], scorer))
            key = programs + checks_digest(first[0], options)
            return mark_from(first, CachingScorer(scorer, key).mark)

        make_sandbox = partial(CachingSandbox, programs=programs)
        return with_scorer(first[0], options, use, make_sandbox)

    def mark_notebooks(first: _Job) -> _Job | None:
        from autograder._cell_marking.scorer import notebook_scorer

        with notebook_scorer(first[0], options) as scorer:
            scorer.require_ready()
            return mark_from(first, scorer.mark)

    try:
        job = pipe.recv()
        while job:
            job = mark_notebooks(job) if job[0].notebooks else mark_code(job)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _EXHAUSTED:
            error = machine_fault(error)
        with contextlib.suppress(OSError):
            pipe.send(
                error if isinstance(error, UserError) else f"{type(error).__name__}."
            )
    _clear_up([], folder)


def _end_with_parent(folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _clear_up(_children(os.getpid()), folder)
        os._exit(1)
