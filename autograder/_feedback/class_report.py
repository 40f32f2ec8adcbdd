"""The report on a whole class, made from a small row for each student."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean, median
from typing import NamedTuple

from autograder._feedback.render import render
from autograder._feedback.report_row import ReportRow, SharedMistake
from autograder._records import Mark, Status

_BANDS = 10
_MarkedStudent = tuple[Mark, ReportRow]


class MistakeGroup(NamedTuple):
    size: int
    heading: str
    mistake: SharedMistake
    hint: str  # empty unless they all got the same one
    symptoms: list[tuple[str, list[int]]]  # and the positions of those who had each


def class_report(
    students: Sequence[_MarkedStudent],
    warnings: Sequence[str],
    copies: Mapping[str, object] = {},
    differences: Mapping[str, object] = {},
) -> str:
    """`copies` and `differences` have each assignment's groups, for their sections."""
    titles = {mark.assignment: row.title for mark, row in students if row.title}
    # For searching. Each is in the page once, however many students it is true of.
    phrases: dict[str, int] = {}

    def numbered(mark: Mark, row: ReportRow) -> str:
        own = [f"{m.symptom} {m.hint} {' '.join(m.shared[:3])}" for m in row.mistakes]
        own.append(titles.get(mark.assignment, ""))
        return " ".join(str(phrases.setdefault(text, len(phrases))) for text in own)

    return render(
        "report.html",
        students=students,
        row_phrases=[numbered(*student) for student in students],
        phrases=list(phrases),
        warnings=warnings,
        attention=_attention(students),
        assignments=[
            _assignment(
                titles.get(name, name), [s for s in students if s[0].assignment == name]
            )
            | {
                "copy_groups": copies.get(name, ()),
                "differences": differences.get(name),
            }
            for name in sorted({mark.assignment for mark, _ in students} - {""})
        ],
    )


def _assignment(title: str, students: list[_MarkedStudent]) -> dict[str, object]:
    marks = [mark for mark, _ in students if not mark.members]
    most = max(mark.max_score for mark in marks)
    scores = [m.score or 0 for m in marks if m.status is Status.GRADED]
    bands = Counter(min(int(_BANDS * s / (most or 1)), _BANDS - 1) for s in scores)
    ran = Counter(check for _, row in students for check in row.ran)
    failed = Counter(check for _, row in students for check in row.failed)
    rates = [(check, count - failed[check], count) for check, count in ran.items()]
    return {
        "title": title,
        "students": students,
        "statuses": Counter(mark.status for mark in marks),
        "most": most,
        "averages": (mean(scores), median(scores)) if scores else None,
        "bands": [(most * n / _BANDS, bands[n]) for n in range(_BANDS)],
        "rates": sorted(rates, key=lambda rate: rate[1] / rate[2]),
        "mistakes": by_mistake(enumerate(row for _, row in students)),
    }


def by_mistake(rows: Iterable[tuple[int, ReportRow]]) -> list[MistakeGroup]:
    """The commonest first."""
    found: dict[SharedMistake, dict[str, list[int]]] = defaultdict(dict)
    hints = defaultdict(set)
    for at, row in rows:
        for own in row.mistakes:
            found[own.shared].setdefault(own.symptom, []).append(at)
            hints[own.shared].add(own.hint)
    groups = []
    for mistake, symptoms in found.items():
        heading = next(iter(symptoms)) if len(symptoms) == 1 else mistake.heading
        hint = min(hints[mistake]) if len(hints[mistake]) == 1 else ""
        groups.append(
            MistakeGroup(
                sum(map(len, symptoms.values())),
                heading,
                mistake,
                "" if hint in heading else hint,
                sorted(symptoms.items(), key=lambda pair: -len(pair[1])),
            )
        )
    return sorted(groups, key=lambda group: -group.size)


def _attention(
    students: Iterable[_MarkedStudent],
) -> list[tuple[tuple[Status, str, str], list[_MarkedStudent]]]:
    """Students by status, assignment and reason. Those who need review come first."""
    groups = defaultdict(list)
    for mark, row in students:
        if mark.status is not Status.GRADED or mark.reason:
            groups[mark.status, mark.assignment, mark.reason].append((mark, row))
    order = (Status.REVIEW, Status.MISSING, Status.GRADED)
    return sorted(
        groups.items(), key=lambda g: (not g[1][0][0].held, order.index(g[0][0]))
    )
