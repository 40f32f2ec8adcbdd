"""The command for Gradescope."""

from pathlib import Path

import click

from autograder._cli.common import (
    PATH,
    assignments_named,
    settings_from,
    settings_option,
)
from autograder._files import write_file, zipped
from autograder._limits import Options
from autograder._text import number


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, metavar="FILE", help="[default: NAME-gradescope.zip]")
@settings_option
def gradescope(name: str, out: Path | None, settings: Path | None) -> None:
    """Write the autograder zip to upload to Gradescope."""
    from autograder._checking.collect import with_marker
    from autograder._export.gradescope import gradescope_files

    (assignment,) = assignments_named(name)
    loaded = settings_from(settings)
    options = Options(loaded.limits, loaded.secret)
    # A mistake in the checks should show here, and not on every submission.
    with_marker(assignment, options, lambda marker: marker.record(public=False))
    out = out or Path(f"{name}-gradescope.zip")
    write_file(out, zipped(gradescope_files(assignment, options)))
    click.echo(
        f"Wrote {out}. It holds the solution, so keep it from students.\n"
        f"On Gradescope, set the autograder's points to {number(assignment.points)}."
    )
    if not loaded.secret:
        click.echo(
            "Note: No secret is set, so anyone with the checks can work out the hidden "
            'inputs. Put secret = "..." in grading.toml, and run this again.'
        )
    if loaded.deadline(name):
        click.echo("Note: The deadline and late penalty are not applied on Gradescope.")


COMMANDS = [gradescope]
