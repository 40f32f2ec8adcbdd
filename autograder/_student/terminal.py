"""What a student's `pytest` prints in place of pytest's own letters and counts."""

import shutil
import sys
from collections.abc import Generator, Sequence
from pathlib import Path

import pytest

from autograder._feedback.blocks.text import WIDTH, Line, styled_lines
from autograder._student.last_run import since_last_run
from autograder._student.newer_python import newer_python_notes
from autograder._student.own_run import OwnRun
from autograder._student.progress import report
from autograder._student.record_file import keep_record, read_record
from autograder._student.replay import replay
from autograder._student.second_hints import needs_the_steps, second_hint
from autograder._text import printable

_WATCH_ROWS = 2  # that `--watch` adds


class TerminalReport:
    def __init__(
        self, run: OwnRun, folder: Path, notes: list[str], is_whole: bool
    ) -> None:
        self._run = run
        self._folder = folder
        self._notes = notes
        self._is_whole = is_whole

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        reporter = session.config.pluginmanager.get_plugin("terminalreporter")
        if reporter and _is_calm(session.config) and reporter.isatty:
            reporter.write("Checking your work...", flush=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(
        self, config: pytest.Config
    ) -> Generator[None, tuple[object, ...], tuple[object, ...]]:
        status = yield
        return (status[0], "", "") if _is_calm(config) else status

    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter, exitstatus: int
    ) -> None:
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            terminalreporter.line("No check matches that. `pytest -v` lists them all.")
        if not self._run.has_run or exitstatus == pytest.ExitCode.INTERRUPTED:
            return
        if not _is_calm(terminalreporter.config):
            terminalreporter.line("")
        for line in self._lines(terminalreporter.config, passes=not exitstatus):
            style = {line.style: True} if line.style else {}
            terminalreporter.line(printable(line.text), **style)

    def _lines(self, config: pytest.Config, passes: bool) -> list[Line]:
        work, result, option = self._run.work, self._run.result, config.option
        ran_all = self._is_whole and self._run.ran_all
        columns, rows = shutil.get_terminal_size((WIDTH + 1, 1000))
        width = min(max(columns - 1, 40), WIDTH)
        last = read_record(self._folder)
        news, record = since_last_run(last, result)
        is_first = keep_record(self._folder, record) and last is None
        hint = second_hint(result, record, work.assignment)
        with_steps = option.replay or (needs_the_steps(hint) and not option.watched)

        notes = list(self._notes)
        grader = work.assignment.python
        if grader < sys.version_info[:2] and (
            newer := newer_python_notes(work.sources, grader)
        ):
            notes.append(" ".join(newer))

        def lines(news: Sequence[str], *, in_full: bool) -> list[Line]:
            blocks = report(
                work,
                result,
                notes,
                ran_all=ran_all,
                news=news,
                hint=hint,
                parts=in_full,
                later_causes=in_full,
            )
            return styled_lines(blocks, width)

        shown = lines(news, in_full=True)
        if option.watched:  # the top of the screen is all that a glance takes in
            for said in news, []:
                height = sum(1 + len(line.text) // columns for line in shown)
                if height + _WATCH_ROWS > rows:
                    shown = lines(said, in_full=False)
            if not option.replay:
                return shown
        steps = replay(
            result, self._folder, in_terminal=with_steps, in_browser=option.step
        )
        shown += map(Line, steps)
        if passes and not ran_all:
            shown.append(Line("Run plain `pytest` for all of your checks."))
        elif is_first and not passes:
            again = "To check again each time that you save, run: pytest --watch"
            shown += [Line(""), Line(again)]
        return shown


def _is_calm(config: pytest.Config) -> bool:
    return config.get_verbosity() < -1
