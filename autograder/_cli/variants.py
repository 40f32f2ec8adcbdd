"""The command that shows staff an assignment's variants, and who has which."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder._cli.common import (
    PATH,
    assignments_to_hand_out,
    settings_from,
    settings_option,
)
from autograder._errors import UserError
from autograder._text import printable

if TYPE_CHECKING:
    from autograder._variants.dealer import Dealer


@click.command()
@click.argument("name")
@click.argument("students", nargs=-1, metavar="[STUDENT]...")
@click.option(
    "--gradebook",
    type=PATH,
    metavar="FILE",
    help="Print the variant of everybody in this roster or gradebook, as CSV.",
)
@click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="Write each variant's solution and brief there, for staff.",
)
@settings_option
def variants(
    name: str,
    students: tuple[str, ...],
    gradebook: Path | None,
    out: Path | None,
    settings: Path | None,
) -> None:
    """List an assignment's variants, or say who has which."""
    from autograder._variants.dealer import dealer_for

    (assignment,) = assignments_to_hand_out(name, settings)
    dealer = dealer_for(assignment, settings_from(settings))
    require_turned_on(dealer)
    if gradebook:
        _print_class(dealer, gradebook)
    for student in students:
        variant = dealer.variants[dealer.finder.number_for(student)]
        click.echo(printable(f"{student} has {variant}: {variant.rules}"))
    if out:
        _write_solutions(dealer, out)
        click.echo(f"Wrote {out}. It holds the solutions, so keep it from students.")
    if not (gradebook or students or out):
        for variant in dealer.variants:
            click.echo(printable(f"{variant.folder}  {variant.rules}"))


def require_turned_on(dealer: "Dealer") -> None:
    if not dealer.deal.count:
        name = dealer.assignment.name
        raise UserError(
            f"{name} has no variants turned on. Add two lines to grading.toml: "
            f"[variants], and under it {name} = 12"
        )


def _print_class(dealer: "Dealer", path: Path) -> None:
    from autograder._gradebook import read_gradebook
    from autograder._gradebook.grades import safe_cell
    from autograder._variants.dealer import ids_of
    from autograder._variants.finder import ASKED_FOR

    rows = []
    for student in read_gradebook(path).students.values():
        if (number := dealer.number_of(ids_of(student))) is None:
            raise UserError(
                f"Variants are dealt by {ASKED_FOR[dealer.deal.by]}, and {path} gives "
                f"none for {student.key}."
            )
        names = map(safe_cell, (student.key, student.name))
        rows.append([*names, dealer.variants[number].folder])
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([["student", "name", "variant"], *rows])


def _write_solutions(dealer: "Dealer", out: Path) -> None:
    from autograder._course.assignment import BRIEF
    from autograder._files import read_folder, write_new_folder
    from autograder._variants.brief import brief_bytes
    from autograder._variants.copies import variant_copy

    files: dict[str, bytes] = {}
    for variant in dealer.in_use:
        with variant_copy(dealer.assignment, variant) as copy:
            files |= read_folder(copy.solution, f"{variant.folder}/")
            files[f"{variant.folder}/{BRIEF}"] = brief_bytes(copy)
    write_new_folder(out, files)


COMMANDS = [variants]
