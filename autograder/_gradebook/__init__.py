"""From results to marks: the course's policy, grades.csv and the LMS's gradebook."""

from autograder._gradebook.adjustments import (
    ADJUSTMENTS_TEMPLATE,
    Adjustments,
    read_adjustments,
)
from autograder._gradebook.gradebook import Gradebook
from autograder._gradebook.grades import grades_csv
from autograder._gradebook.journal import work_key
from autograder._gradebook.lms_exports import read_gradebook
from autograder._gradebook.policy import Policy
from autograder._gradebook.raw_marks import raw_mark
from autograder._gradebook.settings import Settings, load_settings

__all__ = [
    "ADJUSTMENTS_TEMPLATE",
    "Adjustments",
    "Gradebook",
    "Policy",
    "Settings",
    "raw_mark",
    "grades_csv",
    "load_settings",
    "read_adjustments",
    "read_gradebook",
    "work_key",
]
