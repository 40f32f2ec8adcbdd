"""Extra credit, late rules, groups and the term's totals."""

import re
from pathlib import Path

import pytest
from lms_downloads import write
from term_course import (
    OUT,
    course,
    everyone,
    export,
    feedback,
    grade,
    hand_in,
    scores,
    set_in_toml,
    staff,
    table,
    uploaded,
    work,
)

from autograder._errors import UserError
from autograder._gradebook.persons import same_person
from autograder._gradebook.raw_marks import RawMark

__all__ = ["course"]
pytestmark = pytest.mark.usefixtures("course")


def sum_on_page(name, student):
    """Return the mark, having seen that the figures on the page add up to it."""
    page = (OUT / "feedback" / name / f"{student}.html").read_text("utf-8")
    figures = re.findall(
        r'"figure">([−+\d.]+)', page.partition('id="sum"')[2].partition("</table>")[0]
    )
    mark = float(re.search(r'"score"><b>(.*?)<', page)[1])
    assert sum(float(figure.replace("−", "-")) for figure in figures) == mark
    return mark


def test_every_page_adds_up_and_says_what_was_capped():
    set_in_toml("free_days = 3", "max_percent = 50")
    everyone("hw1", bo=(work("ab"), 9))
    write(Path("week1"), {"Lab_eli_attempt_2026-01-12-12-00-00_essay.pdf": "%PDF"})
    grade("week1")
    staff("ada,hw1,,5", "eli,hw1,,,61.5")
    grade("publish")
    assert [sum_on_page("hw1", who) for who in ("ada", "bo", "eli")] == [100, 0, 61.5]
    assert "A mark cannot go above 100: -5" in feedback("hw1", "ada")
    assert "A mark cannot go below 0: +20" in feedback("hw1", "bo")
    assert "the most that lateness can cost" in feedback("hw1", "bo")
    assert "no penalty was taken" in feedback("hw1", "eli")
    assert "costs" not in feedback("hw1", "eli")


def test_extra_credit_goes_above_the_maximum_and_to_the_lms():
    set_in_toml("hw1]", 'hw1]\nextra_credit = 5\ncolumn = "Week 1"')
    grade(everyone("hw1"), "--gradebook", export(points=(20, 1, 1, 1)))
    staff("ada,hw1,,3", "bo,hw1,,8", "cy,hw1,,,104", "dee,hw1,,,106")
    assert "The manual mark is over 105" in grade("publish")
    assert [cells[0] for cells in uploaded().values()] == ["20.6", "21", "20.8", ""]
    assert "Mark: 105 of 100" in feedback("hw1", "bo") and sum_on_page("hw1", "bo")


def test_an_extra_part_is_no_part_of_the_maximum():
    rubric = '[rubric.hw1.bonus]\npoints = 7\nitems.a = { points = 7, comment = "A" }\n'
    set_in_toml(
        "[assignment.hw1]", f'{rubric}[assignment.hw1]\nextra_parts = ["bonos"]'
    )
    with pytest.raises(UserError, match="names bonos, but its parts are: main, bonus"):
        grade(everyone("hw1"))
    set_in_toml("bonos", "bonus")
    grade("week1")
    staff("ada,hw1,,,107")
    grade("publish")
    assert "Mark: 107 of 100" in feedback("hw1", "ada")
    assert "bonus is extra credit: its 7 marks" in feedback("hw1", "ada")


@pytest.mark.parametrize(
    ("key", "mark", "words"),
    [
        ("", "50", "3 free late days used, with 0 left, and then 1 day late"),
        ("late.max_free_days = 1", "30", "with 2 left (this assignment allows 1)"),
        ("late.max_free_days = 0", "20", "allows no free late days"),
        ('late.percent_of = "earned"', "54", "costs 10% of the 60 marks earned"),
    ],
)
def test_late_rules_of_one_assignment(key, mark, words):
    set_in_toml("hw1]", f"hw1]\n{key}")
    grade(hand_in("hw1", ada=(work("a"), 4)))
    assert scores("hw1") == {"ada": mark} and words in feedback("hw1", "ada")


