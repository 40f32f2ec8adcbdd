"""The report at the end of a student's own run."""

from collections.abc import Iterator, Mapping, Sequence

from autograder._course.assignment import Assignment
from autograder._diagnosis.causes import causes
from autograder._feedback.plain_text import cause_in_a_line, cause_in_full, progress
from autograder._records import Outcome, Result, Submission
from autograder._scoring.points import score
from autograder._text import number


def report(
    assignment: Assignment,
    files: Mapping[str, str],
    found: Sequence[Outcome],
    notes: Sequence[str],
    *,
    ran_all: bool,
) -> Iterator[str]:
    parts, outcomes = score(assignment, found)
    result = Result(Submission("", assignment.name), parts=parts, outcomes=outcomes)
    total = sum(part.points for part in parts)
    which = "so far" if ran_all else "on the checks that ran"
    marks = f"{number(result.score or 0)} of {number(total)}"
    yield f"== {assignment.title}: {marks} {which} =="
    yield from progress(result)
    for note in notes:
        yield from ("", f"Note: {note}")
    failing = causes(result)
    if failing:
        yield from ("", *cause_in_full(failing[0], files, first=True))
    if failing[1:]:
        yield from ("", "== After that ==", *map(cause_in_a_line, failing[1:]))
    if not failing and not ran_all:
        yield from (
            "",
            "These checks pass. Run plain `pytest` for all of yours; grading runs more checks.",
        )
    elif not failing:
        rest = assignment.points - total
        worth = f", for the other {number(rest)} marks," if rest > 0 else ","
        yield from ("", "All your checks pass. Well done!")
        yield f"Grading runs more checks{worth} so read the brief once more before you hand in."
