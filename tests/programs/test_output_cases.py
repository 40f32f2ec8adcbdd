"""Adopted cases, from `grade adopt` to a decision in the marking app."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from kit import python, rows
from lms_downloads import write
from moodle_class import serving
from programs.test_review import team
from web_kit import chromium

from autograder._cli import commands
from autograder._course.discovery import load_assignments
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Kind, Submission

COINS = """due = 10
print("Pay: 10")
while due > 0:
    coin = int(input("Coin: "))
    due -= coin if coin in (2, 5) else 0
    if due > 0:
        print("Pay:", due)
print("Your Change:", -due)
print("Odd" if due % 2 else "Even")
"""
OWN_WORDS = COINS.replace('"Even"', '"Divisible by two"')
CLASS = {
    "right": COINS,
    "capitals": COINS.replace("Change", "change"),
    "no_opening": COINS.replace('print("Pay: 10")\n', ""),
    "both": COINS.replace('print("Pay: 10")\n', "").replace("Change", "change"),
    "any_coin": COINS.replace("(2, 5)", "(2, 3, 5)").replace("Pay: 10", "pay 10"),
    "own_words": OWN_WORDS,
    "own_words_too": OWN_WORDS.replace("Change", "change"),
    "own_words_crash": OWN_WORDS + "1 / 0\n",
}
CASES = {"a": "5\n5\n", "b": "5\n3\n2\n5\n", "c": "2\n2\n2\n5\n", "hidden": "2\n5\n5\n"}


def run(*arguments):
    done = CliRunner().invoke(commands, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def adopt(solution, cases, *options):
    write(Path("old/solution"), {"task.py": solution})
    write(Path("old/cases"), {f"{name}.in": text for name, text in cases.items()})
    Path("course").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("course")
        given = "--solution", "../old/solution", "--tests", "../old/cases"
        return run("adopt", "task", *given, *options)


def mark(**programs):
    (task,) = load_assignments(Path("course").resolve())
    works = [
        Submission(who, "task", {"task.py": text}, marks_only=True)
        for who, text in programs.items()
    ]
    return {r.submission.student: r for r in mark_all(task, works, Options(), 1)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root := tmp_path_factory.mktemp("coins"))
        adopt(COINS, CASES)
        write(root / "class", {f"{who}/task.py": text for who, text in CLASS.items()})
        patch.chdir("course")
        run("../class", "--jobs", "1")
    return root / "course"


@pytest.fixture
def app(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path / "copy"))
    return team()


def decide(browser, words, action, **fields):
    link = re.search(
        rf'href="(/output/[^"]*)">[^<]*{words}', browser.open("/output").html
    )
    return browser.open(link[1]).send(action, **fields)


def test_cosmetic_differences_cost_little_and_once(graded):
    marks = {
        who: (r["status"], r["score"])
        for (who, _), r in rows(graded / "results").items()
    }
    assert marks == {
        "right": ("graded", "100"),
        "capitals": ("graded", "99"),
        "no_opening": ("graded", "98"),
        "both": ("graded", "98"),
        "any_coin": ("graded", "74"),
        "own_words": ("needs review", "25"),
        "own_words_too": ("needs review", "24"),
        "own_words_crash": ("graded", "0"),
    }


def test_the_student_reads_the_first_real_difference(graded):
    text = (graded / "results/feedback/task/any_coin.txt").read_text("utf-8")
    assert re.search(r"wrong number.*?expected +Pay: 5\s+yours +Pay: 2", text, re.S)
    assert "5, 3, 2, 5" in text


def test_the_report_groups_students_by_difference(graded):
    report = (graded / "results/report.html").read_text("utf-8")
    assert "2 students:</b> leaves out the line “Pay: …”" in report
    assert "3 students:</b> prints “Your change: …” for “Your Change: …”" in report


def test_one_decision_settles_a_difference_for_everyone(app):
    ann, _ = app
    decide(ann, "Divisible", "accept", why="It is the same thing.")
    assert ann.mark("own_words") == ("graded", 100)
    assert ann.mark("own_words_too") == ("graded", 99)
    assert ann.mark("own_words_crash") == ("graded", 0)
    assert "It is the same thing." in ann.open("/history").text
    assert "Divisible by two” for “Even”: accepted" in ann.student("own_words").text
    assert "Divisible" not in ann.student("right").text

    decide(ann, "Divisible", "cost", cost="10")
    assert ann.mark("own_words") == ("graded", 90)
    decide(ann, "Divisible", "wrong")
    assert ann.mark("own_words") == ("graded", 25)
    decide(ann, "Divisible", "reopen")
    assert ann.mark("own_words") == ("needs review", 25)


def test_accepting_a_cosmetic_difference_leaves_the_cost_of_the_others(app):
    ann, _ = app
    decide(ann, "leaves out", "accept")
    assert [ann.mark(who)[1] for who in ("no_opening", "both")] == [100, 99]
    decide(ann, "Your change", "cost", cost="1000")
    assert ann.mark("capitals")[1] == 0
    run("publish")
    assert rows(Path("results"))["no_opening", "task"]["score"] == "100"
    text = Path("results/feedback/task/no_opening.txt").read_text("utf-8")
    assert "leaves out the line “Pay: …”: accepted" in text


def test_feedback_is_true_after_a_decision(app):
    ann, _ = app
    decide(ann, "Divisible", "accept")
    decide(ann, "leaves out", "wrong")
    run("publish")
    folder = Path("results/feedback/task")
    accepted, wrong = (
        " ".join((folder / f"{who}.txt").read_text("utf-8").split())
        for who in ("own_words_too", "no_opening")
    )
    assert "Mark: 99 of 100" in accepted and "Your change" in accepted
    assert "1 mark)" in accepted
    assert "withholds" not in accepted and "could not tell" not in accepted
    assert "Mark: 0 of 100" in wrong and "as wrong" in wrong
    assert "facts are right" not in wrong


def test_an_accepted_difference_is_no_mistake_in_the_upload_or_the_report(app):
    ann, _ = app
    heads = "Username,task [Total Pts: 100 Score] |70,Feedback to Learner"
    write(Path(), {"export.csv": f"{heads}\nown_words,,\nown_words_too,,\n"})
    assert "something else" in ann.open("/mistakes").text
    decide(ann, "Divisible", "accept")
    assert "something else" not in ann.open("/mistakes").text
    run("publish", "--gradebook", "export.csv")
    _, accepted, other = Path("results/upload/export.csv").read_text().splitlines()
    assert "Mark: 100" in accepted and "Fix this" not in accepted
    assert "Fix this first" in other and "something else" not in other
    assert "something else" not in Path("results/report.html").read_text("utf-8")


def test_a_hidden_cases_text_stays_hidden_after_a_decision(tmp_path):
    tell = 'n = int(input())\nprint("Zebra" if n > 9 else "Odd" if n % 2 else "Even")\n'
    adopt(tell, {"a": "1\n", "b": "2\n", "hidden": "10\n"})
    write(tmp_path, {"class/ada/task.py": tell.replace("Zebra", "Okapi\\nQuagga")})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("course")
        run("../class", "--jobs", "1")
        ann, _ = team()
        for action in ("accept", "wrong"):
            decide(ann, "Okapi", action)
            run("publish")
            for page in Path("results/feedback/task").iterdir():
                assert "Zebra" not in page.read_text("utf-8")


def test_a_check_that_staff_marked_is_not_given_back_twice(app):
    ann, _ = app
    ann.student("own_words").send("check", key="test_a", value="20", why="Nearly.")
    assert ann.mark("own_words") == ("needs review", 45)
    decide(ann, "Divisible", "accept")
    assert ann.mark("own_words") == ("graded", 95)


def test_a_second_marker_or_a_bad_cost_changes_nothing(app):
    ann, raj = app
    assert decide(raj, "Divisible", "cost", cost="lots").status == 400
    decide(ann, "Divisible", "accept")
    assert "Ann got there first" in raj.send("wrong").text
    assert ann.mark("own_words") == ("graded", 100)


@pytest.mark.exhaustive
def test_accept_in_the_list_decides_its_own_row_and_no_other(app):
    results = Path("results").resolve()
    with serving(results, "--marker", "Ann") as (_, links), chromium() as browser:
        page = browser.new_page()
        page.goto(links["Ann"])
        page.click("nav >> text=Output")
        page.click("tr:has-text('leaves out') button")
        page.wait_for_selector("#status:text-is('Saved')")
        (row,) = page.locator("tr:has-text('Accepted')").all_inner_texts()
        assert "leaves out" in row

        # The decided row moves down, and another comes under the pointer.
        page.click("tr:has-text('Divisible') button")
        page.wait_for_selector("tr:has-text('Divisible'):has-text('Accepted')")
        page.locator("tr button").first.hover()
        page.mouse.down(click_count=2), page.mouse.up(click_count=2)
        page.wait_for_selector("#status:text-is('Saved')")
        assert page.locator("tr:has-text('Accepted')").count() == 2


def test_spaces_in_a_drawing_get_past_neither_the_check_nor_the_quick_pass():
    square = 'print("####\\n#  #\\n####")\n'
    check = (
        'from autograder import check\n@check("main", 10)\ndef test_a(student):\n'
        '    """It draws."""\n    student.script("task.py").matches()\n'
    )
    settings = '[parts.main]\npoints = 10\nfiles = ["task.py"]\n'
    solution = f"### BEGIN SOLUTION\n{square}### END SOLUTION\n"
    files = {"assignment.toml": settings, "checks/test_a.py": check}
    write(Path("course/assignments/task"), files)
    write(Path("course/solutions/task"), {"task.py": solution})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("course")
        run("build")
    results = mark(right=square, narrow=square.replace("#  #", "# #"))
    assert (results["right"].score, results["narrow"].score) == (10, 0)


DICE = """import random
dice = [random.randint(1, 6) for _ in range(int(input("Dice: ")))]
print("Rolled", *dice)
print("Total", sum(dice))
"""


def test_chance_is_seeded_and_other_draws_need_review(tmp_path):
    assert "random.seed(7)" in adopt(DICE, {"a": "4\n"}, "--seed", 7)
    wrong = DICE.replace("sum(dice)", "sum(dice) + 1")
    results = mark(
        right=DICE.replace("randint(1, 6)", "choice(range(1, 7))"),
        other=DICE.replace("random.randint(1, 6)", "int(random.random() * 6) + 1"),
        wrong=wrong,
        fixed='import random\ninput("Dice: ")\nprint("Rolled 1 1 1 1\\nTotal 4")\n',
    )
    marks = {
        who: (result.score, bool(result.review)) for who, result in results.items()
    }
    assert marks == {
        "right": (100, False),
        "other": (0, True),
        "wrong": (0, False),
        "fixed": (0, False),
    }
    assert (
        "draws its random numbers in another way"
        in results["other"].outcomes[0].finding.summary
    )
    finding = results["wrong"].outcomes[0].finding
    write(tmp_path, {"task.py": wrong})
    code = re.fullmatch(r'python -c "(.*)"', finding.replay)[1]
    assert (
        finding.diff.actual[-1] in python("-c", code, cwd=tmp_path, typed="4\n").stdout
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize("shown, warns", [("set", True), ("sorted", False)])
def test_adoption_warns_of_a_sets_order(shown, warns):
    said = adopt(f"print(*{shown}(set(input().split())))\n", {"a": "ant bee cat dog\n"})
    assert ("a set's order shows in the output of a" in said) == warns


@pytest.mark.exhaustive
def test_exact_is_a_judges_comparison():
    doubles = "for _ in range(2):\n    print('Twice:', 2 * int(input()))\n"
    adopt(doubles, {"a": "2\n4\n"}, "--exact")
    results = mark(
        later="for n in [input(), input()]:\n    print('Twice:', 2 * int(n))\n",
        capitals=doubles.replace("Twice", "twice"),
    )
    assert results["later"].score == 100
    assert results["capitals"].outcomes[0].finding.kind is Kind.WRONG
    assert not results["capitals"].review
