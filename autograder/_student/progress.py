"""The report at the end of a student's own run."""

from collections.abc import Iterator, Sequence

from autograder._checks.proxy.loading import LoadedWork
from autograder._course.assignment import Assignment
from autograder._diagnosis.causes import Cause, causes
from autograder._feedback.plain_text import (
    WIDTH,
    cause_in_a_line,
    cause_in_full,
    progress,
    wrap,
)
from autograder._records import Kind, Outcome, Result, Submission
from autograder._scoring.holds import reasons_to_hold
from autograder._scoring.points import score
from autograder._text import number, plural


def own_result(work: LoadedWork, found: Sequence[Outcome]) -> Result:
    parts, outcomes = score(work.assignment, found)
    submission = Submission("", work.assignment.name, dict(work.sources))
    return Result(submission, parts=parts, outcomes=outcomes)


def report(
    work: LoadedWork,
    result: Result,
    notes: Sequence[str],
    *,
    ran_all: bool,
    news: Sequence[str] = (),  # from last_run.since_last_run
    width: int = WIDTH,
    short: bool = False,  # leave out the parts' marks and the later causes
) -> Iterator[str]:
    assignment, files = work.assignment, work.sources
    total = sum(part.points for part in result.parts)
    which = "so far" if ran_all else "on the checks that ran"
    marks = f"{number(result.score or 0)} of {number(total)}"
    yield f"== {assignment.title}: {marks} {which} =="
    if not short:
        yield from progress(result, width)
    if news:
        yield from ("", "== Since the last run ==")
    for item in news:
        yield from wrap(item, "  ", width, hang="  ")
    for note in (*notes, *work.submission.notes, *work.notes):
        yield from ("", *wrap(f"Note: {note}", width=width))
    held = reasons_to_hold(work, result.outcomes)
    for reason in held:
        yield from ("", *wrap(f"Before you hand in: {reason}", width=width))
    if held:
        yield "As it is, staff will have to look at your work before it gets a mark."
    failing = causes(result)
    if failing:
        yield from ("", *cause_in_full(failing[0], files, first=True, width=width))
    later = [cause for cause in failing[1:] if not _only_waits(cause, assignment)]
    if later and not short:
        yield from ("", "== After that ==")
        for cause in later:
            yield from wrap(cause_in_a_line(cause), "  ", width, hang="  ")
    if failing or held:
        return
    if not ran_all:
        yield from ("", "These checks pass.")
        return
    yield from ("", "All your checks pass. Well done!")
    if (rest := round(assignment.points - total, 2)) > 0:
        yield f"Grading runs more checks, for the other {plural(rest, 'mark')}."
    yield "Read the brief once more before you hand in."


def _only_waits(cause: Cause, assignment: Assignment) -> bool:
    """Whether it just says that there is no code yet to judge, as style checks do."""
    finding, part = cause.finding, assignment.parts[cause.outcomes[0].part]
    return finding.kind is Kind.UNFINISHED and not (part.files or finding.exception)
