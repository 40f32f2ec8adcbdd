"""`grade adopt`, on a solution and tests that were written for somewhere else."""

import os
import re
import shutil

import pytest
from adopted_course import CLASS, SOLUTION, UNITTEST, adopt, adopted_course
from containment_course import write
from kit import ROOT, grade, python, rows

from autograder._authoring.adopting.installing import drafting
from autograder._errors import UserError
from autograder._files import read_folder

pytestmark = pytest.mark.exhaustive

SHOP = """import prices
RATE = 2
def total(names):
    return sum(map(prices.cost, names))
if __name__ == "__main__":
    names = input("Items? ").split()
    if not names:
        raise SystemExit("Nothing to buy.")
    print("Total:", total(names))
    raise SystemExit(len(names) > 2)
"""
PRICES = 'def cost(name):\n    return int(open("price.txt").read())\n'
SHOP_FILES = {
    "solved/shop.py": SHOP,
    "solved/prices.py": PRICES,
    "solved/price.txt": "3",
    "begun/README.md": "",
    "shop/test_a.py": "import shop, unittest\nclass A(unittest.TestCase):\n"
    "    def test_rate(self): assert shop.RATE\n"
    "    def test_total(self): assert shop.total('a') == 3\n",
    "shop/test_b.py": "from shop import total\nimport getpass, unittest\n"
    "class B(unittest.TestCase):\n    def test_none(self): assert total([]) == 0\n",
    "shop/one.in": "tea\n",
    "shop/none.in": "\n",
    "shop/three.in": "a b c\n",
}
END = "raise SystemExit(len(names) > 2)"
SHOPPERS = {
    "exits_1": (END, "raise SystemExit(1)"),
    "exits_0": (END, "pass"),
    "pauses": (END, 'input("Press Enter to close.")'),
    "asks_again": (END, 'input("Items? ")'),
    "crashes": (END, "1 / 0"),
    "fails_otherwise": ('"Nothing to buy."', "2"),
    "does_not_fail": ('"Nothing to buy."', ""),
    "no_total": ("total(", "add_up("),
    "small_rate": ("RATE", "rate"),
    "wrong_call": ("prices.cost", "prices.price_of"),
    "capital": ("price.txt", "Price.txt"),
}


def adopted(root, tests):
    course, run = adopted_course(root, tests)
    write(course / "class", {f"{who}/tips.py": text for who, text in CLASS.items()})
    shutil.copytree(course / "starter/tips", course / "class/untouched")
    said = run.stdout + grade("class", "--jobs", "1", cwd=course).stdout
    scores = {
        who: float(r["score"]) for (who, _), r in rows(course / "results").items()
    }
    return course, said, scores


@pytest.fixture(scope="module")
def unit(tmp_path_factory):
    return adopted(tmp_path_factory.mktemp("unit"), "unit")


def test_weights_subtests_and_cases_give_the_marks(unit):
    _, said, scores = unit
    assert scores == {
        **{"right": 10, "one_subtest": 6, "hangs": 8, "exits": 8, "skips": 8},
        **{"own_prompt": 9.8, "spy": 10, "untouched": 0, "unguarded": 1},
    }
    assert "test_later" in said and said.count("easier to forge") == 2


def test_pytest_files_run_with_their_fixtures_and_equal_shares(tmp_path):
    course, _, scores = adopted(tmp_path, "py")
    assert_names_the_unguarded_line(course)
    assert [scores[who] for who in ("right", "hangs", "exits", "untouched")] == [
        100,
        75,
        75,
        0,
    ]


def feedback(course, who):
    (path,) = course.glob(f"results/feedback/*/{who}.txt")
    return " ".join(path.read_text("utf-8").split())


def assert_names_the_unguarded_line(course):
    text = feedback(course, "unguarded")
    assert "runs when the tests import tips.py, and asks for input" in text
    assert "__main__" in text and "Look at tips.py, line 14:" in text


def test_a_program_that_starts_on_import_is_told_of_the_guard(unit):
    assert_names_the_unguarded_line(unit[0])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    course, _ = adopted_course(root, "shop", "shop", SHOP_FILES)
    for who, edit in SHOPPERS.items():
        files = {"shop.py": SHOP.replace(*edit), "prices.py": PRICES.replace(*edit)}
        write(course / "class" / who, files)
    grade("class", "--jobs", "1", cwd=course)
    return course


def test_a_case_is_about_its_output_unless_it_crashes_or_has_none(shop):
    failed = {
        who: round(6 - float(row["score"]) * 0.06)
        for (who, _), row in rows(shop / "results").items()
    }
    right = dict.fromkeys(("exits_1", "exits_0", "pauses", "fails_otherwise"), 0)
    wrong = {"asks_again": 2, "crashes": 2, "does_not_fail": 1}
    assert (right | wrong).items() <= failed.items()


@pytest.mark.parametrize(
    "who, words",
    [
        ("no_total", "shop.py must define total, with exactly that name. It has RATE"),
        ("no_total", "Fix this first (2 checks"),
        ("no_total", "Look at shop.py"),
        ("small_rate", "must be exactly RATE. Rename it. Look at shop.py, line 2"),
        ("wrong_call", "prices.py does not define price_of. It has cost."),
        ("capital", "The file is called price.txt"),
    ],
)
def test_a_missing_name_is_explained(shop, who, words):
    assert words in feedback(shop, who)


