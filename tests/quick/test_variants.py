"""Parameters, the variants that are drawn from them, and who gets which."""

from collections import Counter

import pytest
from kit import write
from variant_course import SECRET, SETTINGS, SOLUTION, write_course

from autograder._course.constants import constants_in, with_constants
from autograder._course.dealing import Deal
from autograder._course.stamps import stamped
from autograder._course.starters import starter_files
from autograder._errors import UserError
from autograder._gradebook import load_settings, read_gradebook
from autograder._records import Submission
from autograder._variants.copies import require_sound_parameters, variant_copy
from autograder._variants.dealer import Dealer
from autograder._variants.drawing import Variant, draw
from autograder._variants.templates import filled_in

PENSIONERS = Variant(3, {"PER_KM": 5, "FREE_FOR": "pensioners"})


@pytest.fixture(scope="module")
def fare(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"))


def test_only_the_first_top_level_value_is_replaced_and_the_layout_stays():
    source = 'É = "é"; A: int = 1  # one\nB = (\n "x",\n "y")\nA = 2\nC = [1]\ndef f():\n D = 1\n'
    values = {"A": -7, "B": ['"z"'], "C": [2, 3], "D": 5}
    assert constants_in(source, values) == {"A": 1, "B": ["x", "y"], "C": [1]}
    assert with_constants(source, values) == (
        'É = "é"; A: int = -7  # one\nB = ("\\"z\\"",)\nA = 2\nC = [2, 3]\ndef f():\n D = 1\n'
    )


def test_a_stamp_leaves_a_coding_line_where_python_looks_for_it():
    start = "#!/usr/bin/python\n# coding: utf-8\n"
    assert stamped(f"{start}x\n", 3, "abcdef") == f"{start}# Variant 3 (abcdef)\nx\n"


def test_the_solution_starter_and_checks_follow_the_values(fare):
    with variant_copy(fare, PENSIONERS) as copy:
        solution = (copy.solution / "fare.py").read_text("utf-8")
        assert "PER_KM = 5\n" in solution and "age >= 65" in solution
        assert starter_files(copy)["fare.py"].startswith(
            f'# Variant 3 ({PENSIONERS.code})\n"""Pensioners ride free."""'
        )
        assert "PER_KM = 5" in (copy.checks / "parameters.py").read_text("utf-8")
    assert not copy.folder.exists()
    assert (fare.solution / "fare.py").read_text("utf-8") == SOLUTION


def test_a_solution_saved_on_windows_is_varied_too(tmp_path):
    fare = write_course(tmp_path)
    saved = (
        ("# coding: cp1252\n# é\n" + SOLUTION).replace("\n", "\r\n").encode("cp1252")
    )
    (fare.solution / "fare.py").write_bytes(saved)
    with variant_copy(fare, PENSIONERS) as copy:
        text = copy.read_solution(copy.files)["fare.py"]
    assert "# é\n" in text and "PER_KM = 5\n" in text


def test_the_published_value_of_a_constant_is_the_solutions(tmp_path):
    fare = write_course(tmp_path, solution=SOLUTION.replace("KM = 2", "KM = 9"))
    assert fare.values == {"PER_KM": 9, "FREE_FOR": "children"}


@pytest.mark.parametrize(
    "old, new, says",
    [
        ("[2, 3, 4, 5]", "2", "PER_KM in .parameters. needs two values"),
        ("[2, 3, 4, 5]", "[2, 3, 3]", "has 3 twice"),
        ("[2, 3, 4, 5]", "[2, 2026-01-01]", "Use numbers, text"),
        ("PER_KM =", "per-km =", "cannot be the name"),
        ("{ FREE_FOR =", "{ FREE_FRO =", "Did you mean FREE_FOR"),
        ('= "pensioners" }', '= "pensioner" }', 'is one of: "children", "pensioners"'),
        ('file = "fare.py"', 'file = "far.py"', "must be one of: fare.py"),
        ("[[rule]]", "[rule]", "rule should look like"),
        ("PER_KM =", "PER_MILE =", "PER_MILE changes nothing"),
        ('["children", "pensioners"]', '["pensioners", "children"]', "first value"),
        (
            '"age < 5"',
            '"age<5"',
            r"variant 3 \(PER_KM = 5.*edits 'age<5', which is not",
        ),
        ("age >= 65", "age >= {{ AEG }}", "'AEG' is undefined"),
    ],
)
def test_a_slip_in_the_parameters_is_named(tmp_path, old, new, says):
    with pytest.raises(UserError, match=says):
        fare = write_course(tmp_path, SETTINGS.replace(old, new))
        require_sound_parameters(fare)
        with variant_copy(fare, PENSIONERS):
            pass


def test_a_tag_on_its_own_line_leaves_no_gap_and_keeps_line_numbers():
    text = "a\r\n{% if X %}\r\nb {% if X %}c{% endif %}\n  {% endif %}\nd\n"
    assert filled_in(text, {"X": 1}, "brief") == "a\nb c\nd\n"
    with pytest.raises(UserError, match="brief, line 6: .* raw"):
        filled_in(text + "f'{{'\n", {"X": 1}, "brief")


def test_variants_differ_are_never_the_published_one_and_stay_as_more_are_drawn(fare):
    every = draw(fare, SECRET, 7)
    assert len({each.code for each in [*every, Variant(0, fare.values)]}) == 8
    assert draw(fare, SECRET, 3) == every[:3] != draw(fare, "another secret", 3)
    with pytest.raises(UserError, match="asks for 8 variants of fare, which has 7"):
        draw(fare, SECRET, 8)


def test_a_released_draw_and_deal_never_change(fare):
    dealer = Dealer(fare, Deal(4), SECRET)
    assert [each.code for each in dealer.variants] == [
        "600927",
        "508503",
        "c58d88",
        "feb7b8",
        "25143d",
    ]
    assert [dealer.finder.number_for(who) for who in ("ada", "bo", "cy", "dee")] == [
        3,
        1,
        1,
        4,
    ]


def test_students_are_dealt_evenly_and_however_they_type_their_id(fare):
    finder = Dealer(fare, Deal(6), SECRET).finder
    counts = Counter(finder.number_for(f"s{n}") for n in range(2024000, 2024600))
    assert counts.keys() == set(range(1, 7)) and min(counts.values()) > 70
    assert len(set(map(finder.hashed, ["jose7", " JOSÉ7 ", "José7@uni.example"]))) == 1
    assert finder.hashed("00123") == finder.hashed("123") != finder.hashed("132")
    by_name = Dealer(fare, Deal(6, "name"), SECRET).finder
    assert len(set(map(by_name.hashed, ["Ada Quill", "Quill, Ada", "quillada"]))) == 1


def settings(tmp_path, text):
    return load_settings(write(tmp_path, {"g.toml": text}) / "g.toml")


def test_the_setting_has_a_short_form_and_a_long_one(tmp_path):
    text = """secret = "s"
    [variants]
    one = 12
    off = 0
    two = { count = 3, by = "number", assigned = { 123 = 2, "a.b" = "published" } }
    """
    assert settings(tmp_path, text).deals == {
        "one": Deal(12),
        "two": Deal(3, "number", {"123": 2, "a.b": 0}),
    }


@pytest.mark.parametrize(
    "line, says",
    [
        ("fare = true", "Write it like: fare = 12"),
        ('fare = "12"', "Write it like: fare = 12"),
        ("fare = 100", "from 1 to 99"),
        ("fare.by = 'email'", "count is missing"),
        ("fare = { count = 2, by = 'id' }", "or email, number, name or group"),
        ("fare = { count = 2, assigned = { ada = 3 } }", "a number from 1 to 2"),
        ("fare = { count = 2, assigned = { a.quill = 1 } }", '"a.quill" = 3'),
        ("fare = 2\nsecret = 'below the heading'", "secret in .variants."),
    ],
)
def test_a_slip_in_the_setting_is_named(tmp_path, line, says):
    with pytest.raises(UserError, match=says):
        settings(tmp_path, f'secret = "s"\n[variants]\n{line}')


def test_variants_need_a_secret(tmp_path):
    with pytest.raises(UserError, match="drawn from the secret"):
        settings(tmp_path, "[variants]\nfare = 1")


ROSTER = """username,name,email,student number,group
aquill,Ada Quill,ada.q@uni.example,0071,Red
bo,Bo Lind,bo@uni.example,0072,Red
cy,Cy Marr,cy@uni.example,0073,Blue
"""


@pytest.fixture
def deal(fare, tmp_path):
    roster = read_gradebook(write(tmp_path, {"r.csv": ROSTER}) / "r.csv")

    def deal(student, *, by="username", assigned=(), with_roster=True, text="", **who):
        dealer = Dealer(
            fare, Deal(7, by, dict(assigned)), SECRET, with_roster and roster
        )
        work = Submission(student, "fare", {"fare.py": text}, **who)
        return dealer.dealt(work), dealer.finder.number_for

    return deal


@pytest.mark.parametrize(
    "student, who, typed",
    [
        ("aquill", {"with_roster": False}, "aquill"),
        ("Ada Quill", {}, "aquill"),
        ("lab3-aquill", {}, "aquill"),
        ("x", {"ids": {"username": "aquill"}, "with_roster": False}, "AQuill"),
        ("x", {"ids": {"email": "bo@uni.example"}, "with_roster": False}, "bo"),
        ("x", {"ids": {"moodle": "5"}, "name": "Ada Quill"}, "aquill"),
        ("aquill", {"by": "email"}, "ada.q@uni.example"),
        ("aquill", {"by": "number"}, "71"),
        ("bo", {"by": "group"}, "red"),
        ("Red", {"by": "group"}, "red"),
        (
            "x",
            {
                "ids": {"canvas": "5"},
                "name": "quillada",
                "by": "name",
                "with_roster": False,
            },
            "Ada Quill",
        ),
    ],
)
def test_work_gets_the_variant_that_its_student_finds(deal, student, who, typed):
    work, number_for = deal(student, **who)
    assert (work.variant, work.review) == (number_for(typed), ())
    assert work.notes == (f"This work is marked as variant {work.variant}.",)


def test_staff_can_assign_a_variant_to_a_student_or_a_group(deal):
    for number in (0, 2, 5):
        work, number_for = deal("Ada Quill", assigned={"AQUILL": number})
        assert work.variant == number_for("aquill") == number
        for assigned in ({"aquill": number, "bo": number}, {"Red": number}):
            work, _ = deal("Red", assigned=assigned)
            assert (work.variant, work.review) == (number, ())


def test_a_group_whose_members_differ_needs_review(deal):
    members = {"members": "ada.q@uni.example; bo@uni.example"}
    student = "ada.q@uni.example+bo@uni.example"
    work, _ = deal(
        student, ids=members, assigned={"ada.q": 1, "bo": 2}, with_roster=False
    )
    assert work.review[0].startswith(
        "The members of this group have different variants"
    )


def test_without_an_id_the_starter_decides_and_the_work_needs_review(deal, fare):
    text = stamped("", 5, draw(fare, SECRET, 7)[4].code)
    work, _ = deal("x", ids={"canvas": "5"}, with_roster=False, text=text)
    assert work.variant == 5
    assert "dealt by username, and neither" in work.review[0]


@pytest.mark.parametrize("count", [0, 2])
def test_a_starter_that_is_not_dealt_now_needs_review(fare, count):
    work = Submission("ada", "fare", {"fare.py": stamped("", 1, "abcdef")})
    (reason,) = Dealer(fare, Deal(count), SECRET).dealt(work).review
    assert "not dealt now" in reason


def test_without_the_setting_work_is_left_as_it_is(fare):
    work = Submission("ada", "fare", {"fare.py": "pass"})
    assert Dealer(fare, Deal(0), "").dealt(work) == work


def test_a_starter_whose_rules_have_another_number_now_needs_review(fare):
    dealer = Dealer(fare, Deal(3, assigned={"ada": 1}), SECRET)

    def review(number, now):
        starter = stamped("", number, dealer.variants[now].code)
        return dealer.dealt(Submission("ada", "fare", {"fare.py": starter})).review

    assert "from variant 3, whose rules are now those of variant 2" in review(3, 2)[0]
    assert not review(2, 2) and not review(3, 1)
