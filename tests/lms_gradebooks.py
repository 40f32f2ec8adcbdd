"""Gradebooks laid out as each LMS exports them, for made-up students."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from autograder._course.assignment import Assignment, Part
from autograder._decoding import decode


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    username: str
    number: int  # Canvas's user id and Moodle's participant id
    mark: str = ""  # already in the column
    submitted: str = "-"  # as Moodle writes it

    @property
    def student_id(self):
        return f"{self.number + 70000:08}"

    @property
    def email(self):
        return f"{self.username}@example.edu"


def assignment(name, title):
    """An assignment out of 100 that has no files on disk."""
    parts = {"all": Part("all", "All", 100, ("main.py",), (), False)}
    return Assignment(name, title, Path(name), parts, (), 0, 0)


def to_csv(rows, encoding="utf-8", **style):
    out = io.StringIO()
    csv.writer(out, **style).writerows(rows)
    return out.getvalue().encode(encoding)


def blackboard(people, title="Twenty-One", points=20, xls=False):
    head = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
    head += ["Total [Total Pts: up to 120 Score] |730400"]
    head += ["Quiz [Total Pts: 5 Score] |730401"]
    head += [f"{title} [Total Pts: {points} Score] |730412"]
    rows = [
        [p.last, p.first, p.username, p.student_id, "Yes", "4.00", "4.00", p.mark]
        for p in people
    ]
    encoding, delimiter = ("utf-16", "\t") if xls else ("utf-8-sig", ",")
    return to_csv([head, *rows], encoding, delimiter=delimiter, quoting=csv.QUOTE_ALL)


def canvas(people, title="Twenty-One", points=20):
    head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (48150)"]
    rows = [
        [*head, f"{title} (48151)", "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "5.00", f"{points:.2f}", "(read only)"],
    ]
    for p in people:
        who = [f"{p.last}, {p.first}", p.number, p.student_id, p.username]
        rows.append([*who, "CS1", "4.00", p.mark, "80.00"])
    rows.append(["Student, Test", 999999, "", "9f3c", "CS1", "", "", ""])
    return to_csv(rows, lineterminator="\n")


def moodle(people, title="Twenty-One", points=20):
    """The worksheet is of one assignment, and does not name it."""
    head = ["Identifier", "Full name", "Email address", "Status", "Grade"]
    head += ["Maximum Grade", "Grade can be changed", "Last modified (submission)"]
    rows = [[*head, "Last modified (grade)", "Feedback comments"]]
    for p in people:
        who = [f"Participant {p.number}", f"{p.first} {p.last}", p.email, "Submitted"]
        rows.append([*who, p.mark, f"{points:.2f}", "Yes", p.submitted, "-", ""])
    return to_csv(rows, "utf-8-sig", lineterminator="\n")


def brightspace(people, title="Twenty-One", points=20):
    head = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    head += ["Quiz Points Grade <Numeric MaxPoints:5 Weight:1>"]
    head += [f"{title} Points Grade <Numeric MaxPoints:{points} Weight:5>"]
    rows = [
        [f"#{p.student_id}", f"#{p.username}", p.last, p.first, "4", p.mark, "#"]
        for p in people
    ]
    return to_csv([[*head, "End-of-Line Indicator"], *rows])


def roster(people):
    rows = [[p.username, p.student_id, f"{p.first} {p.last}"] for p in people]
    return to_csv([["username", "id", "name"], *rows])


EXPORTS = {
    "Blackboard": blackboard,
    "Canvas": canvas,
    "Moodle": moodle,
    "Brightspace": brightspace,
}


def marks_in(data, people, title="Twenty-One"):
    """Read an export's marks back, by username, without cardlab's own CSV reader."""
    text = decode(data)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    head, *rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    (at,) = [i for i, h in enumerate(head) if h == "Grade" or h.startswith(title)]
    cells = {cell.lstrip("#"): row[at] for row in rows for cell in row}
    return {p.username: cells.get(p.username, cells.get(p.email)) for p in people}
