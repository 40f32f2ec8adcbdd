"""The commands that grade a class."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder._cli.common import (
    PATH,
    all_cores,
    assignments_named,
    how_to_review,
    how_to_serve,
    settings_from,
    settings_option,
)
from autograder._errors import UserError
from autograder._limits import Limits, Options

if TYPE_CHECKING:
    from autograder._pipeline.preparing import RunRequest
    from autograder._pipeline.run import RunSummary

_POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("path", type=PATH)
@click.option(
    "--assignment",
    metavar="NAME",
    help="Grade only this one. [default: told from the files]",
)
@click.option(
    "--out",
    type=PATH,
    default="results",
    metavar="DIR",
    help="Where results go. [default: results]",
)
@click.option(
    "--jobs",
    type=_POSITIVE,
    default=all_cores,
    metavar="N",
    help="[default: all cores]",
)
@settings_option
@click.option(
    "--gradebook",
    type=PATH,
    metavar="FILE",
    help="The LMS's export to fill in, or a roster.",
)
@click.option("--column", metavar="TEXT", help="Which of its columns to fill in.")
@click.option(
    "--attempt",
    type=click.Choice(["last", "first"]),
    help="[default: last]",
)
@click.option(
    "--reveal/--no-reveal",
    default=None,
    help="Show students the hidden checks in full.",
)
@click.option(
    "--dry-run", is_flag=True, help="Show which marks would move, and change nothing."
)
@click.option(
    "--portable",
    is_flag=True,
    help="Use neither fork nor signals, as on Windows and macOS.",
)
@click.option(
    "--python",
    metavar="PATH",
    help="The Python that runs student code. [default: the one that runs grade]",
)
@click.option(
    "--cpu-seconds",
    type=click.FloatRange(0.05, 3600),
    metavar="S",
    help=f"For one call into student code. [default: {Limits.cpu_seconds}]",
)
@click.option(
    "--memory-mb",
    type=click.IntRange(min=128),
    metavar="MB",
    help=f"[default: {Limits.memory_mb}]",
)
@click.option(
    "--output-kb", type=_POSITIVE, metavar="KB", help=f"[default: {Limits.output_kb}]"
)
@click.option(
    "--disk-mb", type=_POSITIVE, metavar="MB", help=f"[default: {Limits.disk_mb}]"
)
def run(settings: Path | None, **options: Any) -> None:
    """Grade a folder of submissions, one submission, or an LMS zip.

    The word `run` can be left out. Running it again regrades only what has changed.
    Each assignment remembers its own settings, gradebook, column, attempt, reveal,
    Python and limits.
    """
    from autograder._pipeline.worker_process import spare_process

    if options["jobs"] > 1:
        click.get_current_context().with_resource(spare_process())

    from autograder._cli import display
    from autograder._course.discovery import find_course
    from autograder._pipeline.preparing import RunRequest

    limits = {name: options.pop(name) for name in vars(Limits())}
    request = RunRequest(
        course=find_course(),
        settings=settings_from(settings),
        settings_by_flag=bool(settings),
        limits=limits,
        **options,
    )
    start = time.monotonic()
    summary = _graded(request, tell_protections=True)
    display.show_summary(summary, request, time.monotonic() - start)


@click.command()
@click.option("--out", type=PATH, default="demo", metavar="DIR", help="[default: demo]")
def demo(out: Path) -> None:
    """Generate a class, with mistakes in it, and grade it."""
    from autograder._authoring.demo import SIZE, write_class
    from autograder._cli import display
    from autograder._export.web.site import write_site
    from autograder._gradebook import Settings
    from autograder._pipeline.preparing import RunRequest

    assignments = assignments_named(None)
    write_class(assignments, out)
    submissions, results = out / "submissions", out / "results"
    click.echo(
        f"Generated {SIZE} students for each assignment in {submissions}. None is real.\n"
        f"Grading them, as this would: grade {submissions} --out {results}"
    )
    course = assignments[0].course
    request = RunRequest(
        submissions,
        results,
        course,
        Settings(),
        jobs=all_cores(),
        settings_by_flag=True,
    )
    start = time.monotonic()
    display.show_briefly(_graded(request), time.monotonic() - start)
    example = results / "feedback" / assignments[0].name / "student_01.txt"
    click.echo(
        "\nThings to try:\n"
        f"  The class report      {results / 'report.html'}\n"
        f"  A student's feedback  {example}\n"
        f"  The marking app       {how_to_review(results)}"
    )
    for assignment in assignments:
        with suppress(UserError):  # not every assignment suits a browser
            write_site(assignment, out / "web", None, is_self_contained=False)
            click.echo(f"  The student's page    {how_to_serve(out / 'web')}")
            break


def _graded(request: "RunRequest", tell_protections: bool = False) -> "RunSummary":
    from concurrent.futures import Future, ThreadPoolExecutor

    from autograder._cli import display
    from autograder._course.assignment import FORGEABLE, is_forgeable
    from autograder._course.discovery import load_assignments
    from autograder._pipeline.run import grade
    from autograder._runner.selftest import describe_protections

    def tell(options: Options) -> None:
        # With print, which the progress bar makes room for.
        print(describe_protections(options), flush=True)

    def starting(options: Options) -> None:
        if tell_protections:  # the self-test waits for a new Python, as the workers do
            self_tests.append(beside.submit(tell, options))

    self_tests: list[Future[None]] = []
    with display.progress_bar("Grading") as progress, ThreadPoolExecutor(1) as beside:
        summary = grade(request, progress, starting)
    for self_test in self_tests:
        self_test.result()
    names = summary.published.assignments
    if any(
        is_forgeable(a) for a in load_assignments(request.course) if a.name in names
    ):
        click.echo(f"Note: {FORGEABLE}")
    return summary


COMMANDS = [run, demo]
