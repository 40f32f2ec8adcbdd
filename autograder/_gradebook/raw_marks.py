"""The little that the policy needs to know of each result."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from autograder._diagnosis.causes import causes
from autograder._records import Finding, Kind, Outcome, Result

NO_WORK = "nothing"  # the fingerprint of a student who is missing


class CheckScore(NamedTuple):
    check: str
    title: str
    score: float
    points: float


@dataclass(frozen=True)
class RawMark:
    student: str
    assignment: str
    max_score: float
    raw: float | None = None
    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    submitted: str = ""
    late: bool = False
    review: tuple[str, ...] = ()
    trouble: str = ""
    missing: bool = False  # on the roster, with nothing handed in
    work: str = NO_WORK  # a fingerprint of what was handed in
    earlier: tuple[str, ...] = ()  # the times of earlier attempts with other work
    # The fingerprint of the attempt that counts unless staff choose another.
    latest: str = ""
    scores: tuple[CheckScore, ...] = ()
    outcomes: tuple[Outcome, ...] = ()  # without words; only if some output differs
    was_unrecognised: bool = False  # staff had to name its assignment
    unanswered: tuple[str, ...] = ()  # as in Result
    # The rest come from the gradebook.
    person_ids: dict[str, str] = field(default_factory=dict)  # surely the student's
    roster_key: str = ""  # what the student would be listed as, were they missing
    due: str = ""  # a deadline of their own
    section: str = ""
    members: tuple[str, ...] = ()  # as in Mark
    group: str = ""


def raw_mark(
    result: Result, fingerprint: str = NO_WORK, earlier: tuple[str, ...] = ()
) -> RawMark:
    work = result.submission
    return RawMark(
        student=work.student,
        assignment=work.assignment,
        max_score=result.max_score,
        raw=result.score,
        name=work.name,
        ids=work.ids,
        submitted=work.submitted,
        late=work.late,
        review=(*work.review, *result.review),
        trouble=_trouble(result),
        work=fingerprint,
        earlier=earlier,
        latest=fingerprint,
        outcomes=_for_settling(result.outcomes),
        unanswered=result.unanswered,
        scores=_shared(
            tuple(
                CheckScore(o.check, o.title, o.score, o.points) for o in result.outcomes
            )
        ),
    )


@lru_cache(maxsize=256)  # most of a class has the same few tables
def _shared(
    scores: tuple[CheckScore, ...],
) -> tuple[CheckScore, ...]:
    return scores


def _for_settling(outcomes: tuple[Outcome, ...]) -> tuple[Outcome, ...]:
    """Return just enough to score the checks again once staff settle a difference."""

    def bare(o: Outcome) -> Outcome:
        found = o.second_try or o.finding
        finding = found and Finding(found.kind, "", differences=found.differences)
        is_hidden = o.hidden or o.second_try is not None
        given = o.score if o.failed else 0  # score() fills in the rest
        return Outcome(
            o.check, "", o.part, o.points, given, "", is_hidden, o.cap, finding
        )

    findings = (o.second_try or o.finding for o in outcomes)
    has_differences = any(finding and finding.differences for finding in findings)
    return tuple(map(bare, outcomes)) if has_differences else ()


def _trouble(result: Result) -> str:
    """If some of the work could not run, the first cause that the student is shown."""
    findings = [o.finding for o in result.outcomes if o.finding]
    stopped = any(finding.kind is Kind.LIMIT for finding in findings)
    unwritten = not result.score and any(f.kind is Kind.UNFINISHED for f in findings)
    if not (findings and (result.trouble or stopped or unwritten)):
        return result.trouble
    first = causes(result, "revealed")[0].finding
    where = f"{first.place}: " if first.place else ""
    if first.exception in ("SyntaxError", "IndentationError", "TabError"):
        where = f"{first.place} does not parse. "
    reason = where + first.summary.replace("Your code", "The code")
    if stopped and first.kind is not Kind.LIMIT:
        return f"{reason} A later check had to be stopped."
    return f"No check earned a mark. {reason}" if unwritten else reason
