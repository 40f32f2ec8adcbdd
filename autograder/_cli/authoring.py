"""The commands for whoever writes an assignment."""

import time
from pathlib import Path

import click

from autograder._cli.common import all_cores, assignments_to_build
from autograder._errors import UserError
from autograder._text import number, plural, printable


@click.command()
@click.argument("name", required=False)
@click.option(
    "--check", is_flag=True, help="Write nothing, and fail if anything is out of date."
)
def build(name: str | None, check: bool) -> int:
    """Cut the starters and record the goldens from the solution."""
    from autograder._authoring import build
    from autograder._course.discovery import enclosing_course

    if not check and not enclosing_course(Path.cwd()):
        raise UserError("This folder is not in a course. Make one with: grade init DIR")
    assignments, count = assignments_to_build(name), 0
    for path in build.build(assignments, write=not check):
        count += 1
        state = "Out of date" if check else "Updated"
        click.echo(f"{state}: {path.relative_to(assignments[0].course)}")
    if check and count:
        command = f"grade build {name}" if name else "grade build"
        click.echo(f"{plural(count, 'file')} out of date. Run: {command}")
        return 1
    click.echo("Everything is up to date.")
    return 0


@click.command()
@click.argument("name", required=False)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=all_cores,
    metavar="N",
    help="[default: all cores]",
)
@click.option("--no-mutants", is_flag=True, help="Leave out the slow last step.")
@click.option(
    "--mutant-lines",
    is_flag=True,
    help="Also test the place named for each mutant (slow).",
)
@click.option(
    "--variants",
    type=click.IntRange(0, 1000),
    default=10,
    metavar="N",
    help="How many variants to try, if there are parameters. [default: 10]",
)
def verify(
    name: str | None, jobs: int, no_mutants: bool, mutant_lines: bool, variants: int
) -> int:
    """Test the checks on known mistakes and automatic mutants."""
    from autograder._authoring.aim import Aim
    from autograder._authoring.from_nbgrader.building import verify_notebooks
    from autograder._authoring.variant_checks import verify_sample
    from autograder._authoring.verify import verify
    from autograder._cli import display

    start, failed = time.monotonic(), 0
    for assignment in assignments_to_build(name):
        click.secho(assignment.title, bold=True)
        if assignment.notebooks:
            _show(*verify_notebooks(assignment, mutate=not no_mutants))
            continue
        with display.progress_bar("Verifying") as progress:
            report = verify(
                assignment,
                jobs,
                mutate=not no_mutants,
                mutant_lines=mutant_lines,
                progress=progress,
            )
            report.expectations += verify_sample(assignment, variants)
        for title, problems in report.expectations:
            failed += bool(problems)
            _show(f"{'FAILED' if problems else 'ok':6}  {title}")
            _show(*(f"          {problem}" for problem in problems))
        for kind, aims in report.aims.items():
            counts = (f"{aim} {[*aims.values()].count(aim)}" for aim in Aim)
            _show(
                f"Where the feedback points, for {len(aims)} {kind}: {', '.join(counts)}."
            )
            misled = (name for name, aim in aims.items() if aim is Aim.MISLED)
            _show(*(f"        Misled by {name}." for name in misled))
        if report.replays:
            bad = {name: why for name, why in report.replays.items() if why}
            count = len(report.replays)
            _show(f"{count - len(bad)} of {count} replays show their fault.")
            _show(*(f"        Not for {name}: {why}." for name, why in bad.items()))
        if losses := report.losses:
            caught = len(losses) - len(report.survivors)
            share = f"{caught / len(losses):.1%}"
            _show(f"{caught} of {len(losses)} mutants lose marks ({share}). The most:")
            for mutant in sorted(losses, key=lambda m: -losses[m])[: min(3, caught)]:
                _show(f"{number(losses[mutant]):>6}  {mutant}")
        for mutant, why in report.survivors.items():
            file, line, change = mutant.change
            _show(f"Survivor in {file}, line {mutant.line}")
            _show(f"  line    {line}", f"  change  {change}")
            why = why or "UNEXPLAINED: add a check, or an [[equivalent]]"
            _show(f"  why     {why}")
    verdict = f"{plural(failed, 'expectation')} failed" if failed else "Verified"
    click.echo(f"{verdict} in {time.monotonic() - start:.0f} s.")
    return 1 if failed else 0


def _show(*lines: str) -> None:
    for line in lines:
        click.echo(f"  {printable(line)}")


COMMANDS = [build, verify]
