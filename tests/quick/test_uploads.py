"""What goes back to the LMS opens there, and nobody is left out unsaid."""

import ast
import csv
import io
import json
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import lms_gradebooks as lms
import pytest
from lms_downloads import notebook, write, zipped
from moodle_class import folder, people
from openpyxl import Workbook
from term_course import (
    OUT,
    course,
    everyone,
    grade,
    scores,
    set_in_toml,
    staff,
    table,
    work,
)

from autograder._errors import UserError
from autograder._gradebook import read_gradebook

__all__ = ["course"]
pytestmark = pytest.mark.usefixtures("course")
ADA, BO, CY = (replace(each, submitted="-") for each in people(3))


def pages(system):
    with zipfile.ZipFile(OUT / f"upload/hw1-feedback-{system}.zip") as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def test_canvas_gets_a_file_of_the_kind_that_it_will_be_shown_as():
    cells = notebook(f"%%writefile hw1.py\n{work()}")
    files = {
        "a_4821_990017_mine.zip": zipped({"hw1.py": work("a")}),
        "b_4822_990018_about.pdf": "%PDF",
        "b_LATE_4822_990019_hw1.py": work("b"),
        "c_4823_990020_mine.ipynb": cells,
        "d_4824_990021_essay.pdf": "%PDF",
    }
    set_in_toml("percent_per_day = 10", "percent_per_day = 0")
    write(OUT, {"adjustments.csv": "student,mark\nd_4824,50"})
    said = grade(write(Path("in"), files))
    assert "such as a PDF (1): d_4824" in said
    found = pages("canvas")
    with zipfile.ZipFile(io.BytesIO(found.pop("a_4821_990017_feedback.zip"))) as inner:
        assert b"<b>60</b> of 100" in inner.read("feedback.html")
    source = found.pop("b_4822_990019_feedback.py")
    assert b"# Mark: 70 of 100" in source and not ast.parse(source).body
    (cell,) = json.loads(found.pop("c_4823_990020_feedback.ipynb"))["cells"]
    assert "    Mark: 100 of 100\n" in cell["source"] and not found


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("anon_x7Kq2_990017_hw1.py", "download was anonymous (1)"),
        ("Default group_assignsubmission_file/hw1.py", "default group no number (1)"),
    ],
)
def test_work_that_can_get_no_page_is_said(name, words):
    assert words in grade(write(Path("in"), {name: work()}))


def test_a_groups_page_cannot_reach_a_participant_with_its_number():
    sheet = (
        "Identifier,Full name,Group,Grade\nParticipant 7,Ada,Red,\nParticipant 8,Bo,Red,\n"
        "Participant 9,Cy,Blue,\nParticipant 10,Dee,Blue,\n"
    )
    files = {f"{n}_assignsubmission_file/hw1.py": work() for n in ("Red_3", "Blue_7")}
    write(Path(), {"sheet.csv": sheet})
    said = grade(write(Path("in"), files), "--gradebook", "sheet.csv")
    assert "who has the group's number (1): Blue_7" in said
    assert list(pages("moodle")) == ["Red_3_assignsubmission_file/feedback.html"]


def test_unmatched_work_has_no_page_until_it_has_the_right_number():
    stranger = replace(BO, first="Robert", number=77)
    files = {f"{folder(each)}/hw1.py": work() for each in (ADA, stranger)}
    write(Path(), {"sheet.csv": lms.moodle([ADA, BO])})
    said = grade(write(Path("in"), files), "--gradebook", "sheet.csv")
    assert "the work is not matched to a row (1): Robert_Quill_77" in said
    assert list(pages("moodle")) == [f"{folder(ADA)}/feedback.html"]
    staff(f"Robert_Quill_77,hw1,,,,,{BO.email}")
    grade("publish")
    assert list(pages("moodle")) == [f"{folder(p)}/feedback.html" for p in (ADA, BO)]


