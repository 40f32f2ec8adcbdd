import csv
import html
import io
from dataclasses import replace
from types import SimpleNamespace

import lms_gradebooks as lms
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lms_gradebooks import EXPORTS, Person, marks_in

from autograder._errors import UserError
from autograder._gradebook import (
    Policy,
    load_settings,
    read_adjustments,
    read_gradebook,
)
from autograder._gradebook.comments import short_feedback
from autograder._gradebook.gradebook import ROW
from autograder._gradebook.raw_marks import RawMark
from autograder._records import Mark, Status

GAME = lms.assignment("twenty_one", "Twenty-One")
ADA = Person("Ada", "Quill", "aquill7", 4821)
ZOE = Person("Zoë Ann", "Núñez-Li", "00412", 4822, mark="12.50")
BO = Person("Bo", "O'Neil", "boneil", 4823, mark="7.00")
CY = Person("Cy", "Marsh", "cmarsh", 4824, mark="3.00")
TWIN = Person("Ada", "Quill", "aquill8", 4825)
CLASS = [ADA, ZOE, BO, CY]
each_lms = pytest.mark.parametrize("system", EXPORTS)


def handed_in(person, system, raw=92.5, **more):
    """An entry with only what that LMS's download says about the student."""
    name, number = f"{person.first} {person.last}", str(person.number)
    if system == "Canvas":
        name = "".join(filter(str.isalnum, person.last + person.first)).lower()
    blackboard = {"username": person.username}
    ids = blackboard if system == "Blackboard" else {system.lower(): number}
    return RawMark(f"s{number}", GAME.name, 100, raw, name, ids, **more)


def folder(name, raw=92.5):
    return RawMark(name, GAME.name, 100, raw)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "export.csv").write_bytes(data)
        return read_gradebook(tmp_path / "export.csv")

    return read


@pytest.fixture
def run(tmp_path, read):
    def run(data, *entries, staff="", toml=""):
        (tmp_path / "staff.csv").write_text(staff, encoding="utf-8")
        (tmp_path / "grading.toml").write_text(toml, encoding="utf-8")
        book, adjustments = read(data), read_adjustments(tmp_path / "staff.csv")
        settings = load_settings(tmp_path / "grading.toml")
        policy = Policy(entries, [GAME], settings, adjustments, {GAME.name: book})
        marks, lines = policy.marks(), policy.warnings([GAME.name])
        if book.format != "roster":
            data, more = book.filled(marks, {GAME.name: book.column_for(GAME, None)})
            lines += more
        missing = [mark.student for mark in marks if mark.status is Status.MISSING]
        told = "\n".join(lines)
        return SimpleNamespace(marks=marks, missing=missing, upload=data, told=told)

    return run


@each_lms
@pytest.mark.parametrize("download", EXPORTS)
def test_only_the_marks_differ_from_the_export(run, read, system, download):
    export = EXPORTS[system]
    assert read(export(CLASS)).format == system
    done = run(
        export(CLASS),
        handed_in(ADA, download),
        handed_in(ZOE, download, 0),
        handed_in(BO, download, 50, review=("Look.",)),
        handed_in(Person("Di", "Stray", "dstray", 1), download),
    )
    after = [replace(ADA, mark="18.5"), replace(ZOE, mark="0"), BO, CY]
    assert done.upload == export(after)
    assert [key.partition("@")[0] for key in done.missing] == ["cmarsh"]
    assert "Marks changed (1): s4822 (12.50 to 0)" in done.told
    assert "needs review (1): s4823" in done.told
    assert "not matched to a row (1): s1" in done.told
    assert "missing (1): cmarsh" in done.told


