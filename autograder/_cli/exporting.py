"""The commands that package an assignment."""

from pathlib import Path

import click

from autograder._cli.common import PATH, assignments_named
from autograder._files import write_file, write_new_folder, zipped


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, metavar="DIR", help="[default: NAME-handout]")
@click.option(
    "--zip", "as_zip", is_flag=True, help="Write DIR.zip instead of a folder."
)
def handout(name: str, out: Path | None, as_zip: bool) -> None:
    """Write what students get: brief, stubs and public checks."""
    from autograder._export.handout import handout_files

    (assignment,) = assignments_named(name)
    files = handout_files(assignment)
    out = out or Path(f"{name}-handout")
    if as_zip:
        out = out if out.suffix == ".zip" else Path(f"{out}.zip")
        write_file(out, zipped(files))
    else:
        write_new_folder(out, files)
    click.echo(
        f"Wrote {out}. In it, students run: pip install -r requirements.txt, then pytest"
    )


COMMANDS = [handout]
