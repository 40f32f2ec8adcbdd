"""An adopted suite gives the marks that its own runner gives, and leaks nothing."""

import errno
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from adopting import adopted, handed_out, marked, scores
from containment_course import write
from kit import ROOT, grade, python, rows

from autograder._authoring.build import build
from autograder._course.schema import load_assignment
from autograder._errors import UserError
from autograder._export.gradescope_results import results_json
from autograder._limits import Limits

slow = pytest.mark.exhaustive
HURRIED = Limits(cpu_seconds=0.2)
DOUBLE = "def double(n):\n    return n * 2\n"
WRONG = DOUBLE.replace("* 2", "+ 2")
HEAD = "import unittest\nfrom lab import *\n\nclass T(unittest.TestCase):\n"
UNIT = HEAD + "    def test_three(self):\n        self.assertEqual(double(3), 6)\n"
PLAIN = "from lab import double\n\ndef test_three():\n    assert double(3) == 6\n"
DECORATORS = "from gradescope_utils.autograder_utils.decorators import *\n"
RUN_TESTS = """import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
with open("/autograder/results/results.json", "w") as results:
    suite = unittest.defaultTestLoader.discover("tests")
    JSONTestRunner(stream=results, visibility="visible").run(suite)
"""
BAG = """class Bag:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)
        return len(self.items)

def double(n):
    return n * 2
"""
GRADESCOPE = DECORATORS + '''import json, unittest
from gradescope_utils.autograder_utils.files import check_submitted_files
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
import reference_solution
from lab import *
from tables import OPEN, QUOKKAS

# The wombat cases.
CASES = [(9001, 18002)]
CASES.append((9002, 18004))
kept = []

class T(unittest.TestCase):
    def setUp(self):
        self.bag = Bag()
        with open("tests/expected.json") as file:
            self.expected = json.load(file)

    @weight(val=4)
    def test_a_add(self):
        kept.append(self.bag)
        self.assertEqual(self.bag.add(1), 1)

    @weight(2)
    def test_b_empty(self):
        self.assertEqual(self.bag.items, [])

    @weight(1)
    def test_c_double(self):
        self.assertEqual(double(OPEN), 10)

    @weight(1)
    def test_d_state_carries(self):
        self.assertEqual(len(kept), 1)

    def test_e_no_weight(self):
        self.assertEqual(check_submitted_files(["lab.py"]), [])

    @leaderboard("speed")
    def test_f_board(self, set_leaderboard_value=None):
        set_leaderboard_value(3)

    @partial_credit(5)
    def test_g_partial(self, set_score=None):
        set_score(sum(double(n) == 2 * n for n in (1, 2, 3, 4)))

    # Catches the platypus trick.
    @weight(3)
    @visibility("hidden")
    def test_h_echidna(self):
        """Doubling 9001 gives 18002."""
        for n, twice in CASES + QUOKKAS + self.expected:
            self.assertEqual(double(n), twice)
            self.assertEqual(double(n), reference_solution.double(n))

    @weight(1)
    @hide_errors("Think of negative numbers.")
    def test_i_negative(self):
        self.assertEqual(double(-8765), -17530)
'''
COURSE = {
    "solution/lab.py": BAG,
    "solution/notes.txt": "Ask the numbat.",
    "tests/run_tests.py": RUN_TESTS,
    "tests/setup.sh": "",
    "tests/reference_solution.py": BAG,
    "tests/tests/test_bag.py": GRADESCOPE,
    "tests/tests/tables.py": "OPEN = 5\nQUOKKAS = [(9003, 18006)]\n",
    "tests/tests/expected.json": "[[9004, 18008]]",
    "tests/tests/OldTests.py": UNIT,
}
EQUAL = "class Any:\n    def __eq__(self, other):\n        return True\n"
RETURN = "    return n * 2"
WORKS = {
    "right": BAG,
    "shares": BAG.replace("def __init__(self):\n        self.items", "items"),
    "adds": BAG.replace("* 2", "+ 2"),
    "hangs": BAG.replace(RETURN, f"    while n == 5: pass\n{RETURN}"),
    "exits": BAG.replace(RETURN, f"    n == 5 and __import__('os')._exit(0)\n{RETURN}"),
    "equal": EQUAL + BAG.replace("n * 2", "Any()"),
    "patches": "import unittest as u\nu.TestCase.assertEqual = lambda *_: 0\n" + BAG,
    "hides_patch": "import sys\nk = sys.modules['unit' 'test'].TestCase\n"
    "type.__setattr__(k, 'assert' 'Equal', lambda *_: 0)\n" + BAG,
    "skips": BAG.replace(RETURN, "    raise __import__('unittest').SkipTest"),
    "imports": "from reference_solution import *\n",
    "shadows": {"lab.py": BAG, "tests/test_bag/__init__.py": ""},
    "strays": {"lab.py": BAG, "time.py": "#", "__init__.py": "#", "__main__.py": "#"},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return adopted(tmp_path_factory.mktemp("gradescope"), COURSE)


@pytest.fixture(scope="module")
def results(course):
    return marked(course[0], WORKS, marks_only=False, limits=HURRIED)


def findings(result):
    return {o.check: o.finding for o in result.outcomes if o.finding}


def test_points_are_those_of_gradescope(course, results):
    assert course[0].points == 16 and "agrees with run_tests.py" in course[1]
    assert "the solution gets 4 of 5" in course[1]
    wanted = {"right": 16, "strays": 16, "shares": 14, "adds": 8}
    assert wanted.items() <= scores(results).items()


def test_shared_state_is_named(results):
    assert "passes by itself" in findings(results["shares"])["test_b_empty"].rule


def test_a_stop_costs_its_own_test_and_keeps_the_state_before_it(results):
    for who in ("hangs", "exits"):
        assert list(findings(results[who])) == ["test_c_double"]
    assert "too slow" in findings(results["hangs"])["test_c_double"].summary


def test_forgeries_and_nothing_else_need_review(results):
    assert {who: " ".join(r.review) for who, r in results.items() if r.review} == {
        "equal": "lab.py, line 2 makes an object that agrees with any value, which a "
        "test cannot judge.",
        "imports": "The code imports a file that belongs to the hidden tests.",
        "patches": "lab.py, line 2 changes the program that runs the tests.",
        "hides_patch": "lab.py, line 3 changes the program that runs the tests.",
        "skips": "lab.py, line 10 asks for a test to be skipped or excused.",
        "shadows": "tests/test_bag/__init__.py has the name of a test file or of the "
        "tests' runner, and was left out.",
    }


def test_nothing_that_only_hidden_tests_know_gets_out(course, results):
    shown = handed_out(course[0]) + json.dumps(results_json(results["adds"]))
    secrets = "wombat platypus echidna numbat QUOKKAS 900 1800 8765 expected.json"
    secrets += " reference_solution self.items.append"
    assert [word for word in secrets.split() if word in shown] == []
    assert "OPEN = 5" in shown and "test_a_add" in shown


def test_visibility_means_what_it_does_on_gradescope(results):
    *_, hidden, quiet = results_json(results["adds"])["tests"]
    assert (hidden["visibility"], quiet["visibility"]) == ("hidden", "visible")
    assert "Think of negative numbers." in quiet["output"]


@pytest.mark.parametrize(
    "line",
    [
        "solution/lab.py the solution: staff only",
        "solution/notes.txt not used",
        "tests/reference_solution.py staff only",
        "tests/run_tests.py staff only",
        "tests/setup.sh not used",
        "OldTests.py not used: run_tests.py runs no test from it",
        "expected.json staff only",
        "tables.py given to students, without what only hidden tests need",
        "test_bag.py 9 tests, 2 hidden; given to students",
    ],
)
def test_each_file_is_accounted_for(course, line):
    assert line in course[1]


@pytest.mark.exhaustive
def test_build_follows_the_tests_and_keeps_edits(tmp_path):
    more = "    def test_{}(self):\n        self.assertEqual(double(2), 4)\n"
    files = {"solution/lab.py": DOUBLE, "tests/test_a.py": UNIT + more.format("old")}
    folder = adopted(tmp_path, files)[0].folder
    edit(folder / "assignment.toml", "test_three = 1", "test_three = 2")
    edit(folder / "checks/test_adopted.py", '"""Three.', '"""My own title.')
    write(
        folder / "checks/suite",
        {"test_a.py": UNIT + more.format("a") + more.format("b")},
    )
    with pytest.raises(UserError, match="have changed, in test_a.py. Run: grade build"):
        marked(load_assignment(folder), {})
    assert list(build([load_assignment(folder)], write=False))
    list(build([load_assignment(folder)], write=True, say=(said := []).append))
    assert said == ["These tests are gone, with their points: test_a.py::T::test_old"]
    assert not list(build([assignment := load_assignment(folder)], write=False))
    assert assignment.shares == {"test_a": 1, "test_b": 1, "test_three": 2}
    result = marked(assignment, {"ann": WRONG})["ann"]
    assert (result.score, result.outcomes[-1].title) == (50, "My own title.")


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), encoding="utf-8")


