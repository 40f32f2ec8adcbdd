"""Run one student's tests on one version of a program after another."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from autograder._course.assignment import Assignment
from autograder._runner.child.messages import Request, Setup, Suite
from autograder._runner.protocol import Answer, Runner, Watch
from autograder._runner.suites import SuiteRun, run_suite
from autograder._scoring.student_tests.veil import PLUGIN, veiled

_MOST_IN_ALL = 180  # times the limit for one test, by the clock


class TooSlow(Exception):
    """The tests have had all the time that one student gets."""


class Trials:
    def __init__(
        self,
        assignment: Assignment,
        runner: Runner,
        beside: Mapping[str, bytes],
        test_files: Sequence[str],
    ) -> None:
        """`beside` has the tests, and every other file except the program's own."""
        self._assignment, self._beside, self._files = assignment, beside, test_files
        self._runner: Any = _UntilDeadline(runner)

    def on_secret(
        self, sources: Mapping[str, str], only: Sequence[str] | None = None
    ) -> SuiteRun:
        """Run them on code that they must not read. With `only`, one failure ends it."""
        return self._run(veiled(sources), (), only, ["-p", PLUGIN])

    def on_own(
        self, sources: Mapping[str, str], only: Sequence[str] | None = None
    ) -> SuiteRun:
        files = {name: text.encode() for name, text in sources.items()}
        return self._run(files, list(sources), only, [])

    def _run(
        self,
        program: Mapping[str, bytes],
        own: Sequence[str],
        only: Sequence[str] | None,
        options: list[str],
    ) -> SuiteRun:
        files = {**self._beside, **program}
        setup: Setup = {
            "own": own,
            "given": [name for name in files if name not in own],
            "packages": self._assignment.packages,
            "runner": "pytest",
        }
        suite: Suite = {"runner": "pytest", "files": self._files, "options": options}
        if only is not None:
            used = {test.partition("::")[0] for test in only}
            suite["files"] = [file for file in self._files if file in used]
            suite |= {"only": only, "stop_at_failure": True}
        self._runner.load(files, setup)
        return run_suite(self._runner, suite)


def with_verdict(run: SuiteRun, verdict: str) -> list[str]:
    return [name for name, result in run.tests.items() if result.verdict == verdict]


def has_failure(run: SuiteRun) -> bool:
    """A test that crashes, hangs or cannot be loaded has noticed something too."""
    return bool(run.unloaded or with_verdict(run, "failed"))


class _UntilDeadline:
    """A runner that gives up in time, since a file can hold any number of slow tests."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self.limits = runner, runner.limits
        self.load, self.restart = runner.load, runner.restart
        self._deadline = time.monotonic() + _MOST_IN_ALL * runner.limits.cpu_seconds

    def ask(self, request: Request, seconds: float, watch: Watch) -> Answer:
        def watch_in_time(event: Any) -> float:
            if time.monotonic() > self._deadline:
                raise TooSlow
            return watch(event)

        return self._runner.ask(request, seconds, watch_in_time)
