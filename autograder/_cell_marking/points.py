"""The points that nbgrader gives a test cell, by the first output that says anything."""

import re
from enum import Enum, auto
from typing import NamedTuple

from autograder._cell_marking.running import CellRun

_NUMPY_NUMBER = re.compile(r"np\.(?:float|u?int)\d+\(([-+.\de]+)\)")


class Reason(Enum):
    PASSED = auto()
    FAILED = auto()  # it raised an exception, or was stopped, or never ran
    STDERR = auto()
    NUMBER = auto()  # its last line gave the points
    TOO_MANY = auto()  # at which nbgrader gives up on the whole submission
    NUMPY_NUMBER = auto()  # which nbgrader cannot read, and so takes for a pass


class Points(NamedTuple):
    score: float
    reason: Reason


def points_of(run: CellRun) -> Points:
    most = run.cell.label.points
    if run.is_late or run.stopped:
        return Points(0, Reason.FAILED)
    for output in run.outputs:
        match output["kind"]:
            case "error":
                return Points(0, Reason.FAILED)
            case "stderr":
                return Points(0, Reason.STDERR)
            case "result":
                return _by_result(output["text"], most)
    is_skipped = run.cell.marked(hidden=True).is_skipped
    if run.has_failed or not (run.result or is_skipped):
        return Points(0, Reason.FAILED)
    return Points(most, Reason.PASSED)


def falls_short(run: CellRun) -> bool:
    """Whether this is a test that lost marks, or failed with none to lose."""
    short = (Reason.FAILED, Reason.STDERR, Reason.NUMBER)
    return run.cell.label.is_test and points_of(run).reason in short


def _by_result(text: str, most: float) -> Points:
    wrapped = _NUMPY_NUMBER.fullmatch(text)
    try:
        score = float(wrapped[1] if wrapped else text)
    except ValueError:
        return Points(most, Reason.PASSED)
    if wrapped:
        return Points(most, Reason.NUMPY_NUMBER if 0 <= score < most else Reason.PASSED)
    if score > most:
        return Points(most, Reason.TOO_MANY)
    if 0 <= score < most:
        return Points(score, Reason.NUMBER)
    return Points(most, Reason.PASSED)
