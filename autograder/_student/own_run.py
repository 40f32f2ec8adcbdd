"""A student's own run of the public checks, in a terminal or in a browser."""

from collections.abc import Collection, Generator
from pathlib import Path

import pytest

from autograder._checks.api.check_plugin import (
    CHECK,
    CheckRecord,
    prepare_checks,
)
from autograder._checks.check import HIDDEN
from autograder._checks.goldens import Goldens
from autograder._checks.proxy.loading import LoadedWork
from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._records import Result
from autograder._runner.protocol import Runner, RunnerError
from autograder._scoring.driver import Driver
from autograder._student.folder import read_work

Opened = tuple[Path, Assignment, dict[str, bytes]]  # a folder, and open_assignment()


class OwnRun:
    """A pytest plugin: load the folder's work, run the checks, and find what to fix.

    It goes with a CheckPlugin. If `has_run`, then `work` and `result` can be read.
    """

    work: LoadedWork

    def __init__(
        self,
        opened: Opened,
        runner: Runner,
        goldens: Goldens,
        named: Collection[str] = (),  # run only the checks of these files
    ) -> None:
        self._folder, self._assignment, self._provided = opened
        self._runner = runner
        self._goldens = goldens
        self._named = set(named)
        self._collected = 0
        self._records: dict[str, CheckRecord] = {}
        self._finished: Result | None = None

    @property
    def has_run(self) -> bool:
        return bool(self._records)

    @property
    def ran_all(self) -> bool:
        """Whether every check that was collected came to an end."""
        return len(self._records) == self._collected

    @property
    def result(self) -> Result:
        """It has no diagnosis if the run was interrupted."""
        return self._finished or self._driver.result(self.work, self._records)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return collection_path == self._assignment.checks / HIDDEN or None

    def pytest_itemcollected(self) -> None:
        self._collected += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            raise pytest.UsageError(
                f"The checks are damaged. Get a fresh copy of them.\n{report.longreprtext}"
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        try:
            prepare_checks(items, self._assignment)
        except UserError as error:
            raise pytest.UsageError(str(error)) from None
        if self._named:
            parts = self._assignment.parts
            items[:] = [
                i for i in items if self._named & set(parts[i.stash[CHECK].part].files)
            ]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(
        self, session: pytest.Session
    ) -> Generator[None, object, object]:
        if session.config.option.collectonly:
            return (yield)
        self._driver = driver = Driver(
            self._assignment, session.items, self._runner, self._goldens, self._provided
        )
        try:
            self.work = driver.load(read_work(self._folder, self._assignment))
            for name in driver.items:
                driver.prepare(name, self.work)
            done = yield
        except RunnerError as error:
            pytest.exit(str(error))
        except session.Failed:  # -x has stopped the run
            self._diagnose()
            raise
        session.testsfailed += bool(self.work.crashes_on_import)
        self._diagnose()
        return done

    def _diagnose(self) -> None:
        self._finished = self.result  # from here on, a check that runs is not noted
        self._finished = self._driver.diagnosed(
            self._finished, self.work, self._records
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self,
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        made = yield
        if not self._finished and (record := vars(made).pop("record")):
            self._records[record.outcome.check] = record
        return made
