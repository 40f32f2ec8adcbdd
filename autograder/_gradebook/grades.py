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
_FORMULA = re.compile(r'(^|;)(?=[ "]*[=+\-@])')


def grades_csv(marks: Iterable[Mark]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(getattr(mark, key)) for key in _COLUMNS] for mark in marks)
    return out.getvalue().encode("utf-8")


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", printable(re.sub(r"[\t\r\n]+", " ", value)))
    return "" if value is None else number(value)