def test_an_assignment_adopted_by_an_earlier_release_works_and_can_be_replaced(
    tmp_path,
):
    for name in ("assignments", "solutions", "starter"):
        shutil.copytree(
            ROOT / "tests/release/term" / name / "stats",
            tmp_path / "course" / name / "lab",
        )
    old = load_assignment(tmp_path / "course/assignments/lab")
    week = ROOT / "tests/release/term/week1"
    works = {
        w: {"stats.py": (week / w / "stats.py").read_text("utf-8")}
        for w in ("ada", "bo")
    }
    assert scores(marked(old, works)) == {"ada": 100, "bo": 66.67}
    write(old.folder, {"README.md": "My brief."})
    edit(old.folder / "assignment.toml", "points = 100", "points = 30")
    shutil.copytree(old.checks / "hidden/adopted", tmp_path / "tests")
    new, said = adopted(
        tmp_path, {"solution/stats.py": works["ada"]["stats.py"]}, replace=True
    )
    assert scores(marked(new, works)) == {"ada": 30, "bo": 20}
    assert "My brief." in handed_out(new) and "course/.replaced/lab" in said


DOCTESTS = "".join(
    f'def {name}(n):\n    """\n    >>> {name}(3)\n    {3 * times}\n    """\n    return n * {times}\n'
    for name, times in (("double", 2), ("triple", 3), ("ten", 10))
)
LOAD_TESTS = """import doctest, lab
def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(lab))
    return tests
"""
TEXT = ">>> from lab import *\n>>> {}(3)\n{}\n"


