"""A slip that was read in the code. Whether it is shown depends on the failing run."""

from collections.abc import Callable
from typing import NamedTuple

from autograder._diagnosis.reading.source import Change
from autograder._records import Finding, Sign


class Slip(NamedTuple):
    line: int
    label: str  # a heading for everyone who has made it
    says: str
    change: Change | None = None  # that would undo it, to be tried on the checks
    # Unless it is sure, it is shown only if that change mends a check.
    sure: bool = True
    # If there is one, it says whether the slip counts, and not whether its line ran.
    explains: Callable[[Finding], bool] | None = None
    is_missed: bool = False  # it counts if its function ran, since its line never does


def stops_at(finding: Finding, *lines: int) -> bool:
    return bool(finding.frames) and finding.frames[-1].line in lines


def is_about(finding: Finding, name: str) -> bool:
    """Whether the failure is of this function, or for want of this name."""
    clues = finding.clues
    stopped_in = finding.frames[-1].function if finding.frames else ""
    dotted = (clues.name, clues.called, clues.suspect, stopped_in)
    return name in (each.rpartition(".")[2] for each in dotted)


def is_about_none(finding: Finding) -> bool:
    diff = finding.diff
    printed = "".join(diff.actual[diff.actual_at :][:1]) if diff else ""
    return finding.clues.sign in (Sign.GAVE_NONE, Sign.USED_NONE) or "None" in printed