@each_lms
@pytest.mark.parametrize(
    ("delimiter", "encoding"),
    [(";", "cp1252"), ("\t", "utf-16"), ("\t", "utf-16-be"), (",", "utf-8-sig")],
)
def test_an_export_that_went_through_a_spreadsheet(run, system, delimiter, encoding):
    def saved(people, above=(), below=()):
        text = EXPORTS[system](people).decode("utf-8-sig").upper()
        rows = [
            [cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row]
            for row in csv.reader(io.StringIO(text.replace("@EXAMPLE.EDU", "")))
            if row[0] != "STUDENT, TEST"
        ]
        return lms.to_csv([*above, *rows, *below], encoding, delimiter=delimiter)

    zoe = replace(ZOE, username="412")
    export = saved([ADA, zoe], [["Marks, spring"], []], [["", ""]])
    done = run(export, handed_in(ZOE, system))
    assert done.upload == saved([ADA, replace(zoe, mark="18.5")])
    assert len(done.missing) == 1
    assert ("C5: 00412 has lost its zeros" in done.told) == (system == "Blackboard")


def test_blackboards_xls_is_text(run):
    done = run(lms.blackboard([ADA], xls=True), handed_in(ADA, "Blackboard"))
    assert done.upload == lms.blackboard([replace(ADA, mark="18.5")], xls=True)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    note=st.text(' ,;\t"\r\n=aé\u2028'),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_other_cell_is_kept(run, note, delimiter, quoting):
    def export(mark):
        rows = [["Username", "Note", "Lab [Total Pts: 10] |1"], ["ada", note, mark]]
        return lms.to_csv(rows, delimiter=delimiter, quoting=quoting)

    assert run(export(""), folder("ada", 80)).upload == export("8")


@pytest.mark.parametrize(
    "name",
    ["AQuill7", "aquill7@example.edu", "74821", "Ada Quill", "quill_ada", "quillada"],
)
def test_a_folder_may_be_named_in_many_ways(run, name):
    rows = [[p.email, p.student_id, p.last, p.first] for p in (ADA, BO)]
    roster = lms.to_csv([["E-mail", "Student ID", "Surname", "First name"], *rows])
    assert run(roster, folder(name)).missing == [BO.student_id]


def test_a_roster_is_only_a_roster(run, read):
    roster = lms.roster(CLASS) + b"Total,,\r\n"
    done = run(roster, folder("zoe ann nunez li"), handed_in(BO, "Canvas"))
    assert done.missing == ["aquill7", "cmarsh"]
    assert [mark.score for mark in done.marks] == [92.5, 92.5, None, None]
    with pytest.raises(UserError, match="no column for marks"):
        read(roster).column_for(GAME, None)


@each_lms
def test_namesakes_are_told_apart_by_id_or_not_at_all(run, system):
    export = EXPORTS[system]([ADA, TWIN])
    entries = handed_in(ADA, system), handed_in(TWIN, system, 50)
    done = run(export, *entries)
    if system == "Brightspace":
        assert (done.upload, done.missing) == (export, [])
        assert "fits aquill7 (row 2) or aquill8 (row 3)" in done.told
        staff = "student,roster_id\ns4821,aquill7\ns4825,aquill8"
        done = run(export, *entries, staff=staff)
    assert marks_in(done.upload, [ADA, TWIN]) == {"aquill7": "18.5", "aquill8": "10"}


@pytest.mark.parametrize("system", ["Blackboard", "Canvas", "Moodle"])
def test_a_namesake_who_left_the_class_does_not_take_the_row(run, system):
    export = EXPORTS[system]([ADA])
    assert run(export, handed_in(TWIN, system)).upload == export


def test_two_submissions_never_share_a_row(run):
    export, entries = lms.canvas([ADA]), (folder("aquill7"), folder("Ada Quill", 50))
    done = run(export, *entries)
    assert done.upload == export and "so does another submission" in done.told
    done = run(export, *entries, staff="student,roster_id\nAda Quill,aquill7")
    assert marks_in(done.upload, [ADA]) == {"aquill7": "10"}


def test_a_moodle_groups_mark_goes_to_its_members_and_not_to_its_number(run):
    export = (
        b"Identifier,Full name,Group,Grade\nParticipant 5513,Ada Quill,Red,\n"
        b"Participant 8,Bo Neil,Team 1/2,\nParticipant 9,Cy Marsh,Team 1/2,\n"
    )
    group = replace(folder("Team_12_5513"), name="Team 12", ids={"moodle": "5513"})
    done = run(export, group, staff="student,adjustment\nCy Marsh,-10")
    assert done.upload.split(b"\n")[1:4] == [
        b"Participant 5513,Ada Quill,Red,",
        b"Participant 8,Bo Neil,Team 1/2,92.5",
        b"Participant 9,Cy Marsh,Team 1/2,82.5",
    ]
    assert done.missing == ["5513"] and "not matched" not in done.told
    for other in (export.replace(b"1/2", b"9"), export.replace(b"Red", b"Team 1:2")):
        done = run(other, group)
        assert done.upload == other and "No row" in done.told


