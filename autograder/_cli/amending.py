"""The commands that work on a results folder alone, with no download."""

from pathlib import Path
from typing import Any

import click

from autograder._cli.common import PATH
from autograder._text import listed

_students = click.argument("students", nargs=-1, required=True, metavar="STUDENT...")
_assignment = click.option(
    "--assignment", metavar="NAME", help="Which one, if the student has several."
)
_out = click.option(
    "--out",
    type=PATH,
    default="results",
    metavar="DIR",
    help="The results folder. [default: results]",
)


@click.command()
@click.argument("results", type=PATH, default="results")
@click.option(
    "--assignment", metavar="NAME", help="Publish only this one. [default: all]"
)
@click.option(
    "--dry-run", is_flag=True, help="Show which marks would move, and change nothing."
)
@click.option(
    "--settings", type=PATH, metavar="FILE", help="Deadline and late penalty."
)
@click.option("--gradebook", type=PATH, metavar="FILE", help="The LMS's export.")
@click.option("--column", metavar="TEXT", help="Which of its columns to fill in.")
@click.option(
    "--reveal/--no-reveal",
    default=None,
    help="Show students the hidden checks in full.",
)
def publish(results: Path, **changes: Any) -> None:
    """Write the marks and feedback again, without grading.

    Use it after editing adjustments.csv. An option that is left out stays as it was.
    """
    from autograder._cli import display
    from autograder._pipeline import amend

    published = amend.republish(results, **changes)
    display.show_published(
        published, results, "" if published.is_dry_run else "Published."
    )


@click.command()
@_students
@_assignment
@_out
def confirm(students: tuple[str, ...], assignment: str | None, out: Path) -> None:
    """Keep your mark or adjustment for work that has changed."""
    from autograder._cli import display
    from autograder._pipeline import amend

    published = amend.confirm(out, students, assignment)
    display.show_published(published, out, f"Confirmed {listed(students)}.")


@click.command()
@_students
@_assignment
@_out
def remove(students: tuple[str, ...], assignment: str | None, out: Path) -> None:
    """Take away the row and the pages of a student who has left."""
    from autograder._cli import display
    from autograder._pipeline import amend

    published = amend.remove(out, students, assignment)
    done = f"Removed {listed(students)}. What was stored is in {out / 'kept'}."
    display.show_published(published, out, done)


@click.command()
@click.argument("results", type=PATH, default="results")
@click.option(
    "--accept-loss", is_flag=True, help="Go on even if the copy lacks some decisions."
)
def restore(results: Path, accept_loss: bool) -> None:
    """Put back staff's decisions from their copy, if they were lost."""
    from autograder._pipeline.restore import restore
    from autograder._text import printable

    click.echo(printable(restore(results, accept_loss)))


COMMANDS = [publish, confirm, remove, restore]
