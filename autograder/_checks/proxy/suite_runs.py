"""The runs of an adopted suite on one piece of work. Each happens at most once.

If some tests are hidden, the whole suite runs first, as it would at home. Nothing that
the code says there may reach a student. So if a public test fails, the public tests run
again by themselves, in a new process and folder, and that run decides them.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import cast

from autograder._course.suites import AdoptedTests
from autograder._runner.child.messages import Step, Suite
from autograder._runner.protocol import Runner
from autograder._runner.replies import Forgery, TestResult
from autograder._runner.suites import SuiteRun, run_suite

_OLD_DOCTEST = "::DocTestCase::runTest"  # release 6eb5614's name for a file's doctests


class SuiteRuns:
    def __init__(
        self, runner: Runner, tests: AdoptedTests, *, is_likely_right: bool
    ) -> None:
        self._is_likely_right = is_likely_right
        self.trials_alone = 0  # of failed tests, which is too slow to do for all
        self._runner, self._tests = runner, tests
        self._done: list[SuiteRun] = []

    def result(self, name: str, *, hidden: bool) -> TestResult | None:
        """Return how the test ended, or None if it was never found."""
        run = self._deciding(hidden)
        if name.endswith(_OLD_DOCTEST):
            file = name.removesuffix(_OLD_DOCTEST) + "::"
            own = [r for n, r in run.tests.items() if n.startswith(file)]
            if own := [r for r in own if r.verdict == "failed"] or own:
                return own[0]
        return self.judged(name, run.result(name))

    def judged(self, name: str, result: TestResult | None) -> TestResult | None:
        """A test that gives only part of its points has failed."""
        full = self._tests.weights.get(name, 0)
        if (
            result
            and result.verdict == "passed"
            and result.score is not None
            and result.score < full
        ):
            return replace(result, verdict="failed")
        return result

    def is_unloaded(self, name: str, *, hidden: bool) -> bool:
        """Whether the test failed because its file could not be imported."""
        return name not in self._deciding(hidden).tests

    def step(self, name: str, *, hidden: bool, in_order: bool = False) -> Step:
        """Return a step that runs this test again, perhaps after those before it."""
        suite = self._settings(hidden)
        names = [name]
        if in_order:
            run = self._deciding(hidden)
            before = list(run.tests)[: [*run.tests, name].index(name)]
            names[:0] = (each for each in before if not run.tests[each].stopped)
        else:
            suite["files"] = [name.partition("::")[0]]
        limit = suite.pop("limits", {}).get(name, 0) + suite.get("load_seconds", 0)
        suite["only"] = names
        return {"test": suite, "fresh": True, "hidden": hidden, "limit": limit}

    @property
    def is_cut_short(self) -> bool:
        return any(run.is_cut_short for run in self._done)

    @property
    def forgeries(self) -> Iterator[Forgery]:
        return (each for run in self._done for each in run.forgeries.values())

    @property
    def depends_on_hidden(self) -> bool:
        """Whether a public test has one result in the whole suite, and another here."""
        if len(self._done) < 2:
            return False
        return any(
            _mark(result) != _mark(self._whole.result(name))
            for name, result in self._public.tests.items()
        )

    def _settings(self, hidden: bool) -> Suite:
        tests = self._tests
        settings = (tests.whole if hidden else None) or tests.public
        return cast(Suite, {"runner": "unittest", "files": [], **(settings or {})})

    def _deciding(self, hidden: bool) -> SuiteRun:
        if self._tests.whole and (hidden or self._has_passed_public):
            return self._whole
        return self._public

    @cached_property
    def _has_passed_public(self) -> bool:
        whole = self._whole
        names = self._settings(False).get("only", [*whole.tests, *whole.unloaded])
        results = (self.judged(name, whole.result(name)) for name in names)
        return all(result and result.verdict == "passed" for result in results)

    @cached_property
    def _whole(self) -> SuiteRun:
        return self._run(hidden=True, stops={}, is_hopeful=self._is_likely_right)

    @cached_property
    def _public(self) -> SuiteRun:
        if not self._tests.whole:
            return self._run(hidden=False, stops={}, is_hopeful=self._is_likely_right)
        names = set(self._settings(False).get("only", ()))
        stops = {name: r for name, r in self._whole.stops.items() if name in names}
        return self._run(hidden=False, stops=stops, is_hopeful=False)

    def _run(
        self, *, hidden: bool, stops: dict[str, TestResult], is_hopeful: bool
    ) -> SuiteRun:
        """pytest spends much of its time making asserts explain themselves.

        So a hopeful run goes without that, and is done again if one of them fails.
        """
        suite = self._settings(hidden)
        is_hopeful = is_hopeful and suite["runner"] == "pytest"
        if is_hopeful:
            suite["options"] = [*suite.get("options", ()), "--assert=plain"]
        run = run_suite(self._runner, suite, hidden=hidden, stops=stops)
        failed = (result.failed for result in run.tests.values())
        needs_more = any(each and each["assertion"] == "assert" for each in failed)
        if is_hopeful and needs_more and not run.is_cut_short:
            return self._run(hidden=hidden, stops=run.stops, is_hopeful=False)
        self._done.append(run)
        return run


def _mark(result: TestResult | None) -> tuple[str, float]:
    is_passed = result is not None and result.verdict == "passed"
    return "passed" if is_passed else "failed", (result and result.score) or 0