def test_only_work_that_may_run_at_home_is_held(shop):
    table = rows(shop / "results").values()
    # Whether a further prompt is wrong is for staff to say.
    (held,) = (
        r for r in table if r["status"] != "graded" and r["student"] != "asks_again"
    )
    assert held["student"] == "capital" and "Price.txt for price.txt" in held["reason"]


def test_pytest_names_a_file_in_the_wrong_case(shop, tmp_path):
    grade("handout", "shop", "--out", tmp_path / "out", cwd=shop)
    (tmp_path / "out/shop.py").unlink()
    write(tmp_path / "out", {"Shop.py": SHOP, "prices.py": PRICES})
    said = python("-m", "pytest", cwd=tmp_path / "out").stdout
    assert "Hint: Rename Shop.py to shop.py" in said and "(6 checks" in said


def test_verify_makes_mutants_of_a_solution_without_markers(shop):
    said = grade("verify", "--jobs", "1", cwd=shop).stdout
    assert "mutants lose marks" in said and "change  RATE = 3" in said


def test_feedback_quotes_the_test(unit):
    text = feedback(unit[0], "one_subtest")
    assert "amount=20" in text and "self.assertEqual(tips.tip(amount), wanted)" in text


def test_the_handout_works_and_holds_no_hidden_test_or_solution(unit, tmp_path):
    assert (
        grade("handout", "tips", "--out", tmp_path / "out", cwd=unit[0]).returncode == 0
    )
    everything = b"".join(read_folder(tmp_path / "out").values())
    assert not [w for w in (b"swordfish", b"7770", b"_rounded(") if w in everything]
    for status in (1, 0):
        run = python(
            "-m", "pytest", cwd=tmp_path / "out", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
        )
        assert run.returncode == status, run.stdout + run.stderr
        write(tmp_path / "out", {"tips.py": SOLUTION})


