"""Marking that reuses what earlier runs found out from the solution and from source."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder._cache import Cache
from autograder._limits import Options
from autograder._records import Result, Submission
from autograder._runner.sandbox import Sandbox
from autograder._scoring.scorer import Scorer, SolutionAnswers


class CachingSandbox(Sandbox):
    """Reads each text once: what black says of a file depends on that file alone."""

    def __init__(self, options: Options, programs: str) -> None:
        """`programs` is a digest of the programs that do the reading."""
        super().__init__(options)
        self._cache, self._programs = Cache(), programs

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        key = ascii((self._programs, self.limits, job, arguments))
        read = super().parse
        return _cached(self._cache, key, lambda: read(job, seconds, **arguments))


class CachingScorer:
    """Marks against the solution's answers from an earlier run, if there was one.

    Those answers can go stale, as when a solution reads today's date. So before they
    cost anybody a mark, the solution must pass that check again.
    """

    def __init__(self, scorer: Scorer, key: str) -> None:
        """`key` is a digest of everything that is known to sway the answers."""
        self._scorer, self._cache, self._key = scorer, Cache(), key
        self._confirmed: set[str] = set()
        self._is_fresh = False
        scorer.answers = _cached(self._cache, key, self._run_solution)

    def _run_solution(self) -> SolutionAnswers:
        self._scorer.record(public=False)
        self._is_fresh = True
        return self._scorer.answers

    def mark(self, submission: Submission) -> Result:
        result = self._scorer.mark(submission)
        failed = {each.check for each in result.outcomes if each.finding or each.beside}
        if self._is_fresh or failed <= self._confirmed:
            return result
        if self._scorer.solution_passes(failed - self._confirmed):
            self._confirmed |= failed
            return result
        self._cache.set(self._key, pickle.dumps(self._run_solution()))
        return self._scorer.mark(submission)


def _cached(cache: Cache, key: str, work_out: Callable[[], Any]) -> Any:
    # A missing entry ends early, and a damaged one can raise almost anything.
    with suppress(Exception):
        return pickle.loads(cache.get(key))
    value = work_out()
    cache.set(key, pickle.dumps(value))
    return value