@pytest.mark.parametrize(
    ("entry", "staff"),
    [
        (folder("red"), "student,roster_id\nred,aquill7; boneil"),
        (replace(folder("red"), ids={"members": f"{ADA.email}; {BO.email}"}), ""),
    ],
)
def test_a_group_can_be_listed(run, entry, staff):
    done = run(lms.moodle([ADA, BO, CY]), entry, staff=staff)
    assert list(marks_in(done.upload, [ADA, BO, CY]).values()) == [
        "18.5",
        "18.5",
        "3.00",
    ]


LATE = 'timezone = "UTC"\ndeadline = 2026-03-02\n[late]\npercent_per_day = 10'
EXTENDED = "Submitted for grading - Extension granted until: "


def worksheet(**cells):
    row = {"Identifier": "Participant 4821", "Full name": "Ada Quill", "Grade": ""}
    row["Last modified (submission)"] = "Thursday, 5 March 2026, 9:00 AM"
    row |= {name.replace("_", " "): text for name, text in cells.items()}
    return lms.to_csv([row, row.values()])


@pytest.mark.parametrize(
    ("cells", "penalty"),
    [
        ({"Status": "Submitted for grading - 2 days late"}, 30),
        ({"Status": f"{EXTENDED}Friday, 6 March 2026, 11:59 PM"}, 0),
        ({"Status": f"{EXTENDED}Wednesday, 4 March 2026, 11:59 PM - Graded"}, 10),
        ({"Due_date": "Friday, 6 March 2026, 11:59 PM"}, 0),
        ({"Due_date": "-"}, 30),
        ({"Status": f"{EXTENDED}soon"}, None),
    ],
)
def test_moodles_extensions_count(run, cells, penalty):
    (mark,) = run(worksheet(**cells), handed_in(ADA, "Moodle"), toml=LATE).marks
    assert (None if mark.held else mark.penalty) == penalty


def test_a_draft_and_a_locked_grade_are_said(run):
    done = run(worksheet(Status="Draft (not submitted)"), handed_in(ADA, "Moodle"))
    assert "only a draft (1): s4821" in done.told and b"92.5" in done.upload
    done = run(worksheet(Grade_can_be_changed="No"), handed_in(ADA, "Moodle"))
    assert "cannot be changed (1): s4821" in done.told and b"92.5" not in done.upload


@pytest.mark.parametrize(
    "headings",
    ["ID,Vollständiger Name,Bewertung", "First name,Email address,Course total (Real)"],
)
def test_an_export_that_is_taken_for_a_roster_says_so(read, headings):
    (warning,) = read(f"{headings}\n1,b,3".encode()).taken_for_a_roster(False)
    assert "plain roster" in warning and "grading worksheet" in warning
    assert not list(read(lms.roster(CLASS)).taken_for_a_roster(False))


def test_clones_are_matched_without_their_prefix(run):
    assert run(lms.roster([ADA]), folder("lab-3-aquill7")).missing == []
    others = folder("cmarsh"), folder("00412"), folder("mary-boneil")
    assert run(lms.roster([ZOE, BO, CY]), *others).missing == ["boneil"]


