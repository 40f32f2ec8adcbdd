"""Loaded by a student's pytest.ini: run the public checks on this folder's work."""

import sys
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import pytest

from autograder._checks.check import HIDDEN
from autograder._checks.plugin import CHECK, Bench
from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._feedback.plain_text import finding_lines
from autograder._limits import Options
from autograder._records import Outcome
from autograder._scoring.points import waits_for
from autograder._student.folder import open_assignment, read_work
from autograder._student.progress import report
from autograder._text import printable

_OPENED = pytest.StashKey[tuple[Path, Assignment, dict[str, bytes]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "cardlab_assignment", "the assignment whose checks run on this folder"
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
    bench = Bench(
        assignment,
        {n: d.decode(errors="replace") for n, d in provided.items()},
        Options(),
    )
    config.add_cleanup(bench.close)
    config.pluginmanager.register(bench)
    edited = [
        f"{name} has been changed, but the checks use the original. So does grading."
        for name, data in provided.items()
        if (folder / name).is_file()
        and (folder / name).read_bytes().splitlines() != data.splitlines()
    ]
    is_whole = not named and all(p in (folder, assignment.checks) for p in paths)
    config.pluginmanager.register(_Run(bench, folder, named, edited, is_whole))


class _Run:
    def __init__(
        self,
        bench: Bench,
        folder: Path,
        named: set[str],
        notes: list[str],
        is_whole: bool,
    ) -> None:
        self._bench = bench
        self._assignment = bench.assignment
        self._files = read_work(folder, bench.assignment).files
        self._named = named
        self._notes = notes
        self._is_whole = is_whole
        self._collected = 0
        self._outcomes: dict[str, Outcome] = {}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return collection_path == self._assignment.checks / HIDDEN or None

    def pytest_itemcollected(self) -> None:
        self._collected += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            raise pytest.UsageError(
                f"The checks are damaged. Get a fresh copy of them.\n{report.longreprtext}"
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._bench.error:
            raise pytest.UsageError(str(self._bench.error))
        if self._named:
            parts = self._assignment.parts
            items[:] = [
                i for i in items if self._named & set(parts[i.stash[CHECK].part].files)
            ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if not session.config.option.collectonly:
            self._bench.take(self._files)
            self._notes += self._bench.program.notes

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self,
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        made = yield
        if made.failed or made.when == "call":
            outcome = self._bench.outcome
            blocker = waits_for(
                outcome, list(self._outcomes.values()), self._assignment
            )
            self._outcomes[outcome.check] = replace(outcome, waits_for=blocker)
            if outcome.finding:  # for editors, which show each failure by itself
                lines = list(finding_lines(outcome.finding, self._files))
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
        for line in report(
            self._assignment, self._files, found, self._notes, ran_all=ran_all
        ):
            colour = {
                "green": line.startswith("    expected"),
                "red": line.startswith("    yours"),
            }
            terminalreporter.line(
                printable(line), bold=line.startswith("== "), **colour
            )
        terminalreporter.line("")
