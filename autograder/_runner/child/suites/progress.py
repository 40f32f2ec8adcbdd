"""What a runner tells as it goes, turned into an event for each test."""

import inspect
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from ..console import Console
from ..exceptions import describe_exception, is_out_of_memory, places
from ..guard import Guard
from ..messages import Assertion, CellReport, Event, Suite, TestFacts, TestReport
from ..names import GRACE
from .assertions import describe_assertion, is_assertion
from .opened import Opened


class Progress:
    def __init__(
        self,
        suite: Suite,
        tell: Callable[[Event, float], None],
        stop: Callable[..., NoReturn],
        console: Console,
        guard: Guard,
        own: Mapping[str, str],
        given: Iterable[str],
    ) -> None:
        """`tell` takes an event, and the seconds allowed until the next."""
        self.suite, self.own = suite, own
        self.home = Path.cwd()
        # Each file's name in the folder, by its name in a frame.
        self.known = {**own, **{p: n for n in given for p in (n, str(self.home / n))}}
        self.last_report: TestReport | None = None
        self.last_error: BaseException | None = None  # if that report has one
        self._tell, self._stop, self._console, self._guard = tell, stop, console, guard
        self._clock = time.process_time  # a test may replace it
        self._waiting: list[str] = []  # the tests to come, last first
        self._opened = Opened(self.home)
        self._file = ""  # whose tests are being loaded or run
        self._load_seconds = -self._clock()
        self._told: set[tuple[str, str]] = set()
        self._tracer = sys.gettrace()
        self._begin()
        if suite.get("survey"):
            sys.addaudithook(self._note_opened)

    def _begin(self) -> None:
        self._failure: TestReport = {"name": "", "verdict": "failed"}
        self._error: BaseException | None = None
        self._started, self._timeout = self._clock(), 0.0
        self._console.begin_step([], importing=False)

    @property
    def files(self) -> list[str]:
        without = self.suite.get("without", ())
        return [file for file in self.suite["files"] if file not in without]

    def loading(self, file: str) -> None:
        if file in self.suite["files"] and self._is_new("loading", file):
            self._begin()
            self._file = file
            self._tell({"loading": file}, self._allowed())

    def unloaded(self, file: str, error: BaseException) -> None:
        """With no file, it is the runner itself that cannot start."""
        if self._is_new("unloaded", file):
            self.note_error(error)
            self._tell({"unloaded": self._report(file, "failed")}, self._allowed())

    def chosen(self, names: Iterable[str]) -> list[str]:
        """Return those of the collected tests that are to run."""
        only, without = self.suite.get("only"), set(self.suite.get("without", ()))
        wanted = None if only is None else set(only)
        chosen = [
            name
            for name in names
            if name not in without and (wanted is None or name in wanted)
        ]
        self._waiting = chosen[::-1]
        self._load_seconds += self._clock()
        self._go_on({"collected": chosen})
        return chosen

    def note_error(
        self,
        error: BaseException,
        facts: Assertion | None = None,
        *,
        as_is: bool = False,
    ) -> None:
        """Keep the first thing that goes wrong in a test.

        `facts` are what the runner knows of a failed assertion. With `as_is`, the
        exception is not taken for one.
        """
        if is_out_of_memory(error):
            self._stop("memory", traceback.walk_tb(error.__traceback__))
        if self._failure.keys() & {"failed", "error"}:
            return
        if not as_is and is_assertion(error, self.own, self.known):
            found = describe_assertion(error, self.own, self.known)
            facts = facts or {}
            words = facts.get("message"), found.get("message")
            found |= facts
            self._failure["failed"] = found | {"message": " ".join(filter(None, words))}
        else:
            self._guard.note_error(error)
            self._failure["error"] = describe_exception(error, self.known)
            self._error = error

    def note_assertion(self, facts: Assertion) -> None:
        if not self._failure.keys() & {"failed", "error"}:
            self._failure["failed"] = facts

    def is_forged_skip(self, error: BaseException | None) -> bool:
        """Whether the student's code itself asked for the test to be excused."""
        steps = traceback.walk_tb(error.__traceback__ if error else None)
        if own := places(steps, self.own):
            self.note_forgery("skip", *own[-1][:2])
        return bool(own)

    def note_forgery(self, kind: str, file: str, line: int) -> None:
        if self._is_new("forgery", kind):
            self._tell({"forgery": (kind, file, line)}, self._allowed())

    def note_need(self, need: str, name: str) -> None:
        """The code has asked the runner for something that the grader refuses."""
        self._guard.note(need, name)

    def note_timeout(self, seconds: float) -> None:
        """The test has set itself this limit."""
        self._timeout = max(self._timeout, seconds)

    def ended(
        self,
        name: str,
        verdict: str,
        facts: Callable[[], TestFacts],
        score: float | None = None,
        cell: CellReport | None = None,
    ) -> bool:
        """Return whether the run should go on."""
        report = self._report(name, verdict)
        if score is not None:
            report["score"] = score
        if cell:
            report["cell"] = cell
        if self.suite.get("survey"):
            seconds = self._clock() - self._started
            report["facts"] = facts() | {
                "seconds": seconds,
                "load_seconds": self._load_seconds,
            }
            if self._timeout:
                report["facts"].setdefault("timeout", self._timeout)
        self._waiting[-1:] = []
        self._go_on({"ended": report})
        return not (verdict == "failed" and self.suite.get("stop_at_failure"))

    def finish(self) -> None:
        sys.settrace(self._tracer)
        if self.suite.get("survey"):
            opened = self._opened
            self._tell({"read": opened.read, "made": opened.made}, self._allowed())

    def _is_new(self, kind: str, about: str) -> bool:
        """The grader takes each of these events only once."""
        is_new = (kind, about) not in self._told
        self._told.add((kind, about))
        return is_new

    def _report(self, name: str, verdict: str) -> TestReport:
        report: TestReport = {"name": name, "verdict": verdict}
        if verdict == "failed":
            report = self._failure | report
        # A runner looks at files outside the folder too, and copes without them.
        if (refusal := self._guard.take()) and (refusal[0] != "file" or refusal[2]):
            report["refusal"] = refusal
        self.last_report = report
        self.last_error = self._error if "error" in report else None
        return report

    def _go_on(self, event: Event) -> None:
        if self._tracer:  # which is there to watch the last test, and none before it
            sys.settrace(self._tracer if len(self._waiting) <= 1 else None)
        else:
            self._console.take()
        self._file = self._waiting[-1].partition("::")[0] if self._waiting else ""
        self._tell(event, self._allowed())
        self._begin()

    def _allowed(self) -> float:
        own = self.suite.get("load_seconds", 0)
        if self._waiting:
            own = self.suite.get("limits", {}).get(self._waiting[-1], 0)
        return max(own, self.suite.get("seconds", 0)) + GRACE

    def _note_opened(self, event: str, arguments: tuple[Any, ...]) -> None:
        self._opened.note(self._file, event, arguments)


def facts_of(function: Any, known: Mapping[str, str]) -> TestFacts:
    """What a test's docstring and its gradescope-utils decorators say."""
    facts: TestFacts = {"title": (inspect.getdoc(function) or "").partition("\n")[0]}
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code and code.co_filename in known:
        facts["place"] = known[code.co_filename], code.co_firstlineno
    if (weight := getattr(function, "__weight__", None)) is not None:
        facts["weight"] = float(weight)
    if visibility := getattr(function, "__visibility__", None):
        facts["visibility"] = str(visibility)
    if message := getattr(function, "__hide_errors__", None):
        facts["hide_errors"] = str(message)
    facts["leaderboard"] = hasattr(function, "__leaderboard_column__")
    return facts
