"""What a worker does: answer each job that comes down its pipe."""

import contextlib
import errno
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._pipeline.fingerprints import checks_digest
from autograder._pipeline.worker_process import machine_fault
from autograder._records import Submission

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.ENFILE)

Job = tuple[Assignment, Submission]
Task = Callable[[Assignment, Any, Submission], object]  # the second is a Scorer


class Orders(NamedTuple):
    """The first thing that a worker is sent. Jobs follow, and then None."""

    options: Options
    programs: str  # see fingerprints.marking_digest
    task: Task | None  # to do in place of marking


def serve(pipe: Any) -> None:
    """Send back each job's answer, or else a UserError or the name of an exception."""
    try:
        orders, job = pipe.recv(), pipe.recv()
        while job:
            answer = _answer_notebooks if job[0].notebooks else _answer_code
            job = answer(pipe, orders, job)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _EXHAUSTED:
            error = machine_fault(error)
        with contextlib.suppress(OSError):
            pipe.send(
                error if isinstance(error, UserError) else f"{type(error).__name__}."
            )


def _answer_code(pipe: Any, orders: Orders, first: Job) -> Job | None:
    # Imported here, so that only a worker loads pytest.
    from autograder._pipeline.caching import CachingSandbox, CachingScorer
    from autograder._scoring.collection import with_scorer
    from autograder._scoring.scorer import Scorer

    assignment = first[0]

    def use(scorer: Scorer) -> Job | None:
        if orders.task:
            if assignment.variant:  # it comes with no goldens
                scorer.record(public=True)
            return _answer_from(pipe, first, partial(orders.task, assignment, scorer))
        key = orders.programs + checks_digest(assignment, orders.options)
        return _answer_from(pipe, first, CachingScorer(scorer, key).mark)

    make_sandbox = partial(CachingSandbox, programs=orders.programs)
    return with_scorer(assignment, orders.options, use, make_sandbox)


def _answer_notebooks(pipe: Any, orders: Orders, first: Job) -> Job | None:
    from autograder._cell_marking.scorer import notebook_scorer

    with notebook_scorer(first[0], orders.options) as scorer:
        scorer.require_ready()
        return _answer_from(pipe, first, scorer.mark)


def _answer_from(
    pipe: Any, first: Job, answer: Callable[[Submission], object]
) -> Job | None:
    """Answer the jobs of one assignment, and return the first that is for another."""
    job: Job | None = first
    while job and job[0] == first[0]:
        pipe.send(answer(job[1]))
        job = pipe.recv()
    return job
