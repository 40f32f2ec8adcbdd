"""A Result as Gradescope's results.json, all of which a student may come to see."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from autograder._diagnosis.causes import Reader, causes
from autograder._feedback.plain_text import (
    cause_in_full,
    finding_lines,
    notes,
    progress,
)
from autograder._records import Outcome, Result
from autograder._text import number, printable

_Json = dict[str, Any]


def results_json(result: Result) -> _Json:
    review = [*result.submission.review, *result.review]
    if result.score is None:
        return unmarked(notes(result) or ["There is no work to mark."])
    # A hidden check that caps a part has lowered visible marks, so it must say why.
    shown = _only(
        result,
        [
            o
            for o in result.outcomes
            if not o.hidden or o.cap is not None or o.visibility == "visible"
        ],
    )
    lines = [f"{result.title}: {number(shown.score or 0)} of {number(shown.max_score)}"]
    if rest := round(result.max_score - shown.max_score, 2):
        lines += [
            f"Hidden checks give up to {number(rest)} more, shown with the grades."
        ]
    if review:
        lines += [
            "NEEDS REVIEW: this mark is provisional. Please tell your instructor."
        ]
    visible = {outcome.check for outcome in shown.outcomes}
    tests = [_test(result, o, visible=o.check in visible) for o in result.outcomes]
    return _document(result.score, [*lines, *details(shown, "student")], tests, review)


def unmarked(reasons: Iterable[str]) -> _Json:
    """Gradescope requires a score, so say loudly that this one means nothing."""
    lines = [
        "NEEDS REVIEW: nothing was marked, so this 0 is not your mark.",
        "Submit again if you can mend what is below. If not, tell your instructor.",
    ]
    review = list(reasons)
    return _document(0, [*lines, "", *review], [], review)


def details(result: Result, reader: Reader) -> Iterator[str]:
    yield from (f"Note: {note}" for note in notes(result))
    yield from ("", *progress(result))
    for index, cause in enumerate(causes(result, reader)):
        yield from ("", *cause_in_full(cause, result.submission.files, first=not index))


def _test(result: Result, outcome: Outcome, *, visible: bool) -> _Json:
    part = next(part for part in result.parts if part.part == outcome.part)
    lines = [part.note] if outcome.score < outcome.points else []
    for cause in causes(_only(result, [outcome]), "student"):
        lines = list(finding_lines(cause.finding, result.submission.files))
    return {
        "name": printable(f"{part.title}: {outcome.title}"),
        "score": outcome.score,
        "max_score": outcome.points,
        "status": "failed" if lines else "passed",
        "output": _text(lines),
        "visibility": "visible" if visible else outcome.visibility or "after_published",
    }


def _only(result: Result, outcomes: list[Outcome]) -> Result:
    """The result as if these were all the checks."""
    parts = tuple(
        replace(
            part,
            score=round(sum(o.score for o in outcomes if o.part == part.part), 2),
            points=sum(o.points for o in outcomes if o.part == part.part),
        )
        for part in result.parts
    )
    points = sum(part.points for part in parts)
    return replace(result, outcomes=tuple(outcomes), parts=parts, max_score=points)


def _document(
    score: float, lines: list[str], tests: list[_Json], review: list[str]
) -> _Json:
    flag = {
        "name": "NEEDS REVIEW by staff",
        "score": 0,
        "max_score": 0,
        "status": "failed",
        "output": _text(review),
        "visibility": "visible",
    }
    return {
        "score": score,
        "output": _text(lines),
        "output_format": "text",  # the default would render a student's HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": bool(review)},
        "tests": [flag, *tests] if review else tests,
    }


def _text(lines: Iterable[str]) -> str:
    return printable("\n".join(lines).rstrip())
