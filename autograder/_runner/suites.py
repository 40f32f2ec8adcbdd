"""Run a suite of tests in the child, so that a hang or a crash costs one test alone.

After a stop the suite starts again without that test. The tests before it run again,
since later ones may rely on what they did, but only their first verdicts count.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from autograder._records import Code
from autograder._runner.child.messages import Suite
from autograder._runner.child.names import GRACE
from autograder._runner.protocol import Runner, Stopped
from autograder._runner.replies import (
    Forgery,
    TestResult,
    read_forgery,
    read_names,
    read_reply,
    read_test,
)

# Past these, a submission would take too long, and so it needs review.
_MOST_HANGS, _MOST_STOPS = 30, 100
_SHORT = 1 / 25  # of its limit, for a test after so many hangs
_TIME = (Code.CPU, Code.WALL)
_TEARING_DOWN = ("tearDownClass", "tearDownModule")


@dataclass
class SuiteRun:
    tests: dict[str, TestResult] = field(default_factory=dict)  # by name, in order
    # Files whose tests could not be collected. With no name, it is all of them.
    unloaded: dict[str, TestResult] = field(default_factory=dict)
    forgeries: dict[str, Forgery] = field(default_factory=dict)  # one of each kind
    # In a survey: the files that were opened, by the file of tests that first did it.
    read: dict[str, set[str]] = field(default_factory=dict)
    made: set[str] = field(default_factory=set)  # and those written before any read
    is_cut_short: bool = False  # some test had less than its time, or did not run

    def result(self, name: str) -> TestResult | None:
        """Return how this test ended, or else why its file could not be loaded."""
        unloaded = self.unloaded.get(name.partition("::")[0]) or self.unloaded.get("")
        return self.tests.get(name) or unloaded

    @property
    def stops(self) -> dict[str, TestResult]:
        every = self.unloaded | self.tests
        return {name: result for name, result in every.items() if result.stopped}


def run_suite(
    runner: Runner,
    suite: Suite,
    *,
    hidden: bool = False,
    stops: Mapping[str, TestResult] | None = None,
    most_stops: int = _MOST_STOPS,
) -> SuiteRun:
    """Run it in a new process, on the files that the runner has loaded.

    With `hidden`, the hidden files are there too. `stops` are tests and files that have
    been stopped in another run, and are not worth waiting for again.
    """
    run = SuiteRun()
    for name, result in (stops or {}).items():
        (run.tests if "::" in name else run.unloaded)[name] = result
    without = list(stops or ())
    while "" not in run.unloaded:
        if len(without) >= most_stops:
            run.is_cut_short = True
            break
        attempt = _Attempt(run, suite, runner.limits.cpu_seconds)
        if (culprit := attempt.until_stopped(runner, without, hidden)) is None:
            break
        without += culprit
        if suite.get("stop_at_failure"):
            break
    return run


class _Attempt:
    """One process's run of the suite."""

    def __init__(self, run: SuiteRun, suite: Suite, usual: float) -> None:
        self._run, self._suite, self._usual = run, suite, usual
        hangs = [
            r for r in run.stops.values() if r.stopped and r.stopped.reason in _TIME
        ]
        self._is_hurried = len(hangs) >= _MOST_HANGS
        self._loading = ""
        self._waiting: list[str] | None = None  # last first; None until collected
        self._ended: list[str] = []
        self._told: set[tuple[str, str]] = set()

    def until_stopped(
        self, runner: Runner, without: list[str], hidden: bool
    ) -> list[str] | None:
        """Return what the next attempt must leave out, or None if there need be none."""
        suite: Suite = {**self._suite, "without": without, "seconds": self._usual}
        runner.restart()
        try:
            answer = runner.ask(
                {"suite": suite, "fresh": True, "hidden": hidden},
                self._allowed(),
                self._watch,
            )
            reply = read_reply(answer.message, lambda *_: None)
            ending = TestResult("failed", raised=reply.raised)
            if not reply.raised:  # as when the code calls pytest.exit()
                ending = TestResult("failed", stopped=Stopped(Code.EXIT))
            if self._waiting is None and self._loading in self._run.unloaded:
                return [self._loading]  # that file's error has ended the runner
            if suite.get("stop_at_failure") and self._ended:
                return None
        except Stopped as stopped:
            stopped = replace(stopped, seconds=self._limit())
            ending = TestResult("failed", stopped=stopped)
            self._run.is_cut_short |= self._is_hurried and stopped.reason in _TIME
        finally:
            runner.restart()
        return self._blame(ending, without)

    def _blame(self, ending: TestResult, without: list[str]) -> list[str] | None:
        if self._waiting is None:
            if self._loading or set(self._suite["files"]) - set(without):
                self._run.unloaded.setdefault(self._loading, ending)
            return [self._loading] if self._loading else None
        if not self._waiting:
            return None  # every test has its verdict
        frames = ending.stopped.frames if ending.stopped else ()
        if self._ended and any(frame.function in _TEARING_DOWN for frame in frames):
            return self._ended
        self._run.tests.setdefault(self._waiting[-1], ending)
        return self._waiting[-1:]

    def _limit(self) -> float:
        if not self._waiting:
            return max(self._usual, self._suite.get("load_seconds", 0))
        return max(self._usual, self._suite.get("limits", {}).get(self._waiting[-1], 0))

    def _allowed(self) -> float:
        if (
            self._is_hurried
            and self._waiting
            and self._waiting[-1] not in self._run.tests
        ):
            return self._limit() * _SHORT
        return self._limit() + GRACE

    def _watch(self, event: Any) -> float:
        """Only an event that moves the run on is taken, so none can buy time twice."""
        run, waiting = self._run, self._waiting
        match event:
            case {"loading": str(file)} if file in self._suite["files"]:
                self._once("loading", file)
                self._loading = file
            case {"unloaded": {"name": file} as report} if file in ("", self._loading):
                self._once("unloaded", file)
                run.unloaded.setdefault(file, read_test(report))
            case {"collected": names} if waiting is None:
                self._waiting = read_names(names)[::-1]
            case {"ended": {"name": name} as report} if waiting and name == waiting[-1]:
                self._ended.append(waiting.pop())
                run.tests.setdefault(name, read_test(report))
            case {"forgery": found}:
                forgery = read_forgery(found)
                self._once("forgery", forgery.kind)
                run.forgeries.setdefault(forgery.kind, forgery)
            case {"read": dict(read), "made": made} if self._suite.get("survey"):
                self._once("read", "")
                run.made = set(read_names(made))
                run.read = {
                    file: set(read_names(names)) for file, names in read.items()
                }
            case _:
                raise Stopped(Code.GARBLED)
        return self._allowed()

    def _once(self, kind: str, about: str) -> None:
        if (kind, about) in self._told:
            raise Stopped(Code.GARBLED)
        self._told.add((kind, about))
