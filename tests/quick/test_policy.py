import csv
import io
from dataclasses import replace

import pytest
from lms_gradebooks import assignment

from autograder._errors import UserError
from autograder._gradebook import (
    ADJUSTMENTS_TEMPLATE,
    Adjustments,
    Policy,
    grades_csv,
    load_settings,
    raw_mark,
    read_adjustments,
)
from autograder._gradebook.raw_marks import RawMark
from autograder._records import Mark, PartMark, Result, Status, Submission

BOTH = [assignment("twenty_one", "Twenty-One"), assignment("blackjack", "Blackjack")]
ADA = RawMark("aquill7", "twenty_one", 100, 80, "Ada Quill", {"canvas": "00412"})
RATE = "[late]\npercent_per_day = 10\n"


def due(deadline="2026-03-02 23:59:00"):
    return f'timezone = "America/New_York"\ndeadline = {deadline}\n{RATE}'


@pytest.fixture
def run(tmp_path):
    def run(*entries, staff="", toml="", encoding="utf-8"):
        (tmp_path / "grading.toml").write_text(toml, encoding="utf-8")
        (tmp_path / "adjustments.csv").write_bytes(staff.encode(encoding))
        settings = load_settings(tmp_path / "grading.toml")
        adjustments = read_adjustments(tmp_path / "adjustments.csv")
        policy = Policy(entries, BOTH, settings, adjustments)
        marks, run.warnings = policy.marks(), policy.warnings(policy.order)
        return marks if len(marks) > 1 else marks[0]

    return run


def at(submitted):
    return replace(ADA, submitted=submitted)


@pytest.mark.parametrize(
    ("toml", "submitted", "penalty"),
    [
        (due(), "2026-03-02T23:59:59", 0),
        (due(), "2026-03-03T00:00:00", 10),
        (due(), "2026-03-03T04:59:00+00:00", 0),
        (due(), "2026-03-03T05:00:00+00:00", 10),
        (due(), "2026-03-03T23:59:00", 10),
        (due(), "2026-03-04T00:00:00", 20),
        (due() + "grace_minutes = 15", "2026-03-03T00:14:00", 0),
        (due() + "grace_minutes = 15", "2026-03-03T00:15:00", 10),
        (due() + "max_percent = 25", "2026-04-01T00:00:00", 25),
        (due().replace(RATE, ""), "2026-04-01T00:00:00", 0),
        # 8 March has 23 hours and 1 November has 25, but each is one day.
        (due("2026-03-07"), "2026-03-09T00:30:00", 20),
        (due("2026-10-31"), "2026-11-01T23:30:00", 10),
        (due("2026-11-01T01:30:00-04:00"), "2026-11-01T01:10:00-05:00", 10),
    ],
)
def test_late_penalty(run, toml, submitted, penalty):
    mark = run(at(submitted), toml=toml)
    assert (mark.raw, mark.penalty, mark.score) == (80, penalty, 80 - penalty)
    assert mark.status is Status.GRADED
    assert (f"{penalty}% of the maximum" in mark.lateness) == bool(penalty)


@pytest.mark.parametrize(
    ("extension", "penalty"),
    [
        ("", 30),
        ("2", 10),
        ("3 days", 0),
        ('"2,5"', 10),
        ("2026-03-15", 0),
        ("2026-03-15 17:00", 10),
        ("15/03/2026 21:00", 0),
        ("3/15/26 8:00 PM", 10),
        ("15.03.2026", 0),
        ("15-Mar-26", 0),
    ],
)
def test_extensions(run, extension, penalty):
    staff = f"student,extension\naquill7,{extension}"
    mark = run(at("2026-03-15T21:00:00"), toml=due("2026-03-12"), staff=staff)
    assert (mark.status, mark.penalty) == (Status.GRADED, penalty)


def test_an_extension_keeps_the_hour_when_the_clocks_change(run):
    staff = "student,extension\naquill7,2"
    mark = run(at("2026-11-02T23:30:00"), toml=due("2026-10-31"), staff=staff)
    assert mark.penalty == 0


def test_late_with_no_time_waits_for_staff_only_if_it_costs_marks(run):
    late = replace(ADA, late=True)
    assert run(late).status is Status.GRADED
    assert run(late, toml=due()).status is Status.REVIEW
    mark = run(late, toml=due(), staff="student,submitted\naquill7,4 March 2026 9:00")
    assert (mark.status, mark.score) == (Status.GRADED, 60)


def test_a_time_with_no_zone_is_not_guessed(run):
    toml = f"deadline = 2026-03-02T23:59:00Z\n{RATE}"
    assert run(at("2026-03-01T09:00:00"), toml=toml).status is Status.GRADED
    assert "Set timezone" in run(at("2026-03-02T22:00:00"), toml=toml).reason


