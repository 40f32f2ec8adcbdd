"""From whatever was downloaded to one clean Submission per student and assignment."""

from autograder._intake.download import Download, read_submissions
from autograder._intake.notebook import notebook_files

__all__ = ["Download", "notebook_files", "read_submissions"]
