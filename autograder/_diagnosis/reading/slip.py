"""A slip that was read in the code. Whether it is shown depends on the failing run."""

from typing import NamedTuple

from autograder._diagnosis.reading.source import Change


class Slip(NamedTuple):
    line: int
    says: str
    change: Change | None = None  # that would undo it, to be tried on the checks
    # Unless it is sure, it is shown only if that change mends a check.
    sure: bool = True
    # A pattern. If there is one, the failure's words count, and not whether it ran.
    about: str = ""
    is_missed: bool = False  # it counts if its function ran, since its line never does
