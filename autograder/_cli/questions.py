"""The command that writes questions about each student's own program."""

from pathlib import Path
from typing import Any

import click

from autograder._cli.common import PATH, all_cores
from autograder._text import plural, printable


@click.command()
@click.argument("results", type=PATH, default="results")
@click.option("--assignment", metavar="NAME", help="Only this one. [default: all]")
@click.option(
    "--student",
    "students",
    multiple=True,
    metavar="STUDENT",
    help="Only this one. It can be repeated. [default: all]",
)
@click.option("--new", "anew", is_flag=True, help="Draw again, as for a second talk.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=all_cores,
    metavar="N",
    help="[default: all cores]",
)
@click.option(
    "--portable",
    is_flag=True,
    help="Use neither fork nor signals, as on Windows and macOS.",
)
def questions(results: Path, **choices: Any) -> None:
    """Write three questions about each student's own program.

    They are for a short talk in the lab. Grade the class first. No mark changes.
    """
    from autograder._cli import display
    from autograder._course.work import listing
    from autograder._pipeline.questions import QuestionsRequest, write_questions
    from autograder._questions.records import QUESTIONS

    with display.progress_bar("Writing questions") as progress:
        written = list(write_questions(QuestionsRequest(results, **choices), progress))
    for name, sheets, made, (staff, plain), notes in written:
        asked = [sheet for sheet in sheets if sheet.made.questions]
        failed = [sheet.student for sheet in sheets if sheet.made.fault]
        few = [s.student for s in asked if len(s.made.questions) < QUESTIONS]
        none = [s.student for s in sheets if not (s.made.questions or s.made.fault)]
        lines = [
            f"{name}: questions for {plural(len(asked), 'student')}"
            + ("." if made == len(sheets) else f" ({made} made now)."),
            f"  For staff, with answers: {results / staff}",
            f"  To show to students:     {results / plain}",
        ]
        if few:
            lines.append(f"  Fewer than {QUESTIONS} questions: {listing(few)}.")
        if none:
            lines.append(
                f"  None, since too little runs or can be followed by hand: {listing(none)}."
            )
        if failed:
            lines.append(f"  None, through a fault of cardlab: {listing(failed)}.")
        click.echo(printable("\n".join([*lines, *(f"Warning: {n}" for n in notes)])))


COMMANDS = [questions]
