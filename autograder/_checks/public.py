"""The names that an author imports from `autograder`."""

from autograder._checks.check import check
from autograder._checks.links import Links
from autograder._checks.student import Student
from autograder._checks.transcript import Fault

__all__ = ["Fault", "Links", "Student", "check"]
