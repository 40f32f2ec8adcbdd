"""Write `grade`'s marks into nbgrader's gradebook.db, as its automatic scores."""

import csv
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from sqlalchemy.exc import DatabaseError, SAWarning

from autograder._decoding import decode
from autograder._errors import UserError
from autograder._export.nbgrader import check_id
from autograder._pipeline.store import Store
from autograder._records import Result, Status, Submission
from autograder._text import plural


def write_marks(course: Path, results: Path) -> Iterator[str]:
    """Yield a line for each mark that staff must look at, then a total."""
    database, table = course / "gradebook.db", results / "grades.csv"
    if not database.is_file():
        raise UserError(
            f"There is no {database}. In {course}, run: nbgrader generate_assignment NAME"
        )
    if not table.is_file():
        raise UserError(
            f"There is no {table}. Run: grade {course / 'submitted'} --out {results}"
        )
    warnings.simplefilter("ignore", SAWarning)  # about nbgrader's own code
    written = 0
    try:
        with Gradebook(f"sqlite:///{database.resolve()}") as book:
            for row in _rows(table):
                doubt = _write(book, course, Store(results), *row)
                written += not doubt
                if doubt:
                    yield f"{row[0]}, {row[1] or 'unknown assignment'}: {doubt}"
    except DatabaseError as error:
        raise UserError(
            f"Cannot update {database}: {error.orig}. Close what is using it, or "
            "restore a copy, and run this again."
        ) from None
    yield f"Wrote {plural(written, 'final mark')} to {database}. Manual grades were kept."


def _rows(table: Path) -> list[tuple[str, str, bool, float | None, float, bool]]:
    try:
        return [
            (
                row["student"].removeprefix("'"),  # added to stop a formula
                row["assignment"],
                Status(row["status"]) is Status.REVIEW,
                float(row["score"]) if row["score"] else None,
                float(row["adjustment"] or 0),
                bool(row.get("by_hand")),
            )
            for row in csv.DictReader(io.StringIO(decode(table.read_bytes())))
            if row["status"] != Status.MISSING
        ]
    except (KeyError, ValueError, csv.Error):
        raise UserError(f"{table} has been changed. Run grade again.") from None


def _write(
    book: Any,
    course: Path,
    store: Store,
    student: str,
    name: str,
    in_doubt: bool,
    score: float | None,
    adjustment: float,
    has_rubric: bool,
) -> str:
    if not (name and (stored := store.read(store.path(Submission(student, name))))):
        return "not written, since it has no result. Mark it in nbgrader."
    result = stored.result
    student = result.submission.ids.get("username", student)
    try:
        book.find_notebook(name, name)
    except MissingEntry:
        return f"not written. First run: nbgrader generate_assignment {name}"
    try:
        book.find_student(student)
    except MissingEntry:
        if not (course / "submitted" / student).is_dir():
            return f"not written, since nbgrader has no student {student}."
        book.add_student(student)
    book.update_or_create_submission(name, student)
    try:
        notebook = save_scores(book, student, name, result, in_doubt, adjustment)
    except MissingEntry:
        return "not written, since its parts are not those of the released notebook."
    if score is not None and (score or not in_doubt):
        total = min((result.score or 0) + adjustment, result.max_score)
        notebook.late_submission_penalty = round(max(total - score, 0), 2) or None
        if has_rubric:  # the notebook has no cell for those parts
            first = min(
                (g for g in notebook.grades if g.name.startswith(check_id(""))),
                key=lambda grade: grade.name,
            )
            first.extra_credit = round(max(score - total, 0), 2) or None
        book.db.commit()
    return "needs review, and is flagged for manual grading." if in_doubt else ""


def save_scores(
    book: Any,
    student: str,
    name: str,
    result: Result,
    in_doubt: bool,
    adjustment: float = 0,
) -> Any:
    """Set each check cell's automatic score, and return nbgrader's submitted notebook."""
    notebook = book.find_submission_notebook(name, name, student)
    grades = {g.name: g for g in notebook.grades if g.name.startswith(check_id(""))}
    earned = {check_id(mark.part): mark for mark in result.parts}
    maxima = {cell: round(mark.points, 2) for cell, mark in earned.items()}
    if earned and maxima != {c: round(g.max_score, 2) for c, g in grades.items()}:
        raise MissingEntry("The parts have changed since the notebook was released.")
    is_unmarked = in_doubt and (result.score or 0) + adjustment <= 0
    for cell in earned or grades:
        grade, raw = grades[cell], earned[cell].score if earned else 0
        # An adjustment belongs to no part, so it goes to the first ones with room.
        score = round(min(max(raw + adjustment, 0), grade.max_score), 2)
        adjustment -= score - raw
        grade.auto_score = None if is_unmarked else score
        grade.needs_manual_grade = in_doubt and grade.manual_score is None
    book.db.commit()
    return notebook
