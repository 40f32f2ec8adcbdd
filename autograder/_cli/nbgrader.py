"""The commands for nbgrader."""

import os
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import click

from autograder._cli.common import (
    PATH,
    assignments_named,
    settings_from,
    settings_option,
)
from autograder._errors import UserError
from autograder._files import write_new_folder
from autograder._text import printable


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--marks",
    type=PATH,
    metavar="RESULTS",
    help="Instead, write the marks in this results folder to DIR/gradebook.db.",
)
@settings_option
def nbgrader(folder: Path, marks: Path | None, settings: Path | None) -> None:
    """Write an nbgrader course, with a notebook for each assignment."""
    if not find_spec("nbgrader"):
        raise UserError(
            'This needs nbgrader. Install it with: pip install "nbgrader>=0.9.6,<0.10"'
        )
    if marks:
        from autograder._export.nbgrader_marks import write_marks

        # nbgrader runs alembic from PATH, and our environment may not be activated.
        scripts = sysconfig.get_path("scripts")
        os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
        for line in write_marks(folder, marks):
            click.echo(printable(line))
        return
    from autograder._export.nbgrader import course_files

    settings_from(settings)  # a mistake in it should show now, not while grading
    settings = settings or next(Path().glob("grading.toml"), None)
    assignments = assignments_named(None)
    write_new_folder(folder, course_files(assignments, folder.resolve().name, settings))
    click.echo(
        f"Wrote {folder}. In it, run: nbgrader generate_assignment {assignments[0].name}"
    )


COMMANDS = [nbgrader]