def test_one_table_changes_the_points(unit, tmp_path):
    course = shutil.copytree(unit[0], tmp_path / "course")
    settings = course / "assignments/tips/assignment.toml"
    settings.write_text(
        settings.read_text().replace("test_pairs = 4", "test_pairs = 14")
    )
    grade("class/one_subtest", "--out", "again", cwd=course)
    assert [row["score"] for row in rows(course / "again").values()] == ["3"]
    for words in ("build --check", "verify --no-mutants --jobs 1"):
        run = grade(*words.split(), cwd=course)
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    "tests, name, words",
    [
        ({"notes.txt": ""}, "other", "has no tests that run"),
        (
            {
                "test_a.py": UNITTEST.replace(
                    "from examples import PAIRS", "PAIRS = [(1, 1)]"
                )
            },
            "other",
            "The solution fails",
        ),
        ({"a.in": "30\n", "a.out": "Tip: 4.0\n"}, "other", "but a.out has"),
        ({"a.in": "30\n"}, "tips", "exists already"),
        ({"a.in": "30\nsecret.csv", "secret.csv": ""}, "other", "a public case names"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(
    unit, tmp_path, tests, name, words
):
    root = shutil.copytree(unit[0].parent, tmp_path / "root")
    write(root / "bad", tests)
    before = read_folder(root)
    run = adopt(root / "course", "bad", name)
    assert (run.returncode, read_folder(root)) == (2, before)
    assert words in run.stderr and "Traceback" not in run.stderr


REPORT = """import os, sys
total = sum(map(int, open(sys.argv[1])))
open("report.txt", "w").write(f"Total {total}\\n")
open("stamp.txt", "w").write(os.urandom(9).hex())
print("Saved.")
__import__("time").sleep(10**6)
"""


def test_cases_read_and_write_files(tmp_path):
    works = {
        "spaced": REPORT.replace("Total ", "\\nTotal   "),
        "exits_at_once": REPORT + "os._exit(0)",
        "pauses": REPORT + "input('Press Enter.')",
        "only_says_so": "print('Saved.')",
        "knows_the_public_one": REPORT.replace("{total}", "3"),
    }
    files = {
        "solved/sums.py": REPORT,
        "solved/report.txt": "Total 3\n",  # from an earlier run
        "begun/README.md": "",
        **{"cases/one.in": "", "cases/one.args": "few.txt", "cases/few.txt": "1\n2\n"},
        **{"cases/hidden.in": "", "cases/hidden.args": "hidden.txt"},
        "cases/hidden.txt": "4321\n",
        **{f"class/{who}/sums.py": text for who, text in works.items()},
    }
    course, run = adopted_course(tmp_path, "cases", "sums", files)
    assert "also compare report.txt" in run.stdout and "varies: stamp.txt" in run.stdout
    assert re.findall(r"(\w+\.txt) +given to students", run.stdout) == ["few.txt"]
    grade("../class", "--jobs", "1", cwd=course)
    scores = {who: row["score"] for (who, _), row in rows(course / "results").items()}
    assert scores == {
        **dict.fromkeys(("spaced", "exits_at_once", "pauses"), "100"),
        "only_says_so": "0",
        "knows_the_public_one": "50",
    }
    assert "did not write report.txt" in feedback(course, "only_says_so")


def test_too_few_digits_are_blamed_on_the_print(tmp_path):
    mean = 'xs = [1, 2, 2]\nmean = sum(xs) / len(xs)\nprint(f"Mean: {mean:.2f}")\n'
    files = {"solved/mean.py": mean, "begun/README.md": "", "cases/one.in": ""}
    files["class/ann/mean.py"] = mean.replace(".2f", ".1f")
    course, _ = adopted_course(tmp_path, "cases", "mean", files)
    grade("../class", "--jobs", "1", cwd=course)
    assert "mean.py, line 3" in feedback(course, "ann").partition("expected")[0]
    assert "line 2" not in feedback(course, "ann")


def test_running_out_of_mocked_answers_is_explained(tmp_path):
    asks = "def ask():\n    while (word := input()) != 'y': pass\n    return {word}\n"
    tests = (
        "import unittest, unittest.mock, asks\nclass A(unittest.TestCase):\n"
        "    @unittest.mock.patch('builtins.input', side_effect=['n', 'y'])\n"
        "    def test_ask(self, _): self.assertEqual(asks.ask(), {'y'})\n"
    )
    files = {
        **{"solved/asks.py": asks, "begun/README.md": "", "unit/test_a.py": tests},
        "class/again/asks.py": asks.replace("'y'", "'yes'"),
        "class/other/asks.py": asks.replace("{word}", "set()"),
    }
    course, _ = adopted_course(tmp_path, "unit", "asks", files)
    grade("../class", "--jobs", "1", cwd=course)
    text = feedback(course, "again")
    assert "asks.py, line 2, asked again" in text and "side_effect=['n', 'y']" in text
    assert "second set but not the first: 'y'" in feedback(course, "other")


def test_a_case_that_is_left_to_chance_is_refused(tmp_path):
    coin = (
        "import random\nrandom.seed()\nprint(random.random() < 0.5, random.random())\n"
    )
    files = {"solved/coin.py": coin, "begun/README.md": "", "cases/one.in": "7\n"}
    write(tmp_path, files)
    (course := tmp_path / "course").mkdir()
    assert "changes from run to run" in adopt(course, "cases").stderr
    seeded = coin.replace("seed()", "seed(input())")
    write(tmp_path, {"solved/coin.py": seeded})
    assert adopt(course, "cases").returncode == 0


# It does the things that pandas does, which is too large to install for a test.
PACKAGE = """import contextlib, datetime, os, zoneinfo
def read():
    with contextlib.suppress(OSError):
        open("/sys/fs/cgroup/cpu.max").close()
    if os.path.exists("/usr/share/zoneinfo/Asia/Tokyo"):
        zoneinfo.ZoneInfo("Asia/Tokyo")
    return 1
def plot():
    try:
        import drawing
    except ImportError:
        raise ImportError("drawing is required") from None
"""


def test_a_slow_case_is_given_time(tmp_path):
    slow = "import os\nwhile sum(os.times()[:2]) < 1.5:\n    pass\nprint(input())\n"
    files = {"solved/slow.py": slow, "begun/slow.py": "", "cases/one.in": "1\n"}
    course, _ = adopted_course(tmp_path, "cases", "slow", files)
    write(course / "class", {"ann/slow.py": slow})
    grade("class", "--jobs", "1", cwd=course)
    assert rows(course / "results")["ann", "slow"]["score"] == "100"


def test_a_package_is_held_against_a_student_only_for_what_it_lacks(tmp_path):
    solution = "import frames\nprint(frames.read())\n"
    files = {
        "site/frames.py": PACKAGE,
        "site/frames-1.dist-info/METADATA": "Name: frames\nVersion: 1\n",
        "site/frames-1.dist-info/RECORD": "frames.py,,\n",
        "solved/sums.py": solution,
        "begun/README.md": "",
        "cases/one.in": "",
        "class/wrong/sums.py": solution + "print(2)\n",
        "class/pauses/sums.py": solution + "__import__('time').sleep(1)\nprint(2)\n",
        "class/plots/sums.py": solution + "frames.plot()\n",
    }
    path = os.pathsep.join([str(tmp_path / "site"), str(ROOT)])
    course, _ = adopted_course(tmp_path, "cases", "sums", files, PYTHONPATH=path)
    grade("../class", "--jobs", "1", cwd=course, PYTHONPATH=path)
    table = rows(course / "results")
    # Only a program's own use of datetime can notice that a sleep was skipped.
    assert {table[who, "sums"]["status"] for who in ("wrong", "pauses")} == {"graded"}
    assert "does not have (drawing)" in table["plots", "sums"]["reason"]


def test_a_late_refusal_names_no_folder_that_is_gone(tmp_path):
    with pytest.raises(UserError) as refusal, drafting(tmp_path, "tips") as draft:
        raise UserError(f"{draft / 'assignments'} is wrong.")
    assert str(refusal.value) == f"{tmp_path / 'assignments'} is wrong."
