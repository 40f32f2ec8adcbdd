"""The commands that try the checks on generated submissions."""

import time
from pathlib import Path

import click

from autograder._cli import display
from autograder._cli.common import PATH, assignments_named
from autograder._cli.grading import run_and_show
from autograder._grading.run import Request, all_cores
from autograder._marks import load_settings
from autograder._text import number, plural, printable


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
def verify(name: str | None, jobs: int, no_mutants: bool) -> int:
    """Test the checks on known mistakes and automatic mutants."""
    from autograder._authoring.verify import verify

    start, failed = time.monotonic(), 0
    for assignment in assignments_named(name):
        click.secho(assignment.title, bold=True)
        with display.progress_bar("Verifying") as progress:
            report = verify(assignment, jobs, mutate=not no_mutants, progress=progress)
        for title, problems in report.expectations:
            failed += bool(problems)
            _show(f"{'FAILED' if problems else 'ok':6}  {title}")
            _show(*(f"          {problem}" for problem in problems))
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
            _show(
                f"  why     {why or 'UNEXPLAINED: add a check, or an [[equivalent]]'}"
            )
    verdict = f"{plural(failed, 'expectation')} failed" if failed else "Verified"
    click.echo(f"{verdict} in {time.monotonic() - start:.0f} s.")
    return 1 if failed else 0


def _show(*lines: str) -> None:
    for line in lines:
        click.echo(f"  {printable(line)}")


@click.command()
@click.option("--out", type=PATH, default="demo", metavar="DIR", help="[default: demo]")
def demo(out: Path) -> None:
    """Generate a class, with mistakes in it, and grade it."""
    from autograder._authoring.demo import SIZE, write_class

    assignments = assignments_named(None)
    write_class(assignments, out)
    submissions, results = out / "submissions", out / "results"
    click.echo(
        f"Generated {SIZE} students for each assignment in {submissions}. None is real.\n"
        f"Grading them, as this would: grade {submissions} --out {results}"
    )
    run_and_show(
        Request(submissions, results, assignments[0].course, load_settings(None))
    )
    example = results / "feedback" / assignments[0].name / "student_01.txt"
    click.echo(f"  Start with    {example}")


COMMANDS = [demo, verify]
