"""The commands that package an assignment."""

import os
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder._cli.common import (
    PATH,
    assignments_to_hand_out,
    how_to_serve,
    settings_from,
    settings_option,
)
from autograder._cli.variants import require_turned_on
from autograder._errors import UserError
from autograder._limits import Options
from autograder._text import number, printable

if TYPE_CHECKING:
    from autograder._course.assignment import Assignment
    from autograder._variants.dealer import Dealer
    from autograder._variants.drawing import Variant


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
@click.option(
    "--variant",
    type=click.IntRange(min=1),
    metavar="N",
    help="Write only this one of the variants in grading.toml.",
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
    variant: int | None,
) -> None:
    """Write what students get: brief, starters and public checks."""
    from autograder._export.variant_handouts import handouts, write_sites
    from autograder._files import write_export, write_new_folder
    from autograder._variants.dealer import dealer_for

    if web and as_zip:
        raise UserError("A site is a folder. Leave out --zip.")
    if not web and (self_contained or cdn):
        raise UserError("--self-contained and --cdn are for a site. Add --web.")
    (assignment,) = assignments_to_hand_out(name, settings)
    if web:
        _refuse_notebooks(assignment, "a site")
    dealer = dealer_for(assignment, settings_from(settings))
    chosen = _chosen(dealer, variant)
    label = f"{name}-{chosen[0].folder}" if variant else name
    out = out or Path(f"{label}-{'web' if web else 'handout'}")
    if as_zip and out.suffix != ".zip":
        out = Path(f"{out}.zip")
    if not (web or as_zip):
        write_new_folder(out, {})  # refuse a folder that is in use before the long wait
    with _fit_copies(dealer, chosen, Options(assignment.limits)) as copies:
        if web:
            write_sites(dealer, copies, out, cdn, is_self_contained=self_contained)
        elif as_zip:
            write_export(out, handouts(dealer, copies))
        else:
            write_new_folder(out, handouts(dealer, copies))
    run = "pip install -r requirements.txt, then pytest"
    if web:
        click.echo(
            f"Wrote {out}. Put it on any web host, and give students the link.\n"
            f"To try it here: {how_to_serve(out)}"
        )
    elif assignment.notebooks:
        click.echo(
            f"Wrote {out}. Students open it in Jupyter, and hand in the notebooks."
        )
    elif len(chosen) > 1:
        click.echo(
            f"Wrote {out}, with a folder for each of {len(chosen)} variants.\n"
            f"Students open index.html to find theirs. In that folder, they run: {run}"
        )
    else:
        click.echo(f"Wrote {out}. In it, students run: {run}")


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, metavar="FILE", help="[default: NAME-gradescope.zip]")
@settings_option
def gradescope(name: str, out: Path | None, settings: Path | None) -> None:
    """Write the autograder zip to upload to Gradescope."""
    from autograder._export.gradescope import gradescope_files
    from autograder._files import write_export
    from autograder._variants.dealer import dealer_for

    (assignment,) = assignments_to_hand_out(name, settings)
    _refuse_notebooks(assignment, "a Gradescope autograder")
    loaded = settings_from(settings).of(name)
    options = Options(assignment.limits, loaded.secret)
    dealer = dealer_for(assignment, loaded)
    out = out or Path(f"{name}-gradescope.zip")
    # A mistake in the checks should show here, and not on every submission.
    with _fit_copies(dealer, dealer.in_use, options):
        write_export(out, gradescope_files(assignment, options, dealer.deal))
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
    from autograder._export.nbgrader import config_text, source_files
    from autograder._files import write_new_folder
    from autograder._variants.dealer import dealer_for

    settings = settings or next(Path().glob("grading.toml"), None)
    course = assignments_to_hand_out(None, settings)
    if not (assignments := [each for each in course if not each.notebooks]):
        _refuse_notebooks(course[0], "another nbgrader course")
    for each in course:
        if each.notebooks:
            click.echo(
                f"Left out {each.name}: nbgrader takes {each.solution} as it is."
            )
    config = config_text(assignments[0].course, folder.resolve().name, settings)
    files: dict[str, str | bytes] = {"nbgrader_config.py": config}
    for assignment in assignments:
        if assignment.student_tests:
            raise UserError(
                "A notebook has no place for a student's own tests. Take student_tests "
                f"out of [assignment.{assignment.name}], or use another hand-out."
            )
        dealer = dealer_for(assignment, settings_from(settings))
        if dealer.deal.by != "username":
            raise UserError(
                f"nbgrader knows students by username, so take the line by = "
                f'"{dealer.deal.by}" out of [variants.{assignment.name}].'
            )
        if dealer.deal.count:
            with _fit_copies(
                dealer, dealer.in_use, Options(assignment.limits)
            ) as copies:
                files |= source_files(copies, dealer.finder)
        else:
            files |= source_files({0: assignment}, dealer.finder)
    write_new_folder(folder, files)
    click.echo(
        f"Wrote {folder}. In it, run: nbgrader generate_assignment {assignments[0].name}"
    )


def _refuse_notebooks(assignment: "Assignment", what: str) -> None:
    if assignment.notebooks:
        raise UserError(
            f"{assignment.name} is a notebook assignment, which cannot be made into "
            f"{what}. Use: grade handout {assignment.name}"
        )


def _chosen(dealer: "Dealer", variant: int | None) -> list["Variant"]:
    if variant is None:
        return dealer.in_use
    require_turned_on(dealer)
    if variant > dealer.deal.count:
        raise UserError(
            f"There is no variant {variant}. The last is {dealer.deal.count}."
        )
    return [dealer.variants[variant]]


@contextmanager
def _fit_copies(
    dealer: "Dealer", variants: list["Variant"], options: Options
) -> Iterator[dict[int, "Assignment"]]:
    """Each of these variants by number, once its solution and checks have been tried."""
    from autograder._authoring.variant_checks import fit_copies
    from autograder._cli.display import progress_bar

    with ExitStack() as stack:
        with progress_bar("Trying the checks") as progress:
            opened = fit_copies(dealer.assignment, variants, options, progress)
            copies = stack.enter_context(opened)
        yield copies


COMMANDS = [handout, gradescope, nbgrader]
