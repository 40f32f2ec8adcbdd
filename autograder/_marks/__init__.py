"""From results to marks: the course's policy, grades.csv and the LMS's gradebook."""

from autograder._marks.adjustments import (
    ADJUSTMENTS_TEMPLATE,
    Adjustments,
    read_adjustments,
)
from autograder._marks.entries import entry_of
from autograder._marks.gradebook import Gradebook
from autograder._marks.grades import grades_csv
from autograder._marks.lms import read_gradebook
from autograder._marks.policy import settle
from autograder._marks.settings import Settings, load_settings

__all__ = [
    "ADJUSTMENTS_TEMPLATE",
    "Adjustments",
    "Gradebook",
    "Settings",
    "entry_of",
    "grades_csv",
    "load_settings",
    "read_adjustments",
    "read_gradebook",
    "settle",
]
