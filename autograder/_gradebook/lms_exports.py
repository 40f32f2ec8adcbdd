"""How each LMS, and a plain roster, lays out its students and grade columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder._dates import parse_time
from autograder._gradebook.gradebook import Enrolment, Gradebook, GradeColumn
from autograder._gradebook.sheet import Sheet, SheetRow, heading_key, read_sheet

# The headings that each kind of id may be under, the most readable kind first.
_IDS = {
    "username": ("username",),
    "login": ("sisloginid", "login"),
    "student": ("student",),
    "number": ("studentid", "orgdefinedid", "sisuserid", "idnumber", "studentnumber"),
    "email": ("email", "emailaddress"),
    "id": ("id", "userid"),
    "github": ("githubusername", "github"),
    "moodle": ("identifier",),
}
_NAMES = ("name", "fullname", "studentname")
_FACTS = {
    "submitted": ("lastmodifiedsubmission",),
    "group": ("group", "groupname", "team"),
    "section": ("section", "sections", "childcourseid", "tutorial", "group"),
    "status": ("status",),
    "due": ("duedate",),
    "can change": ("gradecanbechanged",),
}
_EXTENSION = re.compile(r"Extension granted until:\s*(.*?)(?: - |\n|$)", re.IGNORECASE)
_KNOWN = {*_NAMES, *(key for keys in _IDS.values() for key in keys)}
_BLACKBOARD = re.compile(r"(.*?)\s*(?:\[[^\[\]:]*:\s*([^\[\]]*)\])?\s*\|\d+")
_BRIGHTSPACE = re.compile(
    r"(.*) Points Grade\s*(?:<.*?Max ?Points: ?([\d.,]+).*|<.*)?", re.IGNORECASE
)
_CANVAS = re.compile(r"(.*?)\s*\(\d+\)")
_NEEDS = (
    "Give a gradebook exported in English from Blackboard, Brightspace, Canvas or "
    "Moodle, or a roster with a column headed student, username, id, email or name."
)


def read_gradebook(path: Path, data: bytes | None = None) -> Gradebook:
    """`data` stands in for the file's content."""
    sheet = read_sheet(path, _KNOWN, _NEEDS, data)
    lms, columns = _recognise(sheet)
    if sheet.is_workbook and lms == "Blackboard":  # which takes only quoted cells
        sheet = sheet.all_quoted()
    students = {student.row.number: student for student in _students(sheet, lms)}
    if not students:
        raise sheet.error(sheet.header, 0, "has no students below it. Export it again.")
    return Gradebook(lms, sheet, students, tuple(columns))


def _recognise(sheet: Sheet) -> tuple[str, list[GradeColumn]]:
    def matching(pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
        matches = enumerate(map(pattern.fullmatch, sheet.header.cells))
        return [(at, match) for at, match in matches if match]

    if sheet.find("identifier") and (grade := sheet.find("grade")):
        most = sheet.find("maximumgrade", "scale")
        cells = (row[at] for at in most for row in sheet.rows)
        return "Moodle", [GradeColumn(grade[0], "Grade", next(filter(None, cells), ""))]
    if sheet.find("username") and (found := matching(_BLACKBOARD)):
        return "Blackboard", [
            GradeColumn(at, match[1], re.sub(r"(?i)\s*score$", "", match[2] or ""))
            for at, match in found
            if "up to" not in (match[2] or "").lower()  # a total
        ]
    if (found := matching(_BRIGHTSPACE)) or sheet.find("endoflineindicator"):
        return "Brightspace", [
            GradeColumn(at, match[1], match[2] or "")
            for at, match in found
            if not re.search("(?i)<(calculated|formula)", match[0])
        ]
    if sheet.find("id") and sheet.find("section"):
        found = matching(_CANVAS)
        possible = next(filter(_is_points_row, sheet.rows), SheetRow(0, (), ""))
        if found or possible.number:
            return "Canvas", [
                GradeColumn(at, match[1], possible[at]) for at, match in found
            ]
    return "roster", []


def _is_points_row(row: SheetRow) -> bool:
    return "pointspossible" in map(heading_key, row.cells)


def _students(sheet: Sheet, lms: str) -> Iterator[Enrolment]:
    places = {kind: at[0] for kind, keys in _IDS.items() if (at := sheet.find(*keys))}
    given = sheet.find("firstname", "givenname", "forename")[:1]
    family = sheet.find("lastname", "familyname", "surname")[:1]
    names = sheet.find(*_NAMES)[:1] or given + family
    if lms == "Canvas":
        places["canvas"] = places.pop("id")
        names = [places.pop("student")] if "student" in places else names
    facts = {fact: sheet.find(*headings)[:1] for fact, headings in _FACTS.items()}
    for row in sheet.rows:
        cells = {fact: "".join(row[at] for at in ats) for fact, ats in facts.items()}
        ids = {kind: _id(sheet, row, at) for kind, at in places.items()}
        name = " ".join(row[at] for at in names).strip()
        if lms == "Moodle":
            ids["moodle"] = re.sub(r"^\D+", "", ids["moodle"])  # Participant 5512
        ids = {kind: text for kind, text in ids.items() if text}
        who = heading_key(name + "".join(ids.values()))
        if lms == "Canvas" and (not ids or name in ("Student, Test", "Test Student")):
            continue
        if who not in ("", "total", "average"):
            student = Enrolment(
                row,
                ids,
                name,
                _iso(cells["submitted"]),
                cells["group"],
                cells["section"],
            )
            yield _with_status(student, cells) if lms == "Moodle" else student


def _with_status(student: Enrolment, cells: dict[str, str]) -> Enrolment:
    extension = _EXTENSION.search(cells["status"])
    return replace(
        student,
        due=_iso(extension[1] if extension else cells["due"]),
        is_draft="draft (not submitted)" in cells["status"].casefold(),
        is_locked=cells["can change"].casefold() == "no",
    )


def _id(sheet: Sheet, row: SheetRow, at: int) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", row[at], re.IGNORECASE):
        problem = "is an id that a spreadsheet has rounded. Use a fresh export."
        raise sheet.error(row, at, problem)
    return row[at].lstrip("#'")


def _iso(text: str) -> str:
    with suppress(ValueError):
        return parse_time(text).isoformat()
    return text.strip("-")  # kept, so that a penalty is not silently skipped
