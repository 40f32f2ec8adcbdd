"""The report on a whole class, made from a small row for each student."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import mean, median
from sys import intern
from typing import NamedTuple

from autograder._diagnosis.causes import Cause, causes
from autograder._feedback.render import render
from autograder._records import SLIPS, Kind, Mark, Result, Status
from autograder._text import clip

_BANDS = 10
_UNFINISHED = "Unfinished work, by the first thing that is missing."
# Away from the code and the diff these say nothing, so the check's title stands in.
_VAGUE = ("This does not hold", "The text differs", "Line ")


class _SharedMistake(NamedTuple):
    """What students share when they have made the same mistake."""

    part: str
    function: str
    rule: str
    code: str


@dataclass(frozen=True, slots=True)
class _ReportRow:
    page: str = ""  # empty for a student who handed in nothing
    mistakes: tuple[
        tuple[_SharedMistake, str], ...
    ] = ()  # each with this student's symptom


@dataclass
class _Tally:
    title: str = ""
    ran: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    failed: Counter[tuple[str, str, bool]] = field(default_factory=Counter)


_MarkedStudent = tuple[Mark, _ReportRow]


class ClassReport:
    """Takes results one at a time, and keeps none of them."""

    def __init__(self) -> None:
        self._rows: list[_ReportRow] = []
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def add(self, result: Result, page: str) -> None:
        titles = {part.part: part.title for part in result.parts}
        tally = self._tallies[result.submission.assignment]
        tally.title = result.title or tally.title
        checks = [(o.title, titles[o.part], o.hidden) for o in result.outcomes]
        failed = (c for c, o in zip(checks, result.outcomes, strict=True) if o.failed)
        # Sets, so that checks with one title count a student once.
        tally.ran.update(dict.fromkeys(checks, 1))
        tally.failed.update(set(failed))
        mistakes: dict[_SharedMistake, str] = {}
        for cause in causes(result, "staff"):
            mistakes.setdefault(*_mistake(cause, titles[cause.outcomes[0].part]))
        self._rows.append(_ReportRow(page, tuple(mistakes.items())))

    def page(self, marks: Sequence[Mark], warnings: Sequence[str]) -> str:
        """`marks` are in the order of the results, and then come missing students."""
        students = [
            (m, row or _ReportRow()) for m, row in zip_longest(marks, self._rows)
        ]
        return render(
            "report.html",
            students=students,
            warnings=warnings,
            attention=_attention(students),
            assignments=[
                self._assignment(name, [s for s in students if s[0].assignment == name])
                for name in sorted({mark.assignment for mark in marks} - {""})
            ],
        )

    def _assignment(
        self, name: str, students: list[_MarkedStudent]
    ) -> dict[str, object]:
        tally, marks = self._tallies[name], [mark for mark, _ in students]
        most = max(mark.max_score for mark in marks)
        scores = [m.score or 0 for m in marks if m.status is Status.GRADED]
        bands = Counter(min(int(_BANDS * s / (most or 1)), _BANDS - 1) for s in scores)
        rates = [(c, ran - tally.failed[c], ran) for c, ran in tally.ran.items()]
        return {
            "title": tally.title or name,
            "statuses": Counter(mark.status for mark in marks),
            "most": most,
            "averages": (mean(scores), median(scores)) if scores else None,
            "bands": [(most * n / _BANDS, bands[n]) for n in range(_BANDS)],
            "rates": sorted(rates, key=lambda rate: rate[1] / rate[2]),
            "mistakes": _by_mistake(students),
        }


def _mistake(cause: Cause, part: str) -> tuple[_SharedMistake, str]:
    finding, title = cause.finding, cause.outcomes[0].title
    function = finding.place.function if finding.place else ""
    symptom, rule = finding.summary, finding.rule
    if finding.kind is Kind.UNFINISHED:
        # One group, or every stub of the starter would be a mistake of its own.
        return _SharedMistake("", "", _UNFINISHED, ""), intern(
            clip(f"{part}: {symptom}")
        )
    if finding.kind is Kind.WRONG:
        rule = rule or title
        if symptom.startswith(_VAGUE):
            symptom = f"This does not hold: {title}"
    elif finding.kind in SLIPS:
        part = function = ""
    words = (
        intern(clip(text, 300))
        for text in (part, function, rule, finding.exception or finding.code.value)
    )
    return _SharedMistake(*words), intern(clip(symptom))


def _by_mistake(
    students: Iterable[_MarkedStudent],
) -> list[tuple[int, _SharedMistake, list[tuple[str, list[_MarkedStudent]]]]]:
    """How many made each mistake, and who had which symptom: the commonest first."""
    groups: dict[_SharedMistake, dict[str, list[_MarkedStudent]]] = defaultdict(dict)
    for student in students:
        for mistake, symptom in student[1].mistakes:
            groups[mistake].setdefault(symptom, []).append(student)
    counted = [
        (
            sum(map(len, symptoms.values())),
            mistake,
            sorted(symptoms.items(), key=lambda pair: -len(pair[1])),
        )
        for mistake, symptoms in groups.items()
    ]
    return sorted(counted, key=lambda group: -group[0])


def _attention(
    students: Iterable[_MarkedStudent],
) -> list[tuple[tuple[Status, str, str], list[_MarkedStudent]]]:
    """Students by status, assignment and reason. Those held for review come first."""
    groups = defaultdict(list)
    for mark, row in students:
        if mark.status is not Status.GRADED or mark.reason:
            groups[mark.status, mark.assignment, mark.reason].append((mark, row))
    order = (Status.REVIEW, Status.MISSING, Status.GRADED)
    return sorted(groups.items(), key=lambda group: order.index(group[0][0]))