def test_the_comment_is_scaled_and_only_our_own_words_are_replaced():
    def sheet(*cells):
        rows = [[f"Participant {n}", n, "16", 20, cell] for n, cell in enumerate(cells)]
        head = [
            "Identifier",
            "Full name",
            "Grade",
            "Maximum Grade",
            "Feedback comments",
        ]
        write(Path(), {"sheet.csv": lms.to_csv([head, *rows])})
        grade("in", "--gradebook", "sheet.csv")
        return [row["Feedback comments"] for row in table(OUT / "upload/sheet.csv")]

    write(Path("in"), {f"S_{n}_assignsubmission_file/hw1.py": work() for n in (0, 1)})
    ours = "Feedback from cardlab: Mark: 20 of 20, from 100 of 100. (End of feedback.)"
    first = sheet(
        "Essay. Mark: 3 of 5. Good.", "Hello. Mark: 80 of 100. An old upload."
    )
    assert first == [f"Essay. Mark: 3 of 5. Good. {ours}", f"Hello. {ours}"]
    assert (
        sheet(f"{first[0]} Later.", "")[0]
        == f"Essay. Mark: 3 of 5. Good. Later. {ours}"
    )


def test_moodle_gets_no_grade_that_it_would_skip():
    set_in_toml("hw1]", "hw1]\nextra_credit = 5")
    write(Path(), {"sheet.csv": lms.moodle([ADA]), f"in/{folder(ADA)}/hw1.py": work()})
    write(OUT, {"adjustments.csv": "student,adjustment\nAda Quill,5"})
    assert "Moodle skips a grade above" in grade("in", "--gradebook", "sheet.csv")
    assert table(OUT / "upload/sheet.csv")[0]["Grade"] == "20"


def workbook(path, *sheets):
    book = Workbook()
    book.active.append(["Notes on this file"])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize("system", lms.EXPORTS)
def test_a_workbook_gives_the_upload_that_its_csv_gives(system):
    def typed(cell):
        return (
            float(cell)
            if cell.replace(".", "").isdigit() and cell[0] != "0"
            else cell or None
        )

    data = lms.EXPORTS[system]([ADA, BO], "hw1")
    rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    workbook("export.xlsx", [["Spring"], [], *([*map(typed, row)] for row in rows)])
    write(Path("in"), {"Ada Quill/hw1.py": work("d")})
    grade("in", "--gradebook", "export.xlsx")
    upload = (OUT / "upload/export.csv").read_bytes()
    assert lms.marks_in(upload, [ADA, BO], "hw1") == {"user0": "18", "user1": ""}
    assert read_gradebook(OUT / "upload/export.csv").format == system
    assert upload.decode("utf-8-sig").startswith('"') == (system == "Blackboard")


def test_a_workbooks_ids_and_times_are_read_as_they_are_shown():
    head = ["id", "name", "Last modified (submission)"]
    book = workbook(
        "roster.xlsx",
        [head, [412, "ada", datetime(2026, 1, 15, 9)], [123456789012, "Eli"]],
    )
    book.worksheets[1]["A2"].number_format = "00000"
    book.save("roster.xlsx")
    write(Path("in"), {"ada/hw1.py": work()})
    grade("in", "--gradebook", "roster.xlsx")
    assert scores("hw1") == {"ada": "80", "123456789012": ""}
    assert table(OUT / "term.csv")[0]["student"] == "00412"


def test_a_workbook_that_is_unclear_or_broken_is_named():
    roster = [["username"], ["ada"]]
    workbook("two.xlsx", roster, [*roster, ["bo"]])
    write(Path(), {"cut.xlsx": Path("two.xlsx").read_bytes()[:900]})
    workbook("sum.xlsx", [["username", "mark"], ["ada", "=1+1"]])
    problems = {"two": "several sheets", "cut": "is damaged", "sum": "B2: the formula"}
    for name, words in problems.items():
        with pytest.raises(UserError, match=f"{name}.*{words}"):
            grade(everyone("hw1"), "--gradebook", f"{name}.xlsx")
