"""From whatever was downloaded to one clean Submission per student and assignment."""

from autograder._intake.cells import notebook_files
from autograder._intake.download import (
    HandIn,
    Skipped,
    read_submission,
    read_submissions,
    safe_name,
)
from autograder._intake.feedback_names import feedback_name

__all__ = [
    "HandIn",
    "Skipped",
    "feedback_name",
    "notebook_files",
    "read_submission",
    "read_submissions",
    "safe_name",
]
