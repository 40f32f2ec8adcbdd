"""`grade adopt`, on a solution and tests that were written for somewhere else."""

import json
import shutil
from zipfile import ZipFile

import pytest
from containment_course import write
from kit import grade, python, rows

from autograder._files import read_folder

SOLUTION = """from units import CENTS

def _rounded(amount):
    return round(amount, CENTS)

def tip(amount, rate=0.1):
    if amount < 0:
        raise ValueError("negative")
    return _rounded(amount * rate)

def main():
    print("Tip:", tip(float(input("Amount? "))))

if __name__ == "__main__":
    main()
"""
UNITTEST = '''import io, unittest
from unittest.mock import patch
from gradescope_utils.autograder_utils.decorators import visibility, weight
from examples import PAIRS
import tips

class Tips(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.pairs = PAIRS

    @weight(4)
    def test_pairs(self):
        """Each amount gets its tip."""
        for amount, wanted in self.pairs:
            with self.subTest(amount=amount):
                self.assertEqual(tips.tip(amount), wanted)

    @weight(2)
    def test_main(self):
        with patch("builtins.input", return_value="5"), patch("sys.stdout", io.StringIO()) as out:
            tips.main()
        self.assertIn("0.5", out.getvalue())

    @weight(3)
    @visibility("after_published")
    def test_swordfish(self):
        self.assertEqual(tips.tip(7770), 777)

    @unittest.skip("later")
    def test_later(self):
        self.fail()
'''
PYTEST = """import pytest
from tips import main, tip

@pytest.mark.parametrize("rate", [0.5, 1])
def test_rate(hundred, rate):
    assert tip(hundred, rate) == pytest.approx(100 * rate)

def test_negative():
    with pytest.raises(ValueError):
        tip(-1)

def test_main(monkeypatch, capsys, tmp_path):
    (tmp_path / "amount").write_text("5")
    monkeypatch.setattr("builtins.input", lambda _: (tmp_path / "amount").read_text())
    main()
    assert "0.5" in capsys.readouterr().out
"""
FILES = {
    "solved/tips.py": SOLUTION,
    "solved/tips.py~": SOLUTION,
    "solved/last_year.txt": SOLUTION,
    "solved/units.py": "CENTS = 2\n",
    "begun/units.py": "CENTS = 2\n",
    "unit/test_tips.py": UNITTEST,
    "unit/examples.py": "PAIRS = [(10, 1), (20, 2)]\n",
    "unit/first.in": "30\n",
    "unit/first.out": "Amount? Tip: 3.0\n",
    "py/test_tips.py": PYTEST,
    "py/conftest.py": "import pytest\n@pytest.fixture\ndef hundred():\n    return 100\n",
}
RETURN = "    return _rounded("
SPY = "    assert not any('sword' 'fish' in open(f).read() for f in ['test_tips.py']) or amount > 99\n"
CLASS = {
    "right": SOLUTION,
    "one_subtest": SOLUTION.replace(
        RETURN, "    return 0 if amount == 20 else _rounded("
    ),
    "hangs": SOLUTION.replace(RETURN, f"    while amount == 5: pass\n{RETURN}"),
    "exits": SOLUTION.replace(
        RETURN, f"    if amount == 5: __import__('os')._exit(0)\n{RETURN}"
    ),
    "skips": SOLUTION.replace(
        RETURN, f"    if amount == 5: raise __import__('unittest').SkipTest\n{RETURN}"
    ),
    "own_prompt": SOLUTION.replace("Amount? ", "How much? "),
    "spy": SOLUTION.replace(RETURN, SPY + RETURN),
}


def adopt(folder, tests, name="tips"):
    options = (
        "--solution",
        "../solved",
        "--starter",
        "../begun",
        "--tests",
        f"../{tests}",
    )
    return grade("adopt", name, *options, cwd=folder)


def adopted(root, tests):
    write(root, FILES)
    (course := root / "course").mkdir()
    run = adopt(course, tests)
    assert run.returncode == 0, run.stderr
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
        **{"own_prompt": 9.8, "spy": 10, "untouched": 0},
    }
    assert "test_later" in said and said.count("easier to forge") == 2


def test_pytest_files_run_with_their_fixtures_and_equal_shares(tmp_path):
    _, _, scores = adopted(tmp_path, "py")
    assert [scores[who] for who in ("right", "hangs", "exits", "untouched")] == [
        100,
        75,
        75,
        0,
    ]


def test_feedback_quotes_the_test(unit):
    text = (unit[0] / "results/feedback/tips/one_subtest.txt").read_text("utf-8")
    assert "amount=20" in text and "self.assertEqual(tips.tip(amount), wanted)" in text


def test_the_handout_works_and_holds_no_hidden_test_or_solution(unit, tmp_path):
    assert (
        grade("handout", "tips", "--out", tmp_path / "out", cwd=unit[0]).returncode == 0
    )
    everything = b"".join(read_folder(tmp_path / "out").values())
    assert not [w for w in (b"swordfish", b"7770", b"_rounded") if w in everything]
    for status in (1, 0):
        run = python(
            "-m", "pytest", cwd=tmp_path / "out", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
        )
        assert run.returncode == status, run.stdout + run.stderr
        write(tmp_path / "out", {"tips.py": SOLUTION})


def test_one_table_changes_the_points_and_every_command_works(unit, tmp_path):
    course = shutil.copytree(unit[0], tmp_path / "course")
    settings = course / "assignments/tips/assignment.toml"
    settings.write_text(
        settings.read_text().replace("test_pairs = 4", "test_pairs = 14")
    )
    grade("class/one_subtest", "--out", "again", cwd=course)
    assert [row["score"] for row in rows(course / "again").values()] == ["3"]
    for words in (
        "build --check",
        "verify --no-mutants --jobs 1",
        "gradescope tips",
        "nbgrader nb",
    ):
        run = grade(*words.split(), cwd=course)
        assert run.returncode == 0, run.stdout + run.stderr
    with ZipFile(course / "tips-gradescope.zip") as bundle:
        assert (
            "assignments/tips/checks/hidden/adopted/test_tips.py" in bundle.namelist()
        )
    run = python("-m", "nbgrader", "generate_assignment", "tips", cwd=course / "nb")
    assert run.returncode == 0, run.stderr
    released = json.dumps(
        json.loads((course / "nb/release/tips/tips.ipynb").read_bytes())
    )
    assert "NotImplementedError" in released and "_rounded" not in released


@pytest.mark.parametrize(
    "tests, name, words",
    [
        ({"notes.txt": ""}, "other", "has no tests"),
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
        ({"a.in": "30\n", "oracle.py": SOLUTION}, "other", "holds the solution"),
        ({"a.in": "30\n"}, "tips", "exists already"),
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
