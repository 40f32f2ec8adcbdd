"""The pytest plugin at the heart of both `pytest` and `grade`."""

from collections.abc import Generator, Mapping
from contextlib import ExitStack
from typing import Any, Literal

import pytest

from autograder._checks.allowance import Allowance
from autograder._checks.check import Check, read_check
from autograder._checks.goldens import Goldens
from autograder._checks.program import Program
from autograder._checks.student import Student
from autograder._checks.style import Style
from autograder._checks.trial import Trial, our_fault
from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._records import Kind, Outcome
from autograder._runner.sandbox import Sandbox

CHECK = pytest.StashKey[Check]()


class Bench:
    """Hands each check the program on the bench, and turns its ending into an Outcome."""

    def __init__(
        self, assignment: Assignment, given: Mapping[str, str], options: Options
    ) -> None:
        self.assignment = assignment
        self.goldens = Goldens(assignment)
        self.outcome: Outcome  # of the check that ran last
        self.read_source = False  # whether that check looked at the code's text
        self.error: UserError | None = None  # a mistake in the checks themselves
        self._given = dict(given)
        if (probes := assignment.checks / "probes.py").exists():
            self._given["probes.py"] = probes.read_text("utf-8-sig")
        self._secret = options.secret
        self._exits = ExitStack()
        self.sandbox = self._exits.enter_context(
            Sandbox(options.limits, "spawn" if options.portable else "fork")
        )
        self._parser = self._exits.enter_context(Sandbox(options.limits, "outline"))
        self._parser.start_child()  # black loads while the first checks run
        self._trial: Trial | None = None

    def close(self) -> None:
        self._exits.close()

    def take(self, files: Mapping[str, str]) -> None:
        """Put a new submission on the bench."""
        self._files = files
        self.allowance = Allowance(self.sandbox)
        self._style = Style(self.assignment, files, self._parser, self.goldens)
        self.program = Program(self.assignment, self.allowance, files, self._given)
        self._as_handed_in = self.program

    def swap(self, reference: Mapping[str, str], *, keep_helpers: bool) -> None:
        """Replace some of its files by the reference's."""
        lender = self._as_handed_in if keep_helpers else None
        given = self._given | dict(reference)
        self.program = Program(
            self.assignment, self.allowance, self._files, given, lender
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._trial = Trial(item.stash[CHECK], self.program)

    @pytest.fixture
    def student(self) -> Student:
        """The student's code."""
        assert self._trial
        return Student(self._trial, self._style, self.goldens, self._secret)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "cardlab: a check's part, points and hint")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        try:
            for item in items:
                item.stash[CHECK] = read_check(item, self.assignment)
        except UserError as error:  # pytest would make a traceback of it
            self.error = error
            items.clear()
        # Hidden checks go last, so that no public check can show what they dealt.
        parts = list(self.assignment.parts)
        items.sort(
            key=lambda i: (i.stash[CHECK].hidden, parts.index(i.stash[CHECK].part))
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_assertrepr_compare(
        self, op: str, left: object, right: object
    ) -> Generator[None, Any, Any]:
        if not (trial := self._trial):
            return (yield)
        trial.compared = (left, right) if op in ("==", "is") else None
        trial.session.paused = True  # pytest would iterate over the student's objects
        try:
            return (yield)
        finally:
            trial.session.paused = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        assert call.when != "collect"
        check, finding = item.stash[CHECK], None
        if call.excinfo and self._trial:
            is_assertion = call.excinfo.errisinstance(
                (AssertionError, pytest.fail.Exception)
            )
            finding = self._trial.explain(call.excinfo.value, is_assertion)
        elif call.excinfo:
            finding = our_fault(call.excinfo.value, self.assignment.checks)
        elif call.when == "call" and self._trial:
            finding = self._trial.slip
        if finding or call.when == "call":
            capped = finding is not None and finding.kind is Kind.WRONG
            self.outcome = Outcome(
                check.name,
                check.title,
                check.part,
                check.points,
                0,
                check.hint,
                check.hidden,
                check.cap if capped else None,
                finding,
            )
        if call.when == "teardown" and self._trial:
            self.read_source = self._trial.reads_source
            self._trial = None
        verdict: Literal["passed", "failed"] = "failed" if finding else "passed"
        summary = finding.summary if finding else None
        return pytest.TestReport(
            item.nodeid,
            item.location,
            {},
            verdict,
            summary,
            call.when,
            duration=call.duration,
        )
