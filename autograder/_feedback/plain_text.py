"""Feedback as plain text, for a terminal, a file, a notebook or Gradescope."""

from collections.abc import Iterator, Mapping, Sequence

from autograder._diagnosis.causes import Cause, Reader, causes
from autograder._feedback.blocks.findings import (
    cause_blocks,
    finding_blocks,
    progress_block,
)
from autograder._feedback.blocks.text import as_text, wrap
from autograder._records import Award, Finding, Mark, Result, Status
from autograder._text import number, printable


def feedback_file(result: Result, mark: Mark, reader: Reader) -> str:
    """What `grade` gives a student: every cause in full."""
    found = causes(result, reader)
    lines = [
        f"{result.title or 'Submission'}: {mark.name or mark.student}",
        *mark_lines(mark),
    ]
    for note in notes(result):
        lines += ["", *wrap(f"Note: {note}")]
    lines += ["", *progress(result)]
    for index, cause in enumerate(found):
        lines += ["", *cause_in_full(cause, result.submission.files, first=index == 0)]
    if result.parts and not found:
        lines += ["", "Every check passed. Well done."]
    return printable("\n".join(lines).rstrip()) + "\n"


def notes(result: Result) -> tuple[str, ...]:
    submission = result.submission
    return (*submission.review, *result.review, *submission.notes, *result.notes)


def mark_lines(mark: Mark) -> Iterator[str]:
    if mark.score is None:
        yield "No mark yet: staff will look at this submission."
    else:
        line = f"Mark: {number(mark.score)} of {number(mark.max_score)}"
        if mark.status is Status.REVIEW:
            line += " (provisional: staff will look at it)"
        yield line
    if mark.raw is not None and (
        mark.score != mark.raw or mark.penalty or mark.adjustment or mark.by_hand
    ):
        yield f"  From the checks: {number(mark.raw)}"
    for part in mark.by_hand:
        score = "not marked yet, out" if part.score is None else number(part.score)
        yield f"  {part.title}: {score} of {number(part.points)}"
        yield from _awards(part.items)
    if mark.penalty:
        yield f"  Late penalty: -{number(mark.penalty)}"
    if mark.lateness:
        yield f"  {mark.lateness}"
    sign = "+" if mark.adjustment > 0 else ""
    if mark.is_manual:
        change = f"{sign}{number(mark.adjustment)}"
        yield f"  Staff set the final mark to {number(mark.score or 0)} ({change})"
    elif mark.adjustment or mark.changes:
        yield f"  Adjusted by staff: {sign}{number(mark.adjustment)}"
        yield from _awards(mark.changes)
    for bound in mark.bounds:
        yield f"  {bound.text}: {'+' if bound.points > 0 else ''}{number(bound.points)}"
    if mark.extra_note:
        yield from wrap(mark.extra_note, "  ")
    if mark.comment:
        yield from wrap(f"Comment from staff: {mark.comment}")
    for remark in mark.line_comments:
        where = f" on {remark.place}" if remark.place.file else ""
        yield from wrap(f"Comment from staff{where}: {remark.text}")


def _awards(awards: Sequence[Award]) -> Iterator[str]:
    for award in awards:
        sign = "+" if award.points > 0 else ""
        yield from wrap(f"{award.text} ({sign}{number(award.points)})", "    ")


def progress(result: Result) -> list[str]:
    """A line for each part that had a check run."""
    return as_text([progress_block(result)])


def cause_in_full(cause: Cause, files: Mapping[str, str], *, first: bool) -> list[str]:
    return as_text(cause_blocks(cause, files, first=first))


def finding_lines(finding: Finding, files: Mapping[str, str]) -> list[str]:
    return as_text(finding_blocks(finding, files))
