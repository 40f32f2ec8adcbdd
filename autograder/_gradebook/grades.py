"""grades.csv."""

import csv
import io
import re
from collections.abc import Iterable

from autograder._records import Mark
from autograder._text import number, printable

_COLUMNS = (
    *("student", "assignment", "status", "score", "max_score", "name"),
    *("raw", "penalty", "adjustment", "submitted", "comment", "reason"),
)
# In much of the world a spreadsheet also starts a new cell at a semicolon.
FORMULA = re.compile(r'(^|;)(?=[ "]*[=+\-@])')


def grades_csv(marks: Iterable[Mark]) -> bytes:
    marks, out = list(marks), io.StringIO()
    writer, has_rubric = csv.writer(out), any(mark.by_hand for mark in marks)
    writer.writerow([*_COLUMNS, "by_hand"] if has_rubric else _COLUMNS)
    for mark in marks:
        scores = [part.score for part in mark.by_hand if part.score is not None]
        values = [getattr(mark, key) for key in _COLUMNS]
        if has_rubric:
            values.append(sum(scores) if scores else None)
        writer.writerow(map(safe_cell, values))
    return out.getvalue().encode("utf-8")


def safe_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return FORMULA.sub(r"\1'", printable(re.sub(r"[\t\r\n]+", " ", value)))
    return "" if value is None else number(value)
