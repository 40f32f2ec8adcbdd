"""Loaded by a student's pytest.ini: run the public checks on this folder's work."""

import sys
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from autograder._checks.check import HIDDEN
from autograder._checks.check_plugin import (
    CHECK,
    SUBJECT,
    CheckPlugin,
    CheckRecord,
    prepare_checks,
)
from autograder._checks.goldens import Goldens
from autograder._checks.loading import LoadedWork, Loader
from autograder._checks.style import Style
from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._feedback.plain_text import finding_lines
from autograder._limits import Options
from autograder._locating.locate import Locator
from autograder._records import Outcome, Result
from autograder._runner.protocol import Runner, RunnerError
from autograder._runner.sandbox import Sandbox
from autograder._scoring.points import waits_for
from autograder._student.folder import open_assignment, read_work
from autograder._student.progress import own_result, report
from autograder._student.replay import replay
from autograder._text import printable

_OPENED = pytest.StashKey[tuple[Path, Assignment, dict[str, bytes]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "cardlab_assignment", "the assignment whose checks run on this folder"
    )
    parser.addoption(
        "--replay", action="store_true", help="show the first failure step by step"
    )
    parser.addoption(
        "--step", action="store_true", help="step through it on a page in a browser"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    config = early_config
    folder = (config.inipath.parent if config.inipath else config.rootpath).resolve()
    try:
        opened = open_assignment(folder, config.getini("cardlab_assignment"))
    except UserError as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[_OPENED] = (folder, *opened)
    sys.path.insert(0, str(opened[0].checks))  # for the checks' own helpers


def pytest_configure(config: pytest.Config) -> None:
    folder, assignment, provided = config.stash[_OPENED]
    paths = [
        (config.invocation_params.dir / a.split("::")[0]).resolve() for a in config.args
    ]
    if any(p.parent == folder and p.name.startswith("test") for p in paths):
        sys.path.insert(0, str(folder))  # tests of the student's own: stand aside
        return
    # Nothing of the student's is collected. `pytest card.py` means that file's checks.
    named = {path.name for path in paths if path.name in assignment.files}
    inside = [
        a
        for a, p in zip(config.args, paths, strict=True)
        if p.is_relative_to(assignment.checks) or not p.exists()
    ]
    config.args = inside or [str(assignment.checks)]
    config.option.verbose -= 1
    config.option.reportchars = "N"
    if config.option.tbstyle == "auto":
        config.option.tbstyle = "no"
    sandbox, goldens = Sandbox(Options()), Goldens(assignment)
    config.add_cleanup(sandbox.__exit__)
    sandbox.warm_up()
    config.pluginmanager.register(CheckPlugin(goldens, secret=""))
    edited = [
        f"{name} has been changed, but the checks use the original. So does grading."
        for name, data in provided.items()
        if (folder / name).is_file()
        and (folder / name).read_bytes().splitlines() != data.splitlines()
    ]
    is_whole = not named and all(p in (folder, assignment.checks) for p in paths)
    config.pluginmanager.register(
        _OwnRun(config.stash[_OPENED], sandbox, goldens, named, edited, is_whole)
    )


class _OwnRun:
    def __init__(
        self,
        opened: tuple[Path, Assignment, dict[str, bytes]],
        runner: Runner,
        goldens: Goldens,
        named: set[str],
        notes: list[str],
        is_whole: bool,
    ) -> None:
        self._folder, self._assignment, self._provided = opened
        self._runner = runner
        self._goldens = goldens
        self._named = named
        self._notes = notes
        self._is_whole = is_whole
        self._collected = 0
        self._outcomes: dict[str, Outcome] = {}
        self._records: dict[str, CheckRecord] = {}
        self._result: Result | None = None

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
            self._work = work = Loader(assignment, runner, self._provided).load(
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
        self._result = own_result(self._work, list(self._outcomes.values()))
        locator = Locator(
            self._work, self._records, self._provided, self._runner, run_again
        )
        self._result = locator.diagnosed(self._result)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self,
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        made = yield
        if not self._result and (record := vars(made).pop("record")):
            outcome = record.outcome
            self._records[outcome.check] = record
            blocker = waits_for(
                outcome, list(self._outcomes.values()), self._assignment
            )
            self._outcomes[outcome.check] = replace(outcome, waits_for=blocker)
            if outcome.finding:  # for editors, which show each failure by itself
                lines = list(finding_lines(outcome.finding, self._work.sources))
                if blocker:
                    lines.insert(
                        0, f"This waits for {blocker}: get that working first."
                    )
                made.longrepr = printable("\n".join(lines))
        return made

    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter
    ) -> None:
        if not self._outcomes:
            return
        found = list(self._outcomes.values())
        ran_all = self._is_whole and len(found) == self._collected
        terminalreporter.line("")
        result = self._result or own_result(self._work, found)  # if it was cut short
        options = terminalreporter.config.option
        for line in (
            *report(self._work, result, self._notes, ran_all=ran_all),
            *replay(
                result,
                self._folder,
                in_terminal=options.replay,
                in_browser=options.step,
            ),
        ):
            colour = {
                "green": line.startswith("    expected"),
                "red": line.startswith("    yours"),
            }
            terminalreporter.line(
                printable(line), bold=line.startswith("== "), **colour
            )
        terminalreporter.line("")