def test_a_deadline_that_cannot_be_applied_is_reported(run):
    assert run(ADA, toml=due()).score == 80
    assert "no time: 1 submission" in run.warnings[0]
    run(ADA, toml=due("{ twentyone = 2026-03-02 }"))
    assert "No deadline is set for twenty_one" in run.warnings[0]
    late = at("2026-03-01T09:00:00")
    run(late, replace(late, student="bo"), toml=due("2025-03-02"))
    assert "Everyone was late" in run.warnings[0]


@pytest.mark.parametrize(("change", "score"), [(-2.5, 67.5), (50, 100), (-90, 0)])
def test_the_parts_are_kept_apart_and_the_sum_is_clamped(run, change, score):
    staff = f"student,adjustment\naquill7,{change}"
    mark = run(at("2026-03-03T09:00:00"), toml=due(), staff=staff)
    assert (mark.raw, mark.penalty, mark.adjustment) == (80, 10, change)
    assert mark.score == score


def test_status_and_reason_come_from_the_result(run):
    work = Submission("ada", "twenty_one")
    result = Result(work, "", 100, (PartMark("a", "A", 0, 100),), trouble="No parse.")
    mark = run(raw_mark(result))
    assert (mark.status, mark.score, mark.reason) == (Status.GRADED, 0, "No parse.")
    flagged = replace(result, submission=replace(work, review=("A.",)), review=("B.",))
    mark = run(raw_mark(flagged), staff="student,adjustment\nada,5")
    assert (mark.status, mark.score, mark.reason) == (Status.REVIEW, 5, "A. B.")
    mark = run(raw_mark(replace(result, parts=())))
    assert (mark.status, mark.score) == (Status.REVIEW, None)


@pytest.mark.parametrize("who", ["AQUILL7", "412", "ada quill", '"Quill, Ada"'])
@pytest.mark.parametrize("manual", [0, 65])
def test_a_manual_mark_resolves_a_review(run, who, manual):
    pdf = replace(ADA, raw=None, review=("A PDF.",), late=True)
    mark = run(pdf, toml=due(), staff=f"student,mark,comment\n{who},{manual},Read it")
    assert (mark.status, mark.score, mark.comment) == (Status.GRADED, manual, "Read it")


def test_a_manual_mark_gives_unrecognised_work_its_assignment(run):
    pdf = RawMark("ada", "", 0, review=("A PDF.",))
    assert run(pdf, staff="student,mark\nada,65").status is Status.REVIEW
    mark = run(pdf, staff="student,assignment,mark\nada,Twenty-One,65")
    assert (mark.assignment, mark.score, mark.max_score) == ("twenty_one", 65, 100)
    assert mark.status is Status.GRADED


@pytest.mark.parametrize(
    ("staff", "reason"),
    [
        ("student,mark\naquill7,850", "over 100"),
        ("student,mark\naquill7,50\nAda Quill,60", "cell A3: a second mark"),
        ("student,adjustment\naquill7,2\naquill7,2", "a second adjustment"),
        ("student,extension\naquill7,2025-03-05", "ends before the deadline"),
    ],
)
def test_a_doubtful_row_holds_the_mark(run, staff, reason):
    mark = run(ADA, toml=due(), staff=staff)
    assert mark.status is Status.REVIEW and reason in mark.reason


def test_a_shared_name_is_not_guessed(run):
    twin = replace(ADA, student="aquill8", ids={})
    marks = run(ADA, twin, staff="student,mark\nAda Quill,5")
    assert [(mark.status, mark.score) for mark in marks] == [(Status.REVIEW, 80)] * 2
    assert "could be aquill7 or aquill8" in run.warnings[0]


def test_only_days_and_comments_apply_to_both_assignments(run):
    first = at("2026-03-03T09:00:00")
    both = first, replace(first, assignment="blackjack")
    marks = run(*both, toml=due(), staff="student,extension\naquill7,1")
    assert [mark.score for mark in marks] == [80, 80]
    marks = run(*both, staff="student,assignment,mark\naquill7,blackjack,5")
    assert [mark.score for mark in marks] == [80, 5]
    marks = run(*both, staff="student,mark\naquill7,5")
    assert [mark.status for mark in marks] == [Status.REVIEW] * 2


def test_nothing_is_dropped_silently(run):
    staff = "student,assignment,mark,score\nnobody,,5,\naquill7,poker,5,\naquill7,,,9"
    assert run(ADA, staff=staff).score == 80
    places = [warning.partition("cell ")[2][:2] for warning in run.warnings]
    assert places == ["D1", "A2", "A3"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "staff",
    [
        "student,mark,comment\n00412,61.5,Très bien",
        "sep=;\r\nSTUDENT;Mark;Comment\r\n;;\r\n412;61,5;Très bien\r\n",
        'Student,list,,\n\nComment,Mark,Student,\n"Très bien","61,50", 412 ,\n',
        "student\tmark\tcomment\r'00412\t61.5\tTrès bien\r",
    ],
)
def test_a_spreadsheet_changes_nothing(run, staff, encoding):
    mark = run(ADA, staff=staff, encoding=encoding)
    assert (mark.score, mark.comment, run.warnings) == (61.5, "Très bien", [])


