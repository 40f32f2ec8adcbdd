"""Mark submissions on several cores. A worker that dies costs nothing but time."""

import contextlib
from collections.abc import Generator, Iterable, Sequence
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._pipeline.fingerprints import marking_digest
from autograder._pipeline.worker_loop import Job, Orders, Task
from autograder._pipeline.worker_process import next_process
from autograder._records import Result, Submission
from autograder._runner.meter import Meter

_PATIENCE = 60  # CPU seconds of the checks' own, after which one must be in a loop


class Failed(NamedTuple):
    reason: str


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
    task: Task | None = None,
) -> Generator[tuple[Job, Any], None, None]:
    """Yield each job with its Result, or with what `task` gives, or with a Failed."""
    orders = Orders(options, marking_digest(options.python), task)
    todo = [(assignment, iter(submissions)) for assignment, submissions in batches]
    workers: dict[Any, _Worker] = {}

    def next_job(own: Assignment | None = None) -> Job | None:
        """Setting up takes time, so a worker keeps to its batch, then takes a free one."""
        taken = [worker.job[0] for worker in workers.values() if worker.job]
        for assignment, rest in sorted(
            todo, key=lambda b: (b[0] != own, b[0] in taken)
        ):
            if submission := next(rest, None):
                return assignment, submission
        return None

    def start(job: Job, *, is_retry: bool = False) -> None:
        worker = _Worker(orders)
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
    def __init__(self, orders: Orders) -> None:
        self._process = next_process()
        self.pipe = self._process.pipe
        self.job: Job | None = None
        self.is_retry = False
        self._patience = _PATIENCE * (1 + orders.options.limits.cpu_seconds)
        self._send(orders)

    def give(self, job: Job | None, is_retry: bool = False) -> None:
        self.job, self.is_retry = job, is_retry
        self._meter = Meter(self._process.pid)
        self._send(job)

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # take() will find out why
            self.pipe.send(message)

    def is_stuck(self) -> bool:
        self._meter.read()
        return self._meter.cpu > self._patience

    def take(self) -> tuple[Job, Any]:
        assert self.job
        try:
            answer = self.pipe.recv() if self.pipe.poll() else "a check never ended."
        except (EOFError, OSError):
            answer = "its worker process ended."
        if isinstance(answer, UserError):
            raise answer
        return self.job, Failed(answer) if isinstance(answer, str) else answer

    def stop(self) -> None:
        self._process.stop(wait=0 if self.job else 5)