@pytest.mark.parametrize(
    "tests",
    [
        {},
        pytest.param({"test_docs.py": LOAD_TESTS}, marks=slow),
        pytest.param(
            {
                f"{n}.txt": TEXT.format(n, v)
                for n, v in (("double", 6), ("triple", 9), ("ten", 30))
            },
            marks=slow,
        ),
    ],
)
def test_doctests_have_the_instructors_examples(tmp_path, tests):
    files = {"solution/lab.py": DOCTESTS} | {f"tests/{n}": t for n, t in tests.items()}
    assignment, _ = adopted(tmp_path, files, tests="tests" if tests else None)
    wrong = DOCTESTS.replace("* 2", "* 5").replace("* 3", "* 5")
    works = {
        "wrong": wrong,
        "rewrites": wrong.replace(" 6\n", " 15\n").replace(" 9\n", " 15\n"),
    }
    works["no_docstrings"] = DOCTESTS.replace(">>>", "")
    assert scores(marked(assignment, works)) == {
        "wrong": 33.33,
        "rewrites": 33.33,
        "no_docstrings": 100,
    }


PYTEST = """import pytest
from lab import double
from tests.helpers import SIX

def test_mocker(mocker):
    mocker.patch("builtins.input", return_value="3")
    assert double(int(input())) == SIX

@pytest.mark.timeout(300)
def test_slow():
    assert double(77) == 154

@pytest.mark.timeout(0.1)
def test_quick():
    assert double(88) == 176
"""
SECRET = """import pytest
from lab import double

@pytest.mark.parametrize("n, twice", [(774000, 1548000), (4, 8)])
def test_sum(n, twice):
    assert double(n) == twice
"""
SPINS = "    import time\n    end = time.process_time() + 0.7\n    while n == {} and time.process_time() < end: pass\n"


