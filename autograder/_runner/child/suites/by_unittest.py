"""Run a suite with unittest, and score it with gradescope-utils if it is theirs."""

import doctest
import importlib
import sys
import unittest
import unittest.mock
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..messages import TestFacts
from .doctests import with_instructors_examples
from .processes import scripts_run_here
from .progress import Progress, facts_of

GUARDED = (
    unittest.TestCase,
    unittest.TestResult,
    unittest.TestSuite,
    doctest.DocTestRunner,
    doctest.OutputChecker,
)


def warm_up() -> None:
    """Importing this module is all that it takes."""


def run(progress: Progress) -> None:
    result = _result(progress)
    with with_instructors_examples(progress), scripts_run_here(progress):
        cases = dict(each for file in progress.files for each in _load(file, progress))
        # A script that builds the suite by hand may have chosen another order.
        names = progress.chosen(
            name for name in progress.suite.get("only", cases) if name in cases
        )
        result.waiting = [(name, cases[name]) for name in reversed(names)]
        unittest.TestSuite(cases[name] for name in names).run(result)
        result.pass_over(None)


def _load(file: str, progress: Progress) -> list[tuple[str, Any]]:
    progress.loading(file)
    name = progress.suite.get("modules", {}).get(file)
    name = name or file.removesuffix(".py").replace("/", ".")
    try:
        if not file.endswith(".py"):
            suite: unittest.TestSuite = doctest.DocFileSuite(
                str(progress.home / file), module_relative=False, encoding="utf-8-sig"
            )
        elif file in progress.suite.get("docstrings", {}):
            suite = doctest.DocTestSuite(importlib.import_module(name))
        else:
            module = importlib.import_module(name)
            suite = unittest.TestLoader().loadTestsFromModule(module)
        cases = list(_flattened(suite))
    except BaseException as error:
        progress.unloaded(file, error)
        return []
    seen: Counter[str] = Counter()
    named = []
    for case in cases:
        seen[name := f"{file}::{_name_of(case)}"] += 1
        named.append((name if seen[name] == 1 else f"{name}#{seen[name]}", case))
    return named


def _flattened(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.TestSuite):
        for each in suite:
            yield from _flattened(each)
    elif type(suite).__name__ == "_FailedTest":  # load_tests has raised
        raise suite._exception.__context__ or suite._exception
    else:
        yield suite


def _name_of(case: Any) -> str:
    if isinstance(case, doctest.DocTestCase | unittest.FunctionTestCase):
        return case.id()
    return f"{type(case).__name__}::{case._testMethodName}"


def _result(progress: Progress) -> Any:
    """Return a result that tells `progress` of each test."""
    entries: list[dict[str, Any]] = []  # that gradescope-utils makes for one test
    base: Any = unittest.TestResult
    arguments: tuple[object, ...] = ()
    if progress.suite.get("gradescope"):
        runner = "gradescope_utils.autograder_utils.json_test_runner"
        base = importlib.import_module(runner).JSONTestResult
        # Older versions, of which some courses keep a copy, take fewer.
        count = base.__init__.__code__.co_argcount - 1
        arguments = (sys.stdout, True, 1, entries, [], "")[:count]

    class Result(base):  # type: ignore[misc]
        waiting: list[tuple[str, Any]]  # last first
        verdict = "skipped"
        outside: BaseException | None = None  # from a class's or module's set-up

        def pass_over(self, next_case: object) -> None:
            """End the tests that a failed or skipped set-up has kept from running."""
            while self.waiting and self.waiting[-1][1] is not next_case:
                if self.shouldStop:
                    return
                if self.outside:
                    progress.note_error(self.outside)
                self.end("failed" if self.outside else "skipped")

        def end(self, verdict: str) -> None:
            name, case = self.waiting.pop()
            score = None
            if arguments:
                score = float(sum(entry.get("score", 0) for entry in entries))
                entries.clear()
            if not progress.ended(name, verdict, lambda: _facts(case, progress), score):
                self.stop()

        def startTest(self, test: Any) -> None:
            self.pass_over(test)
            self.verdict, self.outside = "skipped", None
            super().startTest(test)

        def stopTest(self, test: Any) -> None:
            super().stopTest(test)
            if self.waiting and self.waiting[-1][1] is test:
                self.end(self.verdict)

        def addSuccess(self, test: Any) -> None:
            self.verdict = "passed"
            super().addSuccess(test)

        def addExpectedFailure(self, test: Any, err: Any) -> None:
            self.verdict = "passed"

        def addUnexpectedSuccess(self, test: Any) -> None:
            self.verdict = "failed"

        def addSkip(self, test: Any, reason: str) -> None:
            progress.is_forged_skip(sys.exception())
            if not isinstance(test, unittest.TestCase):
                self.set_up_ended(test, None)

        def addError(self, test: Any, err: Any) -> None:
            if isinstance(test, unittest.TestCase):
                self.verdict = "failed"
                progress.note_error(err[1])
                super().addError(test, err)
            else:
                self.set_up_ended(test, err[1])

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                self.verdict = "failed"
                which = str(subtest).removeprefix(str(test)).strip()
                progress.note_error(err[1], {"message": which[:400]})

        def set_up_ended(self, holder: Any, error: BaseException | None) -> None:
            """The holder's id is like "setUpClass (module.Class)"."""
            step, _, owner = holder.id().partition(" (")
            if not step.startswith("setUp"):
                return
            self.outside = error
            within = owner.removesuffix(")") + "."
            cases = (case for _, case in reversed(self.waiting))
            self.pass_over(
                next((c for c in cases if not c.id().startswith(within)), None)
            )

        def _exc_info_to_string(self, *_: object) -> str:
            """Nobody reads it, and making it would cut frames off the traceback."""
            return ""

    result = Result(*arguments)
    result.buffer = progress.suite.get("buffer", False)
    return result


def _facts(case: Any, progress: Progress) -> TestFacts:
    facts = facts_of(getattr(case, case._testMethodName), progress.known)
    if isinstance(case, doctest.DocTestCase):
        facts["title"] = f"The examples of {case._dt_test.name} hold."  # type: ignore[attr-defined]
    facts["key"] = case.id()
    return facts
