"""The CSV in which staff give extensions, marks and comments."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from autograder._dates import parse_time
from autograder._gradebook.sheet import (
    Sheet,
    SheetRow,
    heading_key,
    parse_number,
    read_sheet,
)
from autograder._text import did_you_mean


@dataclass(frozen=True)
class Adjustment:
    """One row. The fields from `student` to `comment` are the file's columns."""

    place: str = ""
    student: str = ""
    assignment: str = ""
    roster_id: str = ""
    submitted: datetime | None = None
    extension: timedelta | datetime | None = None
    adjustment: float | None = None
    mark: float | None = None
    comment: str = ""
    typed: dict[str, str] = field(default_factory=dict)  # each filled cell's text

    @property
    def is_for_one_assignment(self) -> bool:
        values = (self.submitted, self.extension, self.adjustment, self.mark)
        return any(isinstance(value, float | datetime) for value in values)


@dataclass(frozen=True)
class Adjustments:
    rows: tuple[Adjustment, ...] = ()
    warnings: tuple[str, ...] = ()


def _extension(text: str) -> timedelta | datetime:
    days = re.fullmatch(r"([+-]?\d*[.,]?\d+)\s*(days?)?", text, re.IGNORECASE)
    if not days:
        return parse_time(text)
    if not 0 <= parse_number(days[1]) <= 366:
        raise ValueError("is not from 0 to 366 days")
    return timedelta(parse_number(days[1]))


def _mark(text: str) -> float:
    if parse_number(text) < 0:
        raise ValueError("is below 0")
    return parse_number(text)


def _comment(text: str) -> str:
    if text.isdigit():  # as when a mark is typed as 87,5 between commas
        raise ValueError("is only a number, and may be the end of the cell before")
    return text


_COLUMNS: dict[str, tuple[Callable[[str], Any], str]] = {
    "student": (str, ""),
    "assignment": (str, ""),
    "roster_id": (str, ""),
    "submitted": (parse_time, "Write a time like 2 March 2026 21:05."),
    "extension": (_extension, "Write days like 2, or a time like 5 March 2026 17:00."),
    "adjustment": (parse_number, "Write marks like 5 or -2.5."),
    "mark": (_mark, "Write the final mark like 87.5."),
    "comment": (_comment, "Write marks like 87.5, and comments in words."),
}
ADJUSTMENTS_TEMPLATE = ",".join(_COLUMNS).encode() + b"\r\n"


def parse_cell(column: str, text: str) -> Any:
    """ValueError says what is wrong, and what to write."""
    parse, advice = _COLUMNS[column]
    try:
        return parse(text)
    except ValueError as error:
        raise ValueError(f"{error}. {advice}") from None


def read_adjustments(path: Path) -> Adjustments:
    if not path.exists() or path.stat().st_size == 0:
        return Adjustments()
    needs = f"Start it with this line: {','.join(_COLUMNS)}"
    names = {heading_key(name): name for name in _COLUMNS}
    sheet = read_sheet(path, names, needs)
    columns: dict[str, int] = {}
    warnings = []
    for at, heading in enumerate(sheet.header.cells):
        name = names.get(heading_key(heading))
        if name in columns:
            raise sheet.error(sheet.header, at, "heads two columns. Keep one.")
        if name:
            columns[name] = at
        elif advice := did_you_mean(heading.lower(), _COLUMNS.keys() - columns):
            raise sheet.error(sheet.header, at, f"is not a known heading.{advice}")
        elif heading:
            place = sheet.place(sheet.header, at)
            warnings.append(f'{place}: the column "{heading}" is not used.')
    if "student" not in columns:
        raise sheet.error(sheet.header, 0, 'should be "student". Add that column.')
    rows = tuple(_adjustment(sheet, row, columns) for row in sheet.rows)
    return Adjustments(rows, tuple(warnings))


def _adjustment(sheet: Sheet, row: SheetRow, columns: dict[str, int]) -> Adjustment:
    values = {}
    for name, at in columns.items():
        try:
            if row[at]:
                values[name] = parse_cell(name, row[at])
        except ValueError as error:
            raise sheet.error(row, at, str(error)) from None
    if "student" not in values:
        raise sheet.error(row, columns["student"], "is empty. Name the student.")
    if "mark" in values and values.get("adjustment"):
        problem = "is a final mark, but the row has an adjustment too. Keep one."
        raise sheet.error(row, columns["mark"], problem)
    typed = {name: row[columns[name]] for name in values}
    return Adjustment(sheet.place(row, columns["student"]), typed=typed, **values)