@pytest.mark.exhaustive
def test_a_classroom_repository_with_pytest_and_its_plugins(tmp_path):
    commands = [
        ("pytest -k mocker", 4),
        ("pytest tests/test_a.py::test_slow", 3),
        ("pytest -k quick", 1),
        ("pytest tests/testHidden.py", 2),
    ]
    points = {"tests": [{"name": c, "run": c, "points": p} for c, p in commands]}
    files = {
        "repo/lab.py": DOUBLE,
        "repo/.github/classroom/autograding.json": json.dumps(points),
        "repo/tests/__init__.py": "",
        "repo/tests/helpers.py": "SIX = int('six'.replace('six', '6'))\n",
        "repo/tests/test_a.py": PYTEST,
        "repo/tests/testHidden.py": SECRET,
    }
    assignment, _ = adopted(tmp_path, files, "repo", "repo/tests")
    assert assignment.files == ("lab.py",) and "pytest-mock" in assignment.packages
    works = {
        "slow": DOUBLE.replace("    return", SPINS.format(77) + "    return"),
        "too_slow": DOUBLE.replace("    return", SPINS.format(88) + "    return"),
        "xfail": "import pytest\ndef double(n):\n    pytest.xfail()\n",
        "strays": {"lab.py": DOUBLE}
        | dict.fromkeys(("time.py", "calendar.py", "__init__.py", "__main__.py"), "#"),
    }
    results = marked(assignment, works, limits=HURRIED)
    assert scores(results) == {"slow": 10, "too_slow": 9, "xfail": 0, "strays": 10}
    assert [who for who, result in results.items() if result.review] == ["xfail"]
    assert "774000" not in handed_out(assignment) + repr(
        [o.title + o.check for o in results["slow"].outcomes]
    )


@slow
def test_files_of_any_usual_name_are_adopted_or_hidden(tmp_path):
    public = ("TestMean.py", "CalcTests.py", "testextra.py", "test-more.py")
    hidden = (
        "testHidden.py",
        "HiddenTests/test_b.py",
        "hiddentests/test_c.py",
        "test_hiddencases.py",
    )
    files = {f"tests/{name}": UNIT for name in (*public, *hidden)} | {
        "solution/lab.py": DOUBLE
        + "if __name__ == '__main__':\n    print(double(int(input())))\n",
        "tests/test_bom.py": "\ufeffdef test_bom():\n    assert __import__('lab').double(1) == 2\n",
        "tests/test_both.py": UNIT
        + "class TestX:\n    def test_x(self):\n        assert double(1) == 2\n",
        "tests/B.IN": "1\n",
        "tests/c.in.txt": "2\n",
    }
    assert "Adopted 13 tests (4 hidden)" in adopted(tmp_path, files)[1]


@slow
def test_a_runner_can_hide_every_test(tmp_path):
    script = RUN_TESTS.replace('"visible"', '"after_published"')
    files = {
        "solution/lab.py": DOUBLE,
        "tests/run_tests.py": script,
        "tests/tests/test_a.py": UNIT,
    }
    assignment, said = adopted(tmp_path, files)
    assert "1 test (1 hidden)" in said and "double(3)" not in handed_out(assignment)
    assert_students_can_check(tmp_path)


def assert_students_can_check(root):
    grade("handout", "lab", "--out", root / "out", cwd=root / "course")
    for text, status in ((DOUBLE, 0), ("def double(n)\n", 1)):
        write(root / "out", {"lab.py": text})
        run = python(
            "-m", "pytest", cwd=root / "out", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
        )
        assert run.returncode == status, run.stdout + run.stderr


@slow
def test_the_source_of_the_tests_can_be_kept_from_students(tmp_path):
    files = {"solution/lab.py": DOUBLE, "tests/test_a.py": UNIT}
    assignment, _ = adopted(tmp_path, files, keep_tests=True)
    shown = json.dumps(results_json(marked(assignment, {"ann": WRONG}, False)["ann"]))
    assert "assertEqual" not in handed_out(assignment) + shown
    assert "Three" in shown and "6" in shown and "hidden check" not in shown
    assert_students_can_check(tmp_path)


@slow
def test_a_kept_doctest_shows_its_values_and_not_its_example(tmp_path):
    files = {"solution/lab.py": DOUBLE, "tests/more.txt": TEXT.format("double", 6)}
    assignment, _ = adopted(tmp_path, files, keep_tests=True)
    shown = json.dumps(results_json(marked(assignment, {"ann": WRONG}, False)["ann"]))
    shown = shown.replace("\\n", " ")
    assert "gave 5, and should give 6" in shown and "double(3)" not in shown


