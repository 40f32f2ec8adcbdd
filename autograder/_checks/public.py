"""The names that an author imports from `autograder`."""

from autograder._checks.api.student import Student
from autograder._checks.check import check
from autograder._checks.models.links import Links
from autograder._checks.output.judges import Fault

__all__ = ["Fault", "Links", "Student", "check"]
