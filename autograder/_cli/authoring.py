"""The commands for whoever writes an assignment."""

from pathlib import Path

import click

from autograder._cli.common import assignments_named
from autograder._course import enclosing_course
from autograder._errors import UserError
from autograder._text import plural


@click.command()
@click.argument("name", required=False)
@click.option(
    "--check", is_flag=True, help="Write nothing, and fail if anything is out of date."
)
def build(name: str | None, check: bool) -> int:
    """Cut the starters and record the goldens from the reference."""
    from autograder._authoring import build

    if not check and not enclosing_course(Path.cwd()):
        raise UserError("This folder is not in a course. Make one with: grade init DIR")
    assignments, count = assignments_named(name), 0
    for path in build.build(assignments, write=not check):
        count += 1
        click.echo(
            f"{'Out of date' if check else 'Updated'}: {path.relative_to(assignments[0].course)}"
        )
    if check and count:
        click.echo(
            f"{plural(count, 'file')} out of date. Run: grade build {name or ''}".strip()
        )
        return 1
    click.echo("Everything is up to date.")
    return 0


COMMANDS = [build]