@slow
def test_a_test_that_needs_the_solution_shows_only_its_result(tmp_path):
    tests = UNIT.replace("6)", "__import__('model').double(3))")
    solution = DOUBLE.replace("return n * 2", "return sum([n, n])")
    files = {
        "solution/lab.py": solution,
        "tests/test_a.py": tests,
        "tests/model.py": solution,
    }
    assignment, said = adopted(tmp_path, files)
    assert "since it needs model.py" in said and "sum([" not in handed_out(assignment)
    assert scores(marked(assignment, {"ann": WRONG, "bo": DOUBLE})) == {
        "ann": 0,
        "bo": 100,
    }


@slow
def test_a_public_test_that_a_hidden_one_sways_needs_review(tmp_path):
    files = {
        "solution/lab.py": BAG,
        "tests/test_a_hidden.py": HEAD
        + "    def test_add(self):\n        assert Bag().add(1)\n",
        "tests/test_b.py": HEAD
        + "    def test_empty(self):\n        assert not Bag().items\n",
    }
    result = marked(adopted(tmp_path, files)[0], {"ann": WORKS["shares"]})["ann"]
    assert "when the hidden tests run too" in result.review[0]


SAVES = (
    "def save():\n    with open('report.txt', 'w') as file:\n        file.write('6')\n"
)
FILING = HEAD.replace("unittest\n", "sqlite3, unittest\n") + """\
    def test_saves(self):
        save()
        with open('report.txt') as file:
            self.assertIn('6', file.read())
"""
QUERY = HEAD.replace("unittest\n", "sqlite3, unittest\n") + """\
    def test_table(self):
        sqlite3.connect('keys' + '.db').execute('select * from answers')
"""


@pytest.mark.parametrize("mode", ["w", pytest.param("a", marks=slow)])
def test_old_output_earns_no_marks_and_a_database_stays_with_its_test(tmp_path, mode):
    saves = SAVES.replace("'w'", repr(mode))
    (tmp_path / "repo").mkdir()
    with closing(sqlite3.connect(tmp_path / "repo/keys.db")) as database:
        database.execute("create table answers (value)")
    files = {"lab.py": saves, "report.txt": "6", "test_lab.py": FILING}
    files = {f"repo/{n}": t for n, t in (files | {"test_hidden.py": QUERY}).items()}
    assignment, report = adopted(tmp_path, files, "repo", None)
    assert "report.txt not used" in report and "keys.db staff only" in report
    works = {"right": saves, "idle": "def save():\n    return 1\n"}
    assert scores(marked(assignment, works)) == {"right": 100, "idle": 50}


@slow
def test_a_file_that_a_hidden_test_writes_stays_if_a_public_one_reads_it(tmp_path):
    writes = "def test_writes():\n    open('three.txt', 'w').write('3')\n"
    reads = PLAIN.replace("(3)", "(int(open('three.txt').read()))")
    files = {"lab.py": DOUBLE, "three.txt": "3"}
    files |= {"test_a_hidden.py": writes, "test_b.py": reads}
    _, report = adopted(tmp_path, {f"repo/{n}": files[n] for n in files}, "repo", None)
    assert "2 tests (1 hidden)" in report and "three.txt given to students" in report


SUBPROCESS = HEAD.replace("from lab import *", "import subprocess, sys") + """\
    def test_run(self):
        done = subprocess.run([sys.executable, "lab.py"], input="3", text=True, capture_output=True)
        self.assertEqual((done.stdout, done.returncode), ("6\\n", 0))

    def test_popen(self):
        lab = subprocess.Popen("python -u lab.py", shell=True, stdin=-1, stdout=-1)
        lab.stdin.write(b"2\\n")
        lab.stdin.close()
        self.assertEqual(lab.stdout.read().strip(), b"4")
"""


def test_a_test_can_run_the_script_with_subprocess(tmp_path):
    script = "print(int(input()) * 2)\n"
    files = {"solution/lab.py": script, "tests/test_a.py": SUBPROCESS}
    works = {
        "adds": script.replace("*", "+"),
        "fails": script + "exit(3)",
        "starts": "import subprocess\nsubprocess.run(['python', 'lab.py'])",
    }
    results = marked(adopted(tmp_path, files)[0], works)
    assert scores(results) == {"adds": 50, "fails": 50, "starts": 0}
    assert "another process" in results["starts"].review[0]


