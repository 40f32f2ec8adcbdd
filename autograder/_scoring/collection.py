"""Have pytest collect an assignment's checks, and keep it open while they are used."""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

import pytest

from autograder._checks.api.check_plugin import CHECK, CheckPlugin, prepare_checks
from autograder._checks.check import validate
from autograder._checks.goldens import Goldens
from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._runner.sandbox import Sandbox
from autograder._scoring.scorer import Scorer

_T = TypeVar("_T")
# Each of these costs time on every check, and none has a part in marking.
_UNUSED = """
    cacheprovider capture doctest faulthandler junitxml logging stepwise subtests
    threadexception unittest unraisableexception warnings
"""


def with_scorer(
    assignment: Assignment,
    options: Options,
    use: Callable[[Scorer], _T],
    make_sandbox: Callable[[Options], Sandbox] = Sandbox,
) -> _T:
    """Call `use` from inside a pytest session, where checks have all their fixtures."""
    if not any(assignment.checks.rglob("test_*.py")):
        raise UserError(
            f"{assignment.checks} has no checks. Put them in files named test_*.py."
        )
    goldens = Goldens(assignment)

    def score(items: list[pytest.Item]) -> _T:
        prepare_checks(items, assignment)
        validate([item.stash[CHECK] for item in items], assignment)
        return use(Scorer(assignment, items, sandbox, goldens, for_tests))

    loop = _Loop(assignment, score)
    arguments = [
        str(assignment.checks),
        *("-c", str(Path(__file__).with_name("pytest.ini"))),
        *("--rootdir", str(assignment.folder)),
        *("--confcutdir", str(assignment.checks)),
        *("--import-mode=importlib", "--disable-plugin-autoload", "--tb=short"),
        *(f"-pno:{name}" for name in _UNUSED.split()),
    ]
    chatter = io.StringIO()
    with (
        make_sandbox(options) as sandbox,
        Sandbox(options) as for_tests,  # it starts only if students write tests
        _isolated(assignment),
        contextlib.redirect_stdout(chatter),
        contextlib.redirect_stderr(chatter),
    ):
        if not assignment.is_adopted:  # which has no checks of style
            sandbox.warm_up()
        pytest.main(arguments, plugins=[CheckPlugin(goldens, options.secret), loop])
    if loop.error:
        raise loop.error
    if not loop.results:
        raise UserError(
            f"pytest could not load {assignment.checks}:\n{chatter.getvalue()}"
        )
    return loop.results[0]


class _Loop(Generic[_T]):
    """Takes the place of pytest's own loop, and carries out what pytest would swallow."""

    def __init__(
        self, assignment: Assignment, use: Callable[[list[pytest.Item]], _T]
    ) -> None:
        self._assignment, self._use = assignment, use
        self.results: list[_T] = []
        self.error: BaseException | None = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            cause = report.longreprtext.strip().split("\n")[-4:]
            path = self._assignment.folder / report.nodeid
            self.error = UserError("\n".join([f"{path} cannot be loaded:", *cause]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self.error is None:
            try:
                self.results.append(self._use(session.items))
            except BaseException as error:
                self.error = error
        return True


@contextlib.contextmanager
def _isolated(assignment: Assignment) -> Iterator[None]:
    """Keep out the user's pytest settings, and leave no module or .pyc behind."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PYTEST_")]:
            patch.delenv(name)
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.setattr(sys, "path", [str(assignment.checks), *sys.path])  # their helpers
        before = set(sys.modules)
        try:
            yield
        finally:
            for name in set(sys.modules) - before:
                file = Path(getattr(sys.modules[name], "__file__", None) or "")
                if name.startswith("checks") or file.is_relative_to(assignment.checks):
                    del sys.modules[name]
