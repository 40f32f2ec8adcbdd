"""Run a suite with pytest, and the plugins that it uses."""

import contextlib
import doctest
import io
import os
import sys
import unittest
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from ..messages import Assertion, TestFacts
from .assertions import shown
from .doctests import describe_example, with_instructors_examples
from .processes import scripts_run_here
from .progress import Progress, facts_of

GUARDED = (
    unittest.TestCase,
    doctest.OutputChecker,
    pytest,
    pytest.Function,
    pytest.TestReport,
    pytest.CallInfo,
)
# Some of these would not work in a confined process, and none can change a verdict.
_UNUSED = """cacheprovider faulthandler junitxml pastebin stepwise setuponly setupplan
unraisableexception threadexception"""
_OPTIONS = (
    *("-c", os.devnull, "--disable-plugin-autoload", "--capture=sys"),
    *("--continue-on-collection-errors", "--tb=native", "--no-summary", "-qq"),
    *("-o", "tmp_path_retention_policy=failed", "-o", "addopts="),
    *("-W", "ignore::pytest.PytestAssertRewriteWarning"),
    *(f"-pno:{name}" for name in _UNUSED.split()),
)


def warm_up() -> None:
    """Have pytest import and compile what it needs, once for all children."""
    path = sys.path.copy()
    with contextlib.redirect_stdout(io.StringIO()):
        pytest.main(
            [*_OPTIONS, "--noconftest", "--ignore-glob=*", str(Path(__file__).parent)]
        )
    sys.path[:] = path


def run(progress: Progress) -> None:
    if not progress.files:
        return
    home = progress.home
    arguments = [
        *_OPTIONS,
        *(f"--rootdir={home}", f"--confcutdir={home}"),
        *progress.suite.get("options", ()),
        *progress.files,
    ]
    with (
        with_instructors_examples(progress),
        scripts_run_here(progress),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as said,
    ):
        ending = pytest.main(arguments, plugins=[listener := _Listener(progress)])
    if ending == pytest.ExitCode.USAGE_ERROR and not listener.has_explained:
        progress.unloaded("", RuntimeError(said.getvalue().strip()[-400:]))


class _Listener:
    def __init__(self, progress: Progress) -> None:
        self.has_explained = False
        self._progress = progress
        self._file = ""  # that is being collected
        self._verdict = "skipped"
        self._compared: Assertion = {}

    def _unloaded(self, error: BaseException) -> None:
        self.has_explained = True
        is_wrapped = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        cause = error.__cause__ if is_wrapped else None
        self._progress.unloaded(self._file, _as_at_home(cause or error))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except BaseException as error:
            self._unloaded(error)
            raise

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File) and collector.nodeid != self._file:
            self._file = collector.nodeid
            self._progress.loading(self._file)

    def pytest_internalerror(self, excinfo: Any) -> None:
        """Such as a SystemExit while a file is imported."""
        self._unloaded(excinfo.value)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        yield  # so that other plugins have put them in order
        self._file = ""
        chosen = set(self._progress.chosen(item.nodeid for item in items))
        items[:] = [item for item in items if item.nodeid in chosen]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._verdict, self._compared = "skipped", {}
        done = yield
        if not self._progress.ended(
            item.nodeid, self._verdict, lambda: self._facts(item)
        ):
            item.session.shouldstop = "the first failure is enough"
        return done

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        raised = call.excinfo.value if call.excinfo else None
        report = yield
        is_excuse = pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest
        if isinstance(raised, is_excuse) and self._progress.is_forged_skip(raised):
            self._verdict = "failed"
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._verdict = "failed"
        elif self._verdict != "failed" and hasattr(report, "wasxfail"):
            self._verdict = "passed"
        elif self._verdict != "failed" and report.when == "call":
            self._verdict = report.outcome

    def pytest_assertrepr_compare(self, left: object, right: object) -> None:
        self._compared = {"values": [shown(left), shown(right)]}

    def pytest_exception_interact(self, node: object, call: Any) -> None:
        error = call.excinfo.value
        error = next(iter(getattr(error, "failures", ())), error)  # of doctests
        if isinstance(node, pytest.Collector):
            self._unloaded(error)
        elif isinstance(error, doctest.DocTestFailure):
            facts = describe_example(error.test, error.example, error.got)
            self._progress.note_assertion(facts)
        elif isinstance(error, doctest.UnexpectedException):
            self._progress.note_error(error.exc_info[1], as_is=True)
        elif isinstance(error, pytest.FixtureLookupError):
            missing = LookupError(f"pytest has no fixture called {error.argname}")
            self._progress.note_error(missing)
        else:
            self._progress.note_error(_as_at_home(error), self._compared)

    def _facts(self, item: pytest.Item) -> TestFacts:
        facts: TestFacts = {"title": f"The examples of {item.name} hold."}
        if isinstance(item, pytest.Function):
            facts = facts_of(item.function, self._progress.known)
        if mark := item.get_closest_marker("timeout"):
            seconds = mark.args[0] if mark.args else mark.kwargs.get("timeout")
            facts["timeout"] = float(seconds or 0)
        return facts | {"key": item.nodeid}


def _as_at_home(error: BaseException) -> BaseException:
    """pytest's advice on reading input is to use an option, which students cannot."""
    if type(error) is OSError and "pytest: reading from stdin" in str(error.args):
        return EOFError("EOF when reading a line").with_traceback(error.__traceback__)
    return error
