"""Progress and summaries for the instructor's terminal."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from rich.console import Console
from rich.table import Table

from autograder._cli.common import how_to_review
from autograder._course.discovery import load_assignments
from autograder._gradebook.final_mark import UNMARKED
from autograder._gradebook.history import Move
from autograder._pipeline.preparing import RunRequest
from autograder._pipeline.publish import Published
from autograder._pipeline.run import RunSummary
from autograder._records import Mark, Status
from autograder._text import clip, listed, number, plural, printable

_MOST_ROWS = 30
_NO_SECRET = (
    "No secret is set, so anyone with cardlab can work out the hidden checks. "
    'Put secret = "..." in grading.toml.'
)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    from rich.progress import MofNCompleteColumn, Progress  # slow to load

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(
            task, completed=done, total=max(done, total)
        )


def show_summary(summary: RunSummary, request: RunRequest, seconds: float) -> None:
    notebooks = {a.name for a in load_assignments(request.course) if a.notebooks}
    names = set(summary.published.assignments) - notebooks  # which draw nothing
    has_secret = all(summary.settings.of(name).secret for name in names)
    heading = (
        f"Read {plural(summary.submissions, 'submission')} ({summary.format}) "
        f"and marked {summary.marked} in {seconds:.1f} s."
    )
    heading = "\n".join([*summary.remembered, heading])
    show_published(
        summary.published, request.out, heading, [] if has_secret else [_NO_SECRET]
    )


def show_briefly(summary: RunSummary, seconds: float) -> None:
    """Print a line for each assignment, and no table."""
    lines = [
        f"\nRead {plural(summary.submissions, 'submission')} and marked "
        f"{summary.marked} in {seconds:.1f} s."
    ]
    for name in summary.published.assignments:
        marks = [mark for mark in summary.published.marks if mark.assignment == name]
        scores = _final_scores(marks)
        line = (
            f"  {name}: {len(scores)} graded, with a mean of {mean(scores or [0]):.0f}."
        )
        if waiting := sum(mark.status is Status.REVIEW for mark in marks):
            line += f" {waiting} to review."
        lines.append(line)
    _console().print("\n".join(lines), soft_wrap=True)


def show_published(
    published: Published, out: Path, heading: str, notes: Sequence[str] = ()
) -> None:
    """Print what a command did to the assignments that it was about."""
    console = _console()
    marks = [m for m in published.marks if m.assignment in (*published.assignments, "")]
    shown = _worth_showing(marks, published.first_time)
    if shown:
        console.print("", _students(shown[:_MOST_ROWS]), sep="\n")
    if len(shown) > _MOST_ROWS:
        console.print(
            f"... and {len(shown) - _MOST_ROWS} more to look at, in report.html."
        )
    console.print("", _totals(marks), "", sep="\n")
    if moves := "\n".join(_moves(published)):
        console.print(printable(moves), "", sep="\n", soft_wrap=True)
    for warning in [*published.warnings, *notes]:
        console.print(f"Note: {printable(warning)}", style="yellow", soft_wrap=True)
    lines = [heading]
    if published.is_dry_run:
        lines.append("This was a dry run: nothing was stored or published.")
    else:
        lines += _where_to_look(published, out)
        if any(mark.status is Status.REVIEW for mark in marks):
            lines.append(f"  To review     {how_to_review(out)}")
    console.print(printable("\n".join(filter(None, lines))), soft_wrap=True)


def _console() -> Console:
    # Students choose their names, so nothing is read as markup.
    return Console(markup=False, highlight=False, emoji=False)


def _worth_showing(marks: list[Mark], first_time: Sequence[str]) -> list[Mark]:
    """Return a small new class whole. Otherwise, return those who need a look."""
    if len(marks) <= _MOST_ROWS and all(
        m.assignment in (*first_time, "") for m in marks
    ):
        return marks
    # A whole class may be waiting for the rubric, and the totals say so.
    notable = [m for m in marks if m.held]
    new = [m for m in marks if m.assignment in first_time and not m.held]
    notable += (m for m in new if m.status is Status.MISSING)
    return notable + [m for m in new if m.reason and not m.reason.startswith(UNMARKED)]


def _moves(published: Published) -> Iterator[str]:
    verb = "would move" if published.is_dry_run else "moved"
    own = [m for m in published.moves if m.assignment in (*published.assignments, "")]
    others = [
        m for m in published.moves if m.assignment not in (*published.assignments, "")
    ]
    if own:
        yield f"{plural(len(own), 'mark')} {verb} since the last publication:"
        yield from map(_move, own)
    elif published.assignments != published.first_time:
        yield f"No mark of {listed(published.assignments)} {verb} since the last publication."
    if others:
        yield "In other assignments:"
        yield from map(_move, others)


def _move(move: Move) -> str:
    before, after = move.before or "no row", move.after or "no row"
    change = f"still {after}" if before == after else f"{before} -> {after}"
    return (
        f"  {move.student}, {move.assignment or 'not recognised'}: {change}. {move.why}"
    )


def _where_to_look(published: Published, out: Path) -> Iterator[str]:
    yield f"  Marks         {out / 'grades.csv'}"
    if len({mark.assignment for mark in published.marks} - {""}) > 1:
        yield f"  The term      {out / 'term.csv'}"
    yield f"  For students  {out / 'feedback'}"
    yield f"  For staff     {out / 'report.html'}"
    yield from (f"  To upload     {out / name}" for name in published.uploads)


def _final_scores(marks: list[Mark]) -> list[float]:
    final = (m for m in marks if m.status is Status.GRADED and not m.members)
    return [mark.score for mark in final if mark.score is not None]


def _students(marks: list[Mark]) -> Table:
    table = Table(box=None, pad_edge=False)
    for title in ("Student", "Assignment", "Mark", "Status", "Reason"):
        table.add_column(
            title,
            justify="right" if title == "Mark" else "left",
            overflow="fold",
            no_wrap=title in ("Assignment", "Status"),
        )
    for mark in marks:
        score = "" if mark.score is None else number(mark.score)
        cells = (
            mark.student,
            mark.assignment,
            score,
            mark.status,
            clip(mark.reason, 110),
        )
        table.add_row(
            *map(printable, cells),
            style=None if mark.status is Status.GRADED else "yellow",
        )
    return table


def _totals(marks: list[Mark]) -> Table:
    table = Table("Assignment", box=None, pad_edge=False)
    for title in ("Graded", "Needs review", "Missing", "Mean", "Median"):
        table.add_column(title, justify="right")
    for name in sorted({mark.assignment for mark in marks}):
        own = [mark for mark in marks if mark.assignment == name and not mark.members]
        counts = Counter(mark.status for mark in own)
        scores = _final_scores(own)
        averages = [
            f"{average(scores):.1f}" if scores else "" for average in (mean, median)
        ]
        table.add_row(
            name or "(not recognised)", *(str(counts[s]) for s in Status), *averages
        )
    return table
