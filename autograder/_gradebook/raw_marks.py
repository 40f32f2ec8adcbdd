"""The little that the policy needs to know of each result."""

from dataclasses import dataclass, field

from autograder._records import Result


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


def raw_mark(result: Result) -> RawMark:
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
        trouble=result.trouble,
    )
