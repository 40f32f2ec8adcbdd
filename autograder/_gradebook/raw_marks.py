"""The little that the policy needs to know of each result."""

from dataclasses import dataclass, field

from autograder._records import Result

NO_WORK = "nothing"  # the fingerprint of a student who is missing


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
        trouble=result.trouble,
        work=fingerprint,
        earlier=earlier,
    )
