"""Students' feedback in a zip, named and shaped as their LMS takes it back."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from autograder._files import zipped
from autograder._gradebook.gradebook import Gradebook
from autograder._intake.feedback_names import FeedbackName, moodle_name
from autograder._pipeline.ledger import Ledger
from autograder._pipeline.student_files import report_row_of
from autograder._records import Mark, Status
from autograder._text import plural, printable

_NOT_FINAL = "the mark is not final"


def feedback_zips(
    ledger: Ledger, marks: Mapping[int, Mark], assignment: str, results: Path
) -> tuple[dict[str, bytes], list[str]]:
    """Return a zip for each LMS that the work came from, and who is left out and why."""
    own = {at: mark for at, mark in marks.items() if mark.assignment == assignment}
    if not any(result.feedback for result in map(ledger.result, own) if result):
        return {}, []
    pages: dict[str, dict[str, bytes]] = defaultdict(dict)
    left_out = defaultdict(list)
    for at, mark in own.items():
        if not (name := _name(ledger, at, mark)):
            continue
        page = results / "feedback" / report_row_of(ledger, at).page
        if name.why_not:
            left_out[name.why_not].append(mark.student)
        elif mark.status is not Status.GRADED:
            left_out[_NOT_FINAL].append(mark.student)
        elif not Path(f"{page}.html").exists():
            left_out["the page was deleted (run grade publish)"].append(mark.student)
        else:
            pages[name.lms][name.file] = _content(page, PurePosixPath(name.file).suffix)
    zips, lines = {}, []
    for lms, files in pages.items():
        zip_name = f"upload/{assignment}-feedback-{lms.lower()}.zip"
        zips[zip_name] = zipped(files)
        lines.append(f"Put {plural(len(files), 'feedback page')} in {zip_name}.")
    for why, who in left_out.items():
        # Until the rubric is marked, that is the whole class.
        names = f": {', '.join(who)}" if len(who) <= 30 or why != _NOT_FINAL else "."
        lines.append(printable(f"No feedback in the zip, as {why} ({len(who)}){names}"))
    return zips, lines


def _name(ledger: Ledger, at: int, mark: Mark) -> FeedbackName | None:
    """Return where an entry's page goes. None if it has none, or its group's will do."""
    if not (result := ledger.result(at)):
        return None
    book, name = ledger.policy.gradebook(mark.assignment), result.feedback
    student = book and book.student_of(mark)
    if book and not (student or mark.members):
        return FeedbackName(why_not="the work is not matched to a row")
    if book and book.format == "Moodle" and not _is_by_groups(book):
        # The row has the right number, even if the work came under another or none.
        if mark.members or not student:
            return None
        is_same = name and result.entry.ids.get("moodle") == student.ids.get("moodle")
        return (
            name
            if is_same
            else moodle_name(student.name, student.ids.get("moodle", ""))
        )
    if mark.group:
        return None
    if not name:
        return FeedbackName(why_not="the work did not come from the LMS")
    if book and book.format == "Moodle" and _is_a_strangers_number(book, mark):
        return FeedbackName(
            why_not="an older Moodle would give the group's page to the participant "
            "who has the group's number"
        )
    users = {
        result.entry.ids.get("canvas"),
        student.ids.get("canvas") if student else None,
    }
    if len(users - {None}) > 1:
        return FeedbackName(why_not="Canvas has the work under another student")
    return name


def _is_by_groups(worksheet: Gradebook) -> bool:
    return any(student.group for student in worksheet.students.values())


def _is_a_strangers_number(worksheet: Gradebook, mark: Mark) -> bool:
    return bool(mark.members) and any(
        student.ids.get("moodle") == mark.ids.get("moodle")
        and student.key not in mark.members
        for student in worksheet.students.values()
    )


def _content(page: Path, kind: str) -> bytes:
    """Return the feedback as a file of this kind. `page` is its path, less the ending."""
    if kind in (".html", ".htm"):
        return Path(f"{page}.html").read_bytes()
    if kind == ".zip":
        return zipped({"feedback.html": Path(f"{page}.html").read_bytes()})
    lines = Path(f"{page}.txt").read_text("utf-8").splitlines(keepends=True)
    if kind == ".py":
        lines = [f"# {line}" if line.strip() else "#\n" for line in lines]
    elif kind in (".md", ".ipynb"):
        lines = [f"    {line}" for line in lines]  # indented, so that none is Markdown
    if kind == ".ipynb":
        cell = {"cell_type": "markdown", "metadata": {}, "source": lines}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook, indent=1).encode()
    return "".join(lines).encode()
