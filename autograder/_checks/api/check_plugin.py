"""The pytest plugin at the heart of both a student's `pytest` and `grade`."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from autograder._checks.api.student import Student
from autograder._checks.api.style import Style
from autograder._checks.check import HIDDEN, Check, read_check
from autograder._checks.check_run import CheckRun, our_fault
from autograder._checks.goldens import Goldens
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork
from autograder._course.assignment import ADOPTED, SUITE, Assignment
from autograder._records import Finding, Kind, Outcome
from autograder._runner.child.messages import Step
from autograder._runner.protocol import RunnerError

CHECK = pytest.StashKey[Check]()
SUBJECT = pytest.StashKey[tuple[LoadedWork, Style]]()  # set it before running an item


@dataclass(frozen=True)
class CheckRecord:
    """How a check ended. It comes back as the `record` of pytest's report."""

    outcome: Outcome
    steps: tuple[Step, ...]  # that it sent to the program
    read_source: bool
    read_output: bool = True  # or an exception's message, to the letter
    asked_about: tuple[str, ...] = ()  # methods that an object may or may not have

    @property
    def tests(self) -> list[str]:
        """The adopted tests that it ran."""
        return [step["test"]["only"][-1] for step in self.steps if "test" in step]


def prepare_checks(items: list[pytest.Item], assignment: Assignment) -> None:
    """Read each item's @check, and put them in order."""
    for item in items:
        item.stash[CHECK] = read_check(item, assignment)
    # Hidden checks go last, so that no public check can show what they dealt.
    parts = list(assignment.parts)
    items.sort(key=lambda i: (i.stash[CHECK].hidden, parts.index(i.stash[CHECK].part)))


class CheckPlugin:
    """Gives each check its `student`, and turns its ending into an Outcome."""

    def __init__(self, goldens: Goldens, secret: str) -> None:
        self._goldens = goldens
        self._secret = secret
        self._run: CheckRun | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "cardlab: a check's part, points and hint")

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Adopted tests import the student's code, so only the child may load them."""
        is_ours = collection_path.parent.name in ("checks", HIDDEN)
        return (is_ours and collection_path.name in (ADOPTED, SUITE)) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        work, style = item.stash[SUBJECT]
        self._run = CheckRun(item.stash[CHECK], work, self._goldens)
        self._student = Student(self._run, style, self._secret)

    @pytest.fixture
    def student(self) -> Student:
        """The student's code."""
        return self._student

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: Any
    ) -> Generator[None, Any, Any]:
        """pytest tidies up after only an Exception, and the next submission would suffer."""
        try:
            return (yield)
        except Failure as failure:
            key = fixturedef.cache_key(request)
            fixturedef.cached_result = None, key, (failure, failure.__traceback__)
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        if self._run:
            self._run.require_rules_kept()

    @pytest.hookimpl(wrapper=True)
    def pytest_assertrepr_compare(
        self, op: str, left: object, right: object
    ) -> Generator[None, Any, Any]:
        if not (run := self._run):
            return (yield)
        run.compared = (left, right) if op in ("==", "is") else None
        run.session.paused = True  # pytest would iterate over the student's objects
        try:
            return (yield)
        finally:
            run.session.paused = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        assert call.when != "collect"
        finding = self._finding(item, call)
        if call.when == "setup" and call.excinfo and not finding:
            item.runtest = lambda: None  # type: ignore[method-assign]  # it is skipped
        record = None
        if call.excinfo or call.when == "call":
            sessions = self._run.sessions if self._run else []
            record = CheckRecord(
                _outcome(
                    item.stash[CHECK], finding, self._run.score if self._run else 0
                ),
                tuple(step for session in sessions for step in session.steps),
                bool(self._run and self._run.reads_source),
                bool(self._run and self._run.reads_output)
                or any(session.has_read_exception for session in sessions),
                tuple(sorted({name for s in sessions for name in s.asked_about})),
            )
        if call.when == "teardown":
            self._run = None
        return pytest.TestReport(
            item.nodeid,
            item.location,
            {},
            "failed" if finding else "passed",
            finding.summary if finding else None,
            call.when,
            duration=call.duration,
            record=record,
        )

    def _finding(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Finding | None:
        if not call.excinfo:
            return self._run.slip if self._run and call.when == "call" else None
        error = call.excinfo.value
        if isinstance(error, RunnerError):
            raise error
        if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
            return None  # as in plain pytest, that is no failure
        if not self._run:
            return our_fault(error, item.path.parent)
        is_assertion = isinstance(error, AssertionError | pytest.fail.Exception)
        return self._run.explain(error, is_assertion)


def _outcome(check: Check, finding: Finding | None, score: float) -> Outcome:
    is_capped = finding is not None and finding.kind is Kind.WRONG
    return Outcome(
        check.name,
        check.title,
        check.part,
        check.points,
        score,
        check.hint,
        check.hidden,
        check.cap if is_capped else None,
        finding,
        visibility=check.visibility,
    )
