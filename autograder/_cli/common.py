"""Arguments that several commands share."""

from pathlib import Path

import click

from autograder._course.assignment import Assignment
from autograder._course.discovery import find_course, load_assignments
from autograder._gradebook import Settings, load_settings

PATH = click.Path(path_type=Path)
settings_option = click.option(
    "--settings",
    type=PATH,
    metavar="FILE",
    help="Deadline, late penalty, secret and limits. [default: grading.toml, if here]",
)


def settings_from(path: Path | None) -> Settings:
    default = Path("grading.toml")
    return load_settings(path or (default if default.exists() else None))


def assignments_named(name: str | None) -> list[Assignment]:
    """One assignment of the course that we are in, or all of them."""
    return load_assignments(find_course(), name)