@pytest.mark.parametrize(
    ("name", "ids"),
    [("A. Quill", {"given id": ADA.student_id}), ("boneil Bo O'Neil", {})],
)
def test_brightspace_is_matched_by_id_and_then_by_name(run, name, ids):
    entry = replace(folder("x"), name=name, ids={"brightspace": "202020"} | ids)
    assert len(run(lms.brightspace([ADA, TWIN, BO]), entry).missing) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize(
    "export",
    [
        "Identifier,Full name,Grade,Feedback comments\nParticipant 1,Zoë,,Typed\n",
        "Username,Quiz |1,Grading Notes,Notes Format,Feedback to Learner,Feedback Format,"
        "Twenty-One |2,Grading Notes,Notes Format,Feedback to Learner,Feedback Format\n"
        "Zoë,,,,Quiz words,,,,,Typed,\n",
    ],
)
def test_the_comment_column_keeps_what_staff_typed(run, read, export, encoding):
    data = export.encode(encoding)
    (mark,) = run(data, folder("Zoë")).marks
    for text in ("First", "<b>♠;=1"):
        book, said = read(data), replace(mark, comment=text)
        columns = {GAME.name: book.column_for(GAME, None)}
        data, _ = book.filled([said], columns, lambda m: short_feedback(m, ""))
    row = list(csv.reader(io.StringIO(data.decode(encoding))))[1]
    comment = html.unescape(next(cell for cell in row if "Mark:" in cell))
    ours = "Feedback from cardlab: Mark: 92.5 of 100. <b>♠;'=1 (End of feedback.)"
    assert comment == f"Typed {ours}" and b"<b>" not in data
    assert ("Quiz words" in row) == ("SMART_TEXT" in row) == ("Quiz" in export)


def test_unrecognised_work_is_not_missing(run):
    done = run(lms.canvas([ADA]), RawMark("aquill7", "", 0, review=("A PDF.",)))
    assert [mark.status for mark in done.marks] == [Status.REVIEW]
    assert "needs review (1): aquill7" in done.told


@each_lms
def test_a_manual_mark_resolves_missing(run, system):
    done = run(EXPORTS[system]([ADA]), staff="student,mark\nAda Quill,50")
    assert marks_in(done.upload, [ADA]) == {"aquill7": "10"}


@pytest.mark.parametrize("old", ["EX", "18.50"])
def test_excused_and_equal_marks_are_left_alone(run, old):
    export = lms.canvas([replace(ADA, mark=old)])
    done = run(export, folder("aquill7"))
    assert done.upload == export and "changed" not in done.told


@pytest.mark.parametrize(
    ("submitted", "mark"),
    [
        ("Monday, 2 March 2026, 9:05 PM", "18.5"),
        ("Tuesday, 3 March 2026, 12:05 AM", "16.5"),
        ("mardi 3 mars 2026, 00:05", ""),
    ],
)
def test_moodles_times_come_from_its_worksheet(run, submitted, mark):
    toml = 'timezone = "UTC"\ndeadline = 2026-03-02\nlate.percent_per_day = 10'
    export = lms.moodle([replace(ADA, submitted=submitted)])
    done = run(export, handed_in(ADA, "Moodle"), toml=toml)
    assert marks_in(done.upload, [ADA]) == {"aquill7": mark}


def test_choosing_the_column(read):
    book = read(b"Username,Lab 1|11,Lab 10|12,Lab 2: twenty one|13\nada,,,")
    chosen = [book.column_for(GAME, text).at for text in (None, "lab 1", "Lab 10|12")]
    assert chosen == [3, 1, 2]
    for wanted in ("Lab", "Exam"):
        with pytest.raises(UserError, match=r"--column(.|\n)*Lab 10\|12"):
            book.column_for(GAME, wanted)
    column = book.column_for(GAME, None)
    mark = Mark(
        "ada", "a", Status.GRADED, 100, score=5, ids={ROW: next(iter(book.students))}
    )
    assert "NOT scaled" in book.filled([mark], {"a": column})[1][0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0", "workbook"),
        (b"", "no row of headings"),
        (b"\xff\xfeU\x00s", "damaged"),
        (b"username,name\n", "no students"),
        (b"username,id\nada,1.23457E+11", "B2.*rounded"),
        (b"Username,Lab [Total Pts: 0 Text] |1\nada,", "B1.*cannot be scaled"),
        (b"Identifier,Grade,Scale\nParticipant 1,,Pass", "B1.*cannot be scaled"),
        (lms.blackboard([ADA], title="Lab"), "Give --column"),
    ],
)
def test_a_file_that_cannot_be_used(read, data, message):
    with pytest.raises(UserError, match=f"export.csv.*{message}"):
        read(data).column_for(GAME, None)
