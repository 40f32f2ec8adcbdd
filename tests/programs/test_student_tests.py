"""Students write tests, which earn marks for the faults that they catch and learn nothing."""

import json
from dataclasses import replace
from functools import cache
from itertools import count

import pytest
from adopted_course import SOLUTION, adopted_course
from kit import ASSIGNMENTS, ROOT, grade, python, reference, rows, write

from autograder._course.mistakes import read_mistakes
from autograder._export.handout import handout_files
from autograder._feedback.plain_text import feedback_file
from autograder._files import write_new_folder
from autograder._limits import Options
from autograder._records import Mark, Result, Status, Submission
from autograder._runner.sandbox import Sandbox
from autograder._scoring.student_tests.faults import FaultyVersion
from autograder._scoring.student_tests.marking import StudentTests
from autograder._scoring.student_tests.running import Trials
from autograder._variants.copies import variant_copy
from autograder._variants.drawing import draw

TWENTY_ONE = replace(ASSIGNMENTS["twenty_one"], student_tests=10)
KING = """from card import Card
def test_king():
    card = Card()
    card.set_card(13, "Clubs")
    assert card.get_face() == 13
"""
SECRET = "FACE_NAMES"  # a word of the solution that no student is given


def thorough(name):
    return (ROOT / f"tests/student_tests/{name}.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def marked():
    """Marks a test file against two faults: the King's, and one that it cannot see."""
    hinted = [each for each in read_mistakes(TWENTY_ONE)[0] if each.test_hint][:2]
    faults = [FaultyVersion(m.name, m.file, m.source, m.test_hint) for m in hinted]
    with Sandbox(Options()) as sandbox:
        part = StudentTests(TWENTY_ONE, faults, sandbox)

        @cache
        def mark(tests, file="test_mine.py"):
            work = Submission("ann", "twenty_one", {file: tests})
            result = part.added_to(Result(work))
            # All that is stored, except the student's own file.
            assert SECRET not in repr(replace(result, submission=None))
            return result

        yield mark


def feedback(result):
    mark = Mark("ann", "twenty_one", Status.GRADED, 10, score=result.score)
    return " ".join(feedback_file(result, mark, "revealed").split())


def test_a_wrong_test_is_named_and_does_not_cost_the_rest(marked):
    result = marked(f"""{KING}
from card import my_helper
def test_mistaken():
    assert Card().get_face() == 99
def test_helper():
    my_helper()
def test_later():
    __import__("pytest").skip()
""")
    assert (result.score, result.review) == (5, ())
    shown = feedback(result)
    assert "failing on a correct program: test_helper, test_mistaken." in shown
    assert "being skipped: test_later." in shown
    assert "a face that is just too small" in shown
    assert "highest and the lowest" not in shown and "accepts 0" not in shown


@pytest.mark.parametrize(
    "tests",
    [
        "",
        "def test_it():\n    assert False",
        "def test_it(:",
        "import pytest\ndef test_it():\n    pytest.skip()",
        "def test_it():\n    assert '<= 13' in open('card.py').read()",
        "import card, inspect\ndef test_it():\n    assert '<= 13' in inspect.getsource(card)",
    ],
)
def test_tests_that_prove_nothing_earn_nothing_and_get_no_hint(marked, tests):
    result = marked(tests)
    assert (result.score, result.review) == (0, ())
    assert "Give set_card" not in feedback(result)


def test_no_file_in_the_folder_holds_the_solution(marked):
    result = marked("""import pathlib
text = "".join(p.read_text(errors="replace") for p in pathlib.Path().rglob("*") if p.is_file())
def test_found():
    assert "FACE_" + "NAMES" in text
def test_not_found():
    assert "< " + "13" not in text
""")
    assert result.score == 0 and "program: test_found." in result.parts[0].note


def test_nothing_that_a_test_prints_raises_or_is_called_comes_out(marked):
    result = marked("""import card, pytest
NAMES = [name for name in vars(card) if name.isupper()]
@pytest.mark.parametrize("name", NAMES)
def test_each(name):
    print(name)
    raise ValueError(name)
for name in NAMES:
    globals()["test_" + name] = lambda: open("/" + str(NAMES), "w")
""")
    assert result.parts[0].note.endswith("a case of test_each, a test in test_mine.py.")


def test_a_look_at_the_bytecode_needs_review(marked):
    result = marked(f"{KING}    assert Card.set_card.__code__.co_code")
    assert result.score == 0 and "test_mine.py, line 6 looks inside" in result.review[0]


def test_a_test_that_fails_once_by_chance_catches_nothing(marked, monkeypatch):
    real_run, runs = Trials.on_secret, count(1)

    def with_bad_luck(trials, sources, only=None):
        if next(runs) == 3:  # the first faulty version, after the solution's two runs
            sources = sources | {"card.py": "class Card:\n    pass\n"}
        return real_run(trials, sources, only)

    monkeypatch.setattr(Trials, "on_secret", with_bad_luck)
    result = marked("from card import Card\ndef test_it():\n    Card().get_suit()")
    assert result.score == 0 and "different results" in result.review[0]


@pytest.mark.exhaustive
def test_tests_that_toss_a_coin_earn_nothing(marked):
    result = marked("""import os, pytest
@pytest.mark.parametrize("n", range(200))
def test_coin(n):
    assert os.urandom(1)[0] < 128
""")
    assert result.score == 0 and "different results" in result.review[0]


@pytest.mark.exhaustive
@pytest.mark.parametrize("body", ["while True: pass", "import os; os._exit(0)"])
def test_a_test_that_hangs_or_exits_costs_only_itself(marked, body):
    result = marked(f"def test_stuck():\n    {body}\n{KING}", "card_test.py")
    assert result.score == 5 and "test_stuck" in result.parts[0].note


@pytest.mark.exhaustive
def test_one_setting_turns_it_on_for_both_games(tmp_path):
    table = "[assignment.{}]\nstudent_tests = 10\n"
    write(tmp_path, {"grading.toml": "".join(map(table.format, ASSIGNMENTS))})
    for name in ASSIGNMENTS:
        work = reference(name) | {"test_mine.py": thorough(name)}
        write(tmp_path / f"class/{name}_ann", work)
    write(tmp_path / "class/bo", reference("twenty_one"))
    run = grade("class", "--jobs", "1", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    marks = [(r["score"], r["max_score"]) for r in rows(tmp_path / "results").values()]
    assert sorted(marks) == [("100", "110"), ("110", "110"), ("110", "110")]


@pytest.mark.exhaustive
def test_an_adopted_assignment_takes_its_faults_from_the_mutants(tmp_path):
    course, _ = adopted_course(tmp_path, "py")
    write(course, {"grading.toml": "[assignment.tips]\nstudent_tests = 20\n"})
    tests = {
        "ann": "import tips\ndef test_it():\n    assert tips.tip(10) == 1",
        "bo": "import tips\ndef test_it():\n    tips.tip(10)",
    }
    for who, text in tests.items():
        files = {"tips.py": SOLUTION, "test_mine.py": text}
        write(course / "class" / who, files)
    assert grade("class", "--jobs", "1", cwd=course).returncode == 0
    marks = {who: float(r["score"]) for (who, _), r in rows(course / "results").items()}
    assert marks["ann"] > marks["bo"] == 100
    shown = (course / "results/feedback/tips/bo.txt").read_text("utf-8")
    assert "further. Try each case" in " ".join(shown.split()) and "->" not in shown


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_variant_has_all_ten_faults(name):
    for variant in draw(ASSIGNMENTS[name], "s", 3):
        with variant_copy(ASSIGNMENTS[name], variant) as copy:
            assert sum(bool(each.test_hint) for each in read_mistakes(copy)[0]) == 10


def test_the_hand_out_has_the_part_only_when_it_is_on_and_none_of_its_faults():
    off, on = handout_files(ASSIGNMENTS["twenty_one"]), handout_files(TWENTY_ONE)
    assert on.keys() - off.keys() == {"test_mine.py"}
    assert b"Your tests" not in off["README.md"] and b"capsys" in on["README.md"]
    assert b"alone | 5 |\n| Your tests | 10 |\n" in on["README.md"]
    assert json.loads(on["_engine/twenty_one.json"])["student_tests"] == 10
    assert "just too small" not in str(on)


@pytest.mark.exhaustive
def test_practice_shows_the_changes_to_their_own_code_that_go_unnoticed(tmp_path):
    write_new_folder(tmp_path, handout_files(TWENTY_ONE))
    run = python("-m", "pytest", "--practise", cwd=tmp_path)
    assert "You have no tests yet" in run.stdout
    private = "def test_private():\n    assert Card()._face == 99\n"
    mine = reference("twenty_one") | {"test_mine.py": KING + private}
    run = python("-m", "pytest", "--practise", cwd=write(tmp_path, mine))
    shown = " ".join(run.stdout.split())
    assert "of 30 small faults in your own code" in shown and run.returncode == 1
    assert "test_private: assert" in shown and "`_face` is private" in shown
    assert "twenty_one.py, line" in shown and "was left out" in shown
    assert (tmp_path / "card.py").read_text("utf-8") == mine["card.py"]
    run = python("-m", "pytest", cwd=tmp_path)
    assert "worth 10 marks more" in " ".join(run.stdout.split())
