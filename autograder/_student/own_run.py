"""A student's own run of the public checks, in a terminal or in a browser."""

from collections.abc import Collection, Generator
from dataclasses import replace
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from autograder._checks.api.check_plugin import (
    CHECK,
    SUBJECT,
    CheckRecord,
    prepare_checks,
)
from autograder._checks.api.style import Style
from autograder._checks.check import HIDDEN
from autograder._checks.goldens import Goldens
from autograder._checks.proxy.loading import LoadedWork, Loader
from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._records import Outcome, Result
from autograder._runner.protocol import Runner, RunnerError
from autograder._scoring.diagnosing import diagnosed
from autograder._scoring.points import waits_for
from autograder._student.folder import read_work
from autograder._student.progress import own_result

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
        self._outcomes: dict[str, Outcome] = {}
        self._records: dict[str, CheckRecord] = {}
        self._diagnosed: Result | None = None

    @property
    def has_run(self) -> bool:
        return bool(self._outcomes)

    @property
    def ran_all(self) -> bool:
        """Whether every check that was collected came to an end."""
        return len(self._outcomes) == self._collected

    @property
    def result(self) -> Result:
        """It has no diagnosis if the run was interrupted."""
        return self._diagnosed or own_result(self.work, list(self._outcomes.values()))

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
        assignment, runner = self._assignment, self._runner
        try:
            self.work = work = Loader(assignment, runner, self._provided).load(
                read_work(self._folder, assignment), unrepaired=self._goldens.scripts
            )
            style = Style(assignment, work.sources, runner, self._goldens)
            for item in session.items:
                item.stash[SUBJECT] = work, style
            done = yield
        except RunnerError as error:
            pytest.exit(str(error))
        except session.Failed:  # -x has stopped the run
            self._diagnose(session, style)
            raise
        session.testsfailed += bool(work.crashes_on_import)
        self._diagnose(session, style)
        return done

    def _diagnose(self, session: pytest.Session, style: Style) -> None:
        items = {item.name: item for item in session.items}

        def run_again(name: str, edited: LoadedWork) -> CheckRecord:
            items[name].stash[SUBJECT] = edited, style
            reports = runtestprotocol(items[name], log=False)
            records: list[CheckRecord] = [r.record for r in reports if r.record]
            return records[-1]

        # From here on, a check that runs is not noted.
        self._diagnosed = self.result
        self._diagnosed = diagnosed(
            self._diagnosed,
            self.work,
            self._records,
            self._provided,
            self._runner,
            run_again,
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self,
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        made = yield
        if not self._diagnosed and (record := vars(made).pop("record")):
            outcome = record.outcome
            self._records[outcome.check] = record
            blocker = waits_for(
                outcome, list(self._outcomes.values()), self._assignment
            )
            self._outcomes[outcome.check] = replace(outcome, waits_for=blocker)
        return made