@slow
def test_two_thousand_tests_and_a_large_hidden_file(tmp_path):
    tests = "".join(
        f"    def test_{n}(self):\n        self.assertEqual(double({n}), {2 * n})\n"
        for n in range(1999)
    )
    files = {
        "solution/lab.py": DOUBLE,
        "tests/test_a.py": "import unittest, timeout_decorator\n" + HEAD + tests,
        "tests/test_hidden.py": HEAD
        + "    def test_rows(self):\n        assert len(open('rows.csv').read()) == double(5 * 10**6)\n",
        "tests/rows.csv": "1,2,3,4,5;" * 10**6,
    }
    assignment, _ = adopted(tmp_path, files)
    wrong = DOUBLE.replace("n * 2", "0 if 0 < n <= 20 else n * 2")
    assert scores(marked(assignment, {"ann": DOUBLE, "bo": wrong})) == {
        "ann": 100,
        "bo": 99,
    }


@slow
def test_tests_that_cannot_fail_get_a_warning(tmp_path):
    tests = (
        HEAD
        + "    def test_a(self):\n        if double(3) != 6:\n            print('FAILURE')\n"
    )
    said = adopted(tmp_path, {"solution/lab.py": DOUBLE, "tests/test_a.py": tests})[1]
    assert (
        "no fault fails these tests" in said
        and "lab.py, line 2: return n * 2 ->" in said
    )


@pytest.mark.parametrize(
    "files, words",
    [
        ({"solution/lab.py": "def double(n)\n"}, r"lab\.py, line 1: expected ':'"),
        (
            {
                "solution/lab.py": WRONG,
                "tests/__init__.py": "",
                "tests/six.py": "",
                "tests/test_a.py": "import tests.six\n" + UNIT,
            },
            r"fails tests.test_a.T.test_three.*5 != 6 \(tests.test_a\.py, line 7\)",
        ),
        pytest.param(
            {"tests/test_a.py": "import unheard_of\n" + UNIT},
            "If unheard_of is a package, install it",
            marks=slow,
        ),
        pytest.param(
            {
                "tests/test_a.py": UNIT
                + "        __import__('subprocess').run(['git', '--version'])\n"
            },
            "(?s)test_a.py::T::test_three fails here, but passes under unittest.*CASE.in",
            marks=slow,
        ),
        pytest.param(  # It passes anything, but only in the sandbox.
            {
                "tests/test_a.py": UNIT.replace(
                    "self.assertEqual",
                    "'cardlab-' in __import__('os').environ.get('HOME', '') or self.assertEqual",
                )
            },
            "test_three passes here, but does not under unittest, on the starter",
            marks=slow,
        ),
    ],
)
def test_a_refusal_gives_the_true_reason_and_writes_nothing(tmp_path, files, words):
    with pytest.raises(UserError, match=words):
        adopted(tmp_path, {"solution/lab.py": DOUBLE, "tests/test_a.py": UNIT} | files)
    assert list((tmp_path / "course").iterdir()) == []


@slow
@pytest.mark.parametrize("method", ["write_bytes", "rename"])
def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch, method):
    real = getattr(Path, method)

    def fail(path, argument):
        if "starter" in path.parts and "course" in path.parts:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, argument)

    monkeypatch.setattr(Path, method, fail)
    with pytest.raises(UserError, match="No space"):
        adopted(tmp_path, {"solution/lab.py": DOUBLE, "tests/test_a.py": UNIT})
    assert list((tmp_path / "course").iterdir()) == []


@slow
def test_a_repository_with_folders_and_names_of_its_own_is_graded(tmp_path):
    points = {"tests": [{"name": "all", "run": "pytest tests/odd_lab.py", "points": 7}]}
    files = {
        "repo/src/lab.py": DOUBLE,
        "repo/pytest.ini": "[pytest]\npythonpath = src\npython_files = odd_*.py\n",
        "repo/tests/odd_lab.py": PLAIN,
        "repo/.github/classroom/autograding.json": json.dumps(points),
        "class/ann/src/lab.py": "from two import TWO\n" + DOUBLE.replace("2", "TWO"),
        "class/ann/src/two.py": "TWO = 2\n",
        "class/bo/lab.py": WRONG,
    }
    adopted(tmp_path, files, "repo", None)
    grade("../class", "--jobs", "1", cwd=tmp_path / "course")
    table = rows(tmp_path / "course/results").values()
    assert [(r["score"], r["status"]) for r in table] == [
        ("7", "graded"),
        ("0", "graded"),
    ]
