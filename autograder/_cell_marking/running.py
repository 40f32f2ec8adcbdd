"""Run a notebook's cells as a suite, in which each cell is a test."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import msgspec

from autograder._notebook.matching import MatchedCell
from autograder._notebook.settings import NotebookSettings
from autograder._records import Code
from autograder._runner.child.messages import CellOutput, CellReport, CellToRun, Suite
from autograder._runner.protocol import Runner, Stopped
from autograder._runner.replies import Forgery, TestResult
from autograder._runner.suites import run_suite

RUNNER = "notebook"
_TO_STOP = 2  # seconds in which an interrupted cell must end
_HURRIED = 1  # seconds, for a cell that is known to run out of time


@dataclass(frozen=True)
class CellRun:
    """One cell, and how it ended. A cell that was not run has no result."""

    cell: MatchedCell
    text: str  # as it was run
    result: TestResult | None = None
    outputs: Sequence[CellOutput] = ()
    is_late: bool = False  # it was interrupted
    line: int = 0  # of its own statement that failed

    @property
    def stopped(self) -> Stopped | None:
        return self.result.stopped if self.result else None

    @property
    def has_failed(self) -> bool:
        return self.is_late or bool(self.result and self.result.verdict == "failed")


@dataclass(frozen=True)
class NotebookRun:
    cells: list[CellRun]
    forgeries: list[Forgery] = field(default_factory=list)
    read: frozenset[str] = frozenset()  # in a survey: the files that were opened
    made: frozenset[str] = frozenset()  # and those written before anything read them
    is_cut_short: bool = False


class CellRunner:
    def __init__(self, runner: Runner, settings: NotebookSettings) -> None:
        self._runner, self._ignored = runner, settings.ignore_stderr
        self.seconds = max(settings.timeout, runner.limits.cpu_seconds)  # for each cell

    def run(
        self,
        name: str,
        cells: Sequence[MatchedCell],
        *,
        hidden: bool,
        until: int | None = None,
        hurried: Collection[str] = (),
        survey: bool = False,
    ) -> NotebookRun:
        """Run them on the files that the runner has loaded, with or without hidden tests."""
        to_run: dict[str, CellToRun] = {}
        for at, each in enumerate(cells[:until]):
            cell = each.marked(hidden=hidden)
            is_a_lost_answer = not each.theirs and each.label.solution
            if cell.kind == "code" and not (cell.is_skipped or is_a_lost_answer):
                to_run[f"{name}::{at}"] = {
                    "file": each.name,
                    "text": cell.text,
                    "is_test": each.label.is_test,
                    "seconds": _HURRIED if each.name in hurried else self.seconds,
                }
        suite: Suite = {
            "runner": RUNNER,
            "files": [name],
            "cells": to_run,
            "limits": {
                test: cell["seconds"] + _TO_STOP for test, cell in to_run.items()
            },
            "survey": survey,
        }
        run = run_suite(self._runner, suite, hidden=hidden)
        results = {test: run.result(test) for test in to_run}
        return NotebookRun(
            [
                _cell_run(each, hidden, results.get(f"{name}::{at}"), self._ignored)
                for at, each in enumerate(cells)
            ],
            list(run.forgeries.values()),
            frozenset().union(*run.read.values()),
            frozenset(run.made),
            run.is_cut_short or None in results.values(),
        )


def _cell_run(
    cell: MatchedCell, hidden: bool, result: TestResult | None, ignored: str
) -> CellRun:
    """`ignored` matches what may be written to stderr at no cost."""
    text = cell.marked(hidden=hidden).text
    if not result:
        return CellRun(cell, text)
    if result.stopped:
        lines = [f.line for f in result.stopped.frames if f.file == cell.name]
        return CellRun(cell, text, result, line=lines[0] if lines else 0)
    try:
        report: CellReport = msgspec.convert(result.cell, CellReport)
    except msgspec.ValidationError:
        return CellRun(cell, text, TestResult("failed", stopped=Stopped(Code.GARBLED)))
    outputs = [
        each
        for each in report["outputs"]
        if not (
            ignored and each["kind"] == "stderr" and re.search(ignored, each["text"])
        )
    ]
    return CellRun(cell, text, result, outputs, report["is_late"], report["line"])


def hung_in_public(run: NotebookRun) -> set[str]:
    """The cells that ran out of time on a line that students have too."""
    return {
        each.cell.name
        for each in run.cells
        if each.is_late
        or (each.stopped and each.stopped.reason in (Code.CPU, Code.WALL))
        if not (original := each.cell.original)
        or not original.hidden_lines
        or (each.line and each.line not in original.hidden_lines)
    }
