"""The commands that give you files of your own to work on."""

import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from autograder._cli.common import PATH
from autograder._errors import UserError
from autograder._text import printable


@click.command()
@click.argument("name")
@click.option("--solution", type=PATH, metavar="DIR")
@click.option(
    "--notebook",
    "notebooks",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="Instead: an nbgrader source notebook, or a folder of them.",
)
@click.option(
    "--tests",
    type=PATH,
    metavar="DIR",
    help="unittest, pytest or doctest files, or CASE.in files. "
    "[default: those beside the solution, or its doctests]",
)
@click.option(
    "--starter", type=PATH, metavar="DIR", help="[default: made from the solution]"
)
@click.option(
    "--exact", is_flag=True, help="A case passes only on exactly the solution's output."
)
@click.option(
    "--seed", default=0, metavar="N", help="For cases that use random.  [default: 0]"
)
@click.option(
    "--keep-tests",
    is_flag=True,
    help="Give students the results of the tests, but none of their source.",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Take a new version, and keep the points and brief that you edited.",
)
def adopt(
    name: str,
    solution: Path | None,
    notebooks: tuple[Path, ...],
    tests: Path | None,
    starter: Path | None,
    exact: bool,
    seed: int,
    keep_tests: bool,
    replace: bool,
) -> None:
    """Make an assignment of a solution and tests that you already have."""
    if notebooks:
        from autograder._authoring.from_nbgrader.adopt import adopt_notebooks

        if solution or tests or starter or exact or seed or keep_tests:
            raise UserError("--notebook goes alone, or with --replace.")
        report = adopt_notebooks(
            name, notebooks, Path.cwd(), is_replacing=replace, say=click.echo
        )
        click.echo(printable("\n".join(report)))
        return
    if not solution:
        raise click.UsageError("Give --solution DIR, or --notebook FILE.")
    from autograder._authoring.adopting.adopt import Choices, adopt
    from autograder._authoring.adopting.material import Folders
    from autograder._authoring.trying_cases import CaseOptions

    choices = Choices(replace, keep_tests, CaseOptions(exact, seed))
    _, report = adopt(name, Folders(solution, tests, starter), Path.cwd(), choices)
    click.echo(printable("\n".join(report)))


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the bundled course to DIR, for you to change."""
    from autograder._authoring.scaffold import copy_bundled

    copy_bundled(("assignments", "solutions", "starter", "notebooks"), folder)
    click.echo(
        f"Wrote {folder}. It holds the solutions, so keep it from students.\n"
        "Run grade in that folder to use it. After each change, run: grade build"
    )


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Add a small working assignment to a course or empty folder."""
    from autograder._authoring.build import build
    from autograder._authoring.scaffold import add_assignment
    from autograder._course.discovery import load_assignments

    (assignment,) = load_assignments(add_assignment(name, Path.cwd()), name)
    list(build([assignment], write=True))
    click.echo(
        f"The brief, settings and checks are in {assignment.folder}\n"
        f"The solution is in {assignment.solution}\n"
        f"Change them, then run: grade build {name}"
    )


@click.command()
@click.argument("folder", type=PATH, metavar="[DIR]", default="cardlab-notebooks")
def notebooks(folder: Path) -> None:
    """Copy out the classroom notebooks, and open them."""
    from autograder._authoring.scaffold import copy_bundled

    for module in ("jupyterlab", "ipywidgets", "matplotlib"):
        if not find_spec(module):
            raise UserError(
                f'The notebooks need {module}. Run: pip install "PATH[notebooks]", '
                "where PATH is cardlab's wheel or checkout."
            )
    if all((folder / name).is_dir() for name in ("notebooks", "solutions")):
        click.echo(f"Opening your copy in {folder}, as you left it.")
    else:
        copy_bundled(("notebooks", "solutions"), folder)
        click.echo(f"Wrote {folder}. It holds the solutions, so keep it from students.")
    # In this process, so that Ctrl-C is JupyterLab's to answer.
    sys.argv = ["jupyter-lab", str((folder / "notebooks").resolve())]
    runpy.run_module("jupyterlab", run_name="__main__")


COMMANDS = [adopt, init, new, notebooks]
