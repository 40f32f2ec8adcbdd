"""A gradebook's students and grade columns, and the copy with the marks filled in."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._gradebook.comments import with_comment
from autograder._gradebook.people import words
from autograder._gradebook.sheet import Sheet, SheetRow, parse_number
from autograder._records import Mark, Status
from autograder._text import clip, number, plural, printable

ROW = "gradebook row"  # the key in Mark.ids for the number of the student's row
_HAS_MARKS = re.compile(r"(?i)grade|total|\(real\)|bewertung|\bnot[ae]\b|calificaci")
_EXCUSED = ("ex", "excused", "exempt", "n/a")
_CHANGED, _UNMARKED = "Marks changed", "Left out, not marked by hand yet"
_OVER_THE_MAXIMUM = {
    "Moodle": "Given full marks, as Moodle skips a grade above the maximum",
    "Brightspace": "Above the maximum, which Brightspace caps unless Can Exceed is on",
}


@dataclass(frozen=True)
class Enrolment:
    row: SheetRow
    ids: dict[str, str]  # by kind, the most readable first
    name: str = ""
    submitted: str = ""
    group: str = ""
    section: str = ""
    due: str = ""  # only Moodle's worksheet has these three
    is_draft: bool = False
    is_locked: bool = False

    @property
    def key(self) -> str:
        return next(iter(self.ids.values()), self.name)


@dataclass(frozen=True)
class GradeColumn:
    at: int
    title: str
    points: str  # as written; empty if the file does not say


@dataclass(frozen=True)
class Gradebook:
    format: str  # Blackboard, Brightspace, Canvas, Moodle or roster
    sheet: Sheet
    students: dict[int, Enrolment]  # by row number
    columns: tuple[GradeColumn, ...]  # none in a roster

    def taken_for_a_roster(self, is_lms_download: bool) -> Iterator[str]:
        """A warning, if this roster may have been meant as a gradebook."""
        headings = " ".join(self.sheet.header.cells)
        if is_lms_download or _HAS_MARKS.search(headings):
            yield (
                f"{self.sheet.path} was taken for a plain roster, so there is no "
                "gradebook to upload. For one, set the LMS's language to English and "
                "export: from Moodle, the assignment's grading worksheet (not the "
                "course's gradebook); from the others, the gradebook."
            )

    def column_for(self, assignment: Assignment, wanted: str | None) -> GradeColumn:
        names = [wanted] if wanted else [assignment.title, assignment.name]
        found = self._named(names) or ([] if wanted else list(self.columns))
        if len(found) == 1:
            self.points(found[0])  # refuse now, not after the grading
            return found[0]
        if not self.columns:
            raise UserError(
                f"{self.sheet.path} has no column for marks. Create one in the LMS, "
                "marked in points, and export the gradebook again."
            )
        choices = (self.sheet.header[column.at] for column in found or self.columns)
        raise UserError(
            f'{self.sheet.path} has no single column for "{names[0]}". Give --column '
            "and one of these:\n  " + printable("\n  ".join(choices))
        )

    def _named(self, names: list[str]) -> list[GradeColumn]:
        """The columns with such a title, or failing that with such words in them."""
        wanted = [" ".join(words(name.replace("|", " "))) for name in names]
        exact, partial = [], []
        for column in self.columns:
            heading = " ".join(words(self.sheet.header[column.at].replace("|", " ")))
            if " ".join(words(column.title)) in wanted:
                exact.append(column)
            elif any(f" {name} " in f" {heading} " for name in wanted):
                partial.append(column)
        return exact or partial

    def points(self, column: GradeColumn) -> float | None:
        if not column.points:
            return None
        with suppress(ValueError):
            if (points := parse_number(column.points)) > 0:
                return points
        raise self.sheet.error(
            self.sheet.header,
            column.at,
            f'is out of "{printable(clip(column.points, 40))}", which marks cannot be scaled to. '
            "Have the LMS show it as plain points, like 20, and export it again.",
        )

    def is_excused(self, mark: Mark, column: GradeColumn) -> bool:
        student = self.student_of(mark)
        return bool(student and student.row[column.at].casefold() in _EXCUSED)

    def student_of(self, mark: Mark) -> Enrolment | None:
        return self.students.get(int(mark.ids.get(ROW, 0)))

    def filled(
        self,
        marks: Iterable[Mark],
        columns: Mapping[str, GradeColumn],
        comment: Callable[[Mark], str] | None = None,
        quiet: Collection[str] = (),
        *,
        names_assignments: bool = False,
    ) -> tuple[bytes, list[str]]:
        """Return the file to upload, and what to tell the instructor about it.

        `columns` is by assignment. Of the `quiet` ones, only changed cells are told.
        """
        marks = list(marks)
        rows = {row.number: row for row in self.sheet.rows}
        lines: list[str] = []
        for name, column in columns.items():
            own = [mark for mark in marks if mark.assignment in (name, "")]
            count, told = self._fill(rows, own, column, comment)
            said = []
            if name in quiet:
                told = {f'{_CHANGED} in "{column.title}"': told[_CHANGED]}
            else:
                said.append(self._summary(count, column))
            if unmarked := told.pop(_UNMARKED, []):  # it may be the whole class
                said.append(f"{_UNMARKED}: {len(unmarked)}")
            said += (
                f"{k} ({len(who)}): {', '.join(who)}" for k, who in told.items() if who
            )
            lines += (f"{name}: {line}" if names_assignments else line for line in said)
        if self.sheet.delimiter == ";" and self.format != "Canvas":
            lines.append(f"If {self.format} refuses semicolons, use a fresh export.")
        return self.sheet.encode(rows.values()), [printable(line) for line in lines]

    def takes(self, mark: Mark, column: GradeColumn) -> bool:
        """Return whether `filled` puts this mark in."""
        student = None if mark.members else self.student_of(mark)
        return student is not None and not self._why_left_out(mark, student, column)

    def _summary(self, count: int, column: GradeColumn) -> str:
        if not count:
            return f'No mark is ready to upload to "{column.title}".'
        scaled = "NOT scaled, as the file does not give its points"
        if points := self.points(column):
            scaled = f"out of {number(points)}"
        return f'Put {plural(count, "mark")} in "{column.title}", {scaled}.'

    def _fill(
        self,
        rows: dict[int, SheetRow],
        marks: list[Mark],
        column: GradeColumn,
        comment: Callable[[Mark], str] | None,
    ) -> tuple[int, dict[str, list[str]]]:
        """Return how many marks were put in, and the students under each remark."""
        points, point = self.points(column), self._decimal_mark()
        told: dict[str, list[str]] = defaultdict(list)
        count = 0
        for mark in (mark for mark in marks if not mark.members):
            student = self.student_of(mark)
            if student is None:
                told["Left out, not matched to a row"].append(mark.student)
            elif why := self._why_left_out(mark, student, column):
                told[why].append(mark.student)
            else:
                count, row, score = count + 1, rows[student.row.number], mark.score or 0
                if student.is_draft:
                    told["Marked, though only a draft"].append(mark.student)
                if score > mark.max_score and self.format in _OVER_THE_MAXIMUM:
                    told[_OVER_THE_MAXIMUM[self.format]].append(mark.student)
                    score = mark.max_score if self.format == "Moodle" else score
                scale = points / mark.max_score if points and mark.max_score else 1
                if comment:
                    row = with_comment(
                        self.sheet, row, column.at, comment(mark), mark.max_score, scale
                    )
                old, new = row[column.at], number(score * scale).replace(".", point)
                if not _same(old, new):
                    row = self.sheet.with_cell(row, column.at, new)
                    if old and not re.match("needs |in progress|-$", old.casefold()):
                        told[_CHANGED].append(f"{mark.student} ({old} to {new})")
                rows[row.number] = row
        return count, told

    def _why_left_out(self, mark: Mark, student: Enrolment, column: GradeColumn) -> str:
        if mark.status is Status.REVIEW and not mark.held:
            return _UNMARKED
        if self.is_excused(mark, column):
            return "Left out, excused in the gradebook"
        if mark.status is not Status.GRADED or mark.score is None:
            return f"Left out, {mark.status}"
        return "Left out, as the grade cannot be changed" if student.is_locked else ""

    def _decimal_mark(self) -> str:
        cells = [column.points for column in self.columns]
        cells += [row[column.at] for column in self.columns for row in self.sheet.rows]
        commas = (re.fullmatch(r"\d+,(?!\d{3}$)\d+", cell) for cell in cells)
        return "," if any(commas) else "."


def _same(old: str, new: str) -> bool:
    with suppress(ValueError):
        return parse_number(old) == parse_number(new)
    return False
