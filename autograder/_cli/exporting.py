"""The commands that package an assignment."""

import os
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder._cli.common import (
    PATH,
    assignments_named,
    assignments_to_hand_out,
    how_to_serve,
    settings_from,
    settings_option,
)
from autograder._errors import UserError
from autograder._limits import Limits, Options
from autograder._text import number, printable

if TYPE_CHECKING:
    from autograder._course.assignment import Assignment


@click.command()
@click.argument("name")
@click.option(
    "--out", type=PATH, metavar="DIR", help="[default: NAME-handout or NAME-web]"
)
@click.option(
    "--zip", "as_zip", is_flag=True, help="Write DIR.zip instead of a folder."
)
@click.option(
    "--web", is_flag=True, help="Write a static site, where students work in a browser."
)
@click.option(
    "--self-contained",
    is_flag=True,
    help="With --web: copy Python and the editor into the site.",
)
@click.option(
    "--cdn", metavar="URL", help="With --web: get those from this mirror of jsDelivr."
)
@settings_option
def handout(
    name: str,
    settings: Path | None,
    out: Path | None,
    as_zip: bool,
    web: bool,
    self_contained: bool,
    cdn: str | None,
) -> None:
    """Write what students get: brief, stubs and public checks."""
    from autograder._export.handout import handout_files
    from autograder._files import write_export, write_new_folder

    (assignment,) = assignments_to_hand_out(name, settings)
    out = out or Path(f"{name}-{'web' if web else 'handout'}")
    # With out-of-date goldens, every student's correct work would fail.
    _require_reference_passes(assignment, assignment.limits)
    if web:
        if as_zip:
            raise UserError("A site is a folder. Leave out --zip.")
        from autograder._export.web.site import write_site

        write_site(assignment, out, cdn, is_self_contained=self_contained)
        click.echo(
            f"Wrote {out}. Put it on any web host, and give students the link.\n"
            f"To try it here: {how_to_serve(out)}"
        )
        return
    if self_contained or cdn:
        raise UserError("--self-contained and --cdn are for a site. Add --web.")
    files = handout_files(assignment)
    if as_zip:
        out = out if out.suffix == ".zip" else Path(f"{out}.zip")
        write_export(out, files)
    else:
        write_new_folder(out, files)
    click.echo(
        f"Wrote {out}. In it, students run: pip install -r requirements.txt, then pytest"
    )


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, metavar="FILE", help="[default: NAME-gradescope.zip]")
@settings_option
def gradescope(name: str, out: Path | None, settings: Path | None) -> None:
    """Write the autograder zip to upload to Gradescope."""
    from autograder._export.gradescope import gradescope_files
    from autograder._files import write_export

    (assignment,) = assignments_named(name)
    loaded = settings_from(settings).of(name)
    options = Options(loaded.limits, loaded.secret)
    # A mistake in the checks should show here, and not on every submission.
    _require_reference_passes(assignment, loaded.limits, loaded.secret)
    out = out or Path(f"{name}-gradescope.zip")
    write_export(out, gradescope_files(assignment, options))
    click.echo(
        f"Wrote {out}. It holds the solution, so keep it from students.\n"
        f"On Gradescope, set the autograder's points to {number(assignment.points)}."
    )
    if not loaded.secret:
        click.echo(
            "Note: No secret is set, so anyone with the checks can work out the hidden "
            'inputs. Put secret = "..." in grading.toml, and run this again.'
        )
    if loaded.python:
        click.echo("Note: Gradescope uses its own Python, not the one in grading.toml.")
    if loaded.deadline(name):
        click.echo("Note: The deadline and late penalty are not applied on Gradescope.")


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
    from autograder._files import write_new_folder

    settings = settings or next(Path().glob("grading.toml"), None)
    assignments = assignments_to_hand_out(None, settings)
    write_new_folder(folder, course_files(assignments, folder.resolve().name, settings))
    click.echo(
        f"Wrote {folder}. In it, run: nbgrader generate_assignment {assignments[0].name}"
    )


def _require_reference_passes(
    assignment: "Assignment", limits: Limits, secret: str = ""
) -> None:
    from autograder._scoring.collection import with_scorer

    options = Options(limits, secret)
    with_scorer(assignment, options, lambda scorer: scorer.record(public=False))


COMMANDS = [handout, gradescope, nbgrader]
