"""The report at the end of a student's own run."""

from collections.abc import Iterator, Sequence

from autograder._checks.proxy.loading import LoadedWork
from autograder._course.assignment import OWN_TESTS, Assignment, SecondHint
from autograder._diagnosis.causes import Cause, causes
from autograder._feedback.blocks.findings import (
    cause_blocks,
    cause_in_brief,
    progress_block,
)
from autograder._feedback.blocks.kinds import Block, Heading, Items, Paragraph, Steps
from autograder._records import Kind, Result
from autograder._scoring.needs_review import reasons_for_review
from autograder._student.second_hints import hint_blocks
from autograder._text import number, plural


def score_line(work: LoadedWork, result: Result, *, ran_all: bool) -> str:
    total = sum(part.points for part in result.parts)
    which = "so far" if ran_all else "on the checks that ran"
    marks = f"{number(result.score or 0)} of {number(total)}"
    return f"{work.assignment.title}: {marks} {which}"


def report(
    work: LoadedWork,
    result: Result,
    notes: Sequence[str],
    *,
    ran_all: bool,
    news: Sequence[str] = (),  # from last_run.since_last_run
    hint: SecondHint | None = None,
    practise_by: str = "run `pytest --practise`",
    parts: bool = True,  # whether to give each part's marks
    later_causes: bool = True,
) -> Iterator[Block]:
    assignment, files = work.assignment, work.sources
    yield Heading(score_line(work, result, ran_all=ran_all))
    if parts:
        yield progress_block(result)
    if news:
        yield from (Heading("Since the last run"), Items(news, bullets=False))
    for note in (*notes, *work.submission.notes, *work.notes):
        yield Paragraph(f"Note: {note}")
    held = reasons_for_review(work, result.outcomes)
    for reason in held:
        yield Paragraph(f"Before you hand in: {reason}")
    if held:
        yield Paragraph(
            "As it is, staff will have to look at your work before it gets a mark.",
            joined=True,
        )
    failing = causes(result)
    if failing:
        yield from cause_blocks(failing[0], files, first=True)
        if hint:
            yield from hint_blocks(hint)
        if (diagnosis := failing[0].finding.diagnosis) and diagnosis.moments:
            yield Steps(diagnosis, files)
    later = [cause for cause in failing[1:] if not _only_waits(cause, assignment)]
    if later and later_causes:
        yield from (Heading("After that"), Items([*map(cause_in_brief, later)]))
    if failing or held:
        return
    if not ran_all:
        yield Paragraph("These checks pass.")
        return
    yield Paragraph("All your checks pass. Well done!")
    total = sum(part.points for part in result.parts)
    if (rest := round(assignment.points - assignment.student_tests - total, 2)) > 0:
        more = f"Grading runs more checks, for the other {plural(rest, 'mark')}."
        yield Paragraph(more, joined=True)
    if assignment.student_tests:
        yield Paragraph(
            f"The tests that you write in {OWN_TESTS} are worth "
            f"{plural(assignment.student_tests, 'mark')} more. To try them, {practise_by}.",
            joined=True,
        )
    yield Paragraph("Read the brief once more before you hand in.", joined=True)


def _only_waits(cause: Cause, assignment: Assignment) -> bool:
    """Whether it just says that there is no code yet to judge, as style checks do."""
    finding, part = cause.finding, assignment.parts[cause.outcomes[0].part]
    return finding.kind is Kind.UNFINISHED and not (part.files or finding.exception)