def test_each_member_can_have_their_own_late_days_and_extension():
    roster = "username,team\nada,red\nbo,red\ncy,red\n"
    write(Path(), {"roster.csv": roster})
    grade(hand_in("hw1", ada=(work(), 3), bo=work()), "--gradebook", "roster.csv")
    said = grade(hand_in("hw2", red=(work(), 2)), "--gradebook", "roster.csv")
    assert set(scores("hw2").values()) == {"100"} and "per_member = true" in said
    set_in_toml("free_days = 3", "free_days = 3\nper_member = true")
    staff("cy,hw2,1,-4")
    grade("publish")
    assert scores("hw2") == {"red": "100", "ada": "80", "bo": "100", "cy": "96"}
    assert (sum_on_page("hw2", "ada"), sum_on_page("hw2", "cy")) == (80, 96)
    left = {row["student"]: row["free_days_left"] for row in table(OUT / "term.csv")}
    assert left == {"ada": "0", "bo": "1", "cy": "2"}


def test_the_term_leaves_out_the_excused_and_points_out_a_repeated_mistake():
    book = Path(export({"ada": "=Ada <b>", "bo": "Bo", "cy": "Cy"}))
    book.write_text(book.read_text().replace("Bo,,", "Bo,,EX"))
    hand_in("hw1", ada=work("a"), bo=work("d"))
    hand_in("hw2", ada=work("a") + "# odd\n")
    for n in (1, 2):
        grade(f"week{n}", "--gradebook", book, "--column", f"Week {n}")
    ada, bo, cy = table(OUT / "term.csv")
    assert (ada["name"], ada["total"], ada["status"]) == (
        "'=Ada <b>",
        "60",
        "needs review",
    )
    assert ada["notes"].startswith("The same mistake in hw1 and hw2:")
    assert (bo["hw2"], bo["total"], bo["notes"]) == ("excused", "90", "")
    assert (cy["hw1"], cy["total"], cy["notes"]) == (
        "missing",
        "0",
        "Has handed in nothing.",
    )
    page = (OUT / "term.html").read_text("utf-8")
    assert "=Ada &lt;b&gt;" in page and 'href="staff/hw2/ada.html">60*' in page
    assert 'href="term.html"' in (OUT / "report.html").read_text("utf-8")


def test_work_with_no_mark_yet_is_no_zero_in_the_total():
    grade(hand_in("hw1", ada=work("a")))
    pdf = write(Path("in"), {"Lab_ada_attempt_2026-02-09-12-00-00_a.pdf": "%PDF"})
    grade(pdf, "--assignment", "hw2")
    (ada,) = table(OUT / "term.csv")
    assert (ada["total"], ada["status"]) == ("60", "needs review")
    staff("ada,hw2,,,80")
    assert "needs review -> 80. Staff set the final mark." in grade("publish")
    assert "Staff set the final mark to 80" in (OUT / "feedback/hw2/ada.txt").read_text(
        "utf-8"
    )


def entry(assignment, student, name="", **ids):
    return RawMark(student, assignment, 100, name=name, ids=ids)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (entry("a", "x", canvas="7"), entry("b", "y", canvas="7", email="y@z"), True),
        (entry("a", "x", email="AQ@z.edu"), entry("b", "aq"), True),
        (entry("a", "x", username="00412"), entry("b", "412"), True),
        (entry("a", "x", "Ada Quill", moodle="1"), entry("b", "y", "quillada"), True),
        (entry("a", "x", "Ada", moodle="1"), entry("b", "y", "Bo", moodle="1"), False),
        (entry("a", "x", "Ada", canvas="1"), entry("b", "y", "Ada", canvas="2"), False),
        (entry("a", "x", canvas="7"), entry("b", "y", number="7"), False),
    ],
)
def test_one_student_is_one_person_across_assignments(first, second, is_same):
    assert (same_person([first, second])[0] == [0, 1]) == is_same


def test_namesakes_are_not_taken_for_each_other():
    entries = [entry(a, s, "Ada Quill", moodle=s) for a, s in ("a1", "a2", "b3")]
    assert same_person(entries) == [[0], [1], [2]]