@pytest.mark.parametrize(
    ("staff", "message"),
    [
        ("student,mark\n\nada,lots", 'B3: "lots" is not a number'),
        ("student,mark\nada,nan", "B2.*not a number"),
        ("student,mark\nada,-5", "B2.*below 0"),
        ("student;mark\nada;1,000", "B2.*thousands"),
        ("student,mark\nada,87,5", "C2.*under no heading"),
        ("student,mark,comment\nada,87,5,", "C2.*only a number"),
        ("student,mark\n,5", "A2.*Name the student"),
        ("student,mark,adjustment\nada,5,1", "B2.*Keep one"),
        ("student,extension\nada,3/5/2026", "B2.*5 March 2026 or 3 May 2026"),
        ("student,extension\nada,46086", "B2.*366 days"),
        ("student,submitted\nada,2026-03-02 25:00", "B2.*not a date"),
        ("student,extention\nada,2", "B1.*Did you mean extension"),
        ("student,mark,Mark\n", "C1.*two columns"),
        ('student,comment\nada,"Oh\nbo,Good', "B2.*no closing quote"),
        ("who,mark\nada,5", 'A1.*should be "student"'),
        ("ada,5", "no row of headings"),
        ("PK\x03\x04", "workbook.*CSV UTF-8"),
    ],
)
def test_a_bad_cell_is_named(run, staff, message):
    with pytest.raises(UserError, match=f"adjustments.csv.*{message}"):
        run(ADA, staff=staff)


def test_an_absent_file_and_the_template_are_empty(tmp_path):
    path = tmp_path / "adjustments.csv"
    assert read_adjustments(path) == Adjustments()
    path.write_bytes(ADJUSTMENTS_TEMPLATE)
    assert read_adjustments(path) == Adjustments()


def test_grades_csv_keeps_numbers_and_disarms_formulas():
    text = {"name": "\t@Zoë", "comment": "ok;=1+1\nmore", "reason": "-2\x1b"}
    marks = [
        Mark("=cmd", "a", Status.GRADED, 100, 80, 0, -2.5, 77.5, **text),
        Mark("bo", "a", Status.MISSING, 100),
    ]
    text = grades_csv(marks).decode("utf-8")
    assert text.startswith("student,assignment,status,score,max_score,")
    first, second = csv.DictReader(io.StringIO(text))
    assert list(first.values()) == [
        *("'=cmd", "a", "graded", "77.5", "100", "' @Zoë", "80", "0", "-2.5", ""),
        *("ok;'=1+1 more", "'-2\\x1b"),
    ]
    assert (second["status"], second["score"]) == ("missing", "")


def test_two_adjustments_both_count_and_are_listed(run):
    mark = run(ADA, staff="student,adjustment\naquill7,-4\nAda Quill,3")
    assert (mark.status, mark.score) == (Status.GRADED, 79)
    assert [change.points for change in mark.changes] == [-4, 3]


@pytest.mark.parametrize(
    ("deadline", "submitted", "penalty"),
    [
        ("2026-03-02", "2026-03-03T00:00:00", 0.5),
        ("2026-03-02", "2026-03-03T03:00:00", 2),
        ("2026-03-07", "2026-03-08T03:59:00", 1.5),  # an hour is skipped that night
    ],
)
def test_a_rate_per_hour(run, deadline, submitted, penalty):
    toml = due(deadline).replace("day = 10", "hour = 0.5")
    assert run(at(submitted), toml=toml).penalty == penalty


def test_free_late_days_are_spent_in_the_order_of_the_deadlines(run):
    toml = due("{ twenty_one = 2026-03-02, blackjack = 2026-04-02 }") + "free_days = 3"
    first = at("2026-03-04T09:00:00")
    second = replace(at("2026-04-05T09:00:00"), assignment="blackjack", student="a_q")
    other = replace(second, student="bo", ids={"canvas": "9"})
    marks = run(second, first, other, toml=toml)
    assert [mark.penalty for mark in marks] == [20, 0, 0]
    assert "2 free late days used, with 1 left." in marks[1].lateness
    staff = "student,assignment,extension\naquill7,twenty_one,2"
    assert [m.penalty for m in run(second, first, toml=toml, staff=staff)] == [0, 0]


def test_a_zones_short_name_is_read_in_the_courses_zone(run):
    entry, toml = at("2026-04-02T21:05:07.123456 EDT"), due("2026-04-02 21:00:00")
    assert "21:05 EDT" in run(entry, toml=toml).lateness
    elsewhere = run(entry, toml=toml.replace("America/New_York", "Europe/London"))
    assert elsewhere.held and "is in EDT" in elsewhere.reason
