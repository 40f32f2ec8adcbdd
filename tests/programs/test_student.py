"""A student's day: the hand-out, `pytest`, and packing the work."""

import re
import shutil
import zipfile

import pytest
from kit import ASSIGNMENTS, ROOT, grade, python, reference, rows, write

from autograder._course.starters import regions
from autograder._export.handout import handout_files
from autograder._files import write_new_folder

ACE_AS_1 = ("twenty_one.py", "return 11", "return 1")


@pytest.fixture
def handout(tmp_path):
    def make(name, files=None):
        write_new_folder(tmp_path / "my wörk", handout_files(ASSIGNMENTS[name]))
        return write(tmp_path / "my wörk", files or {})

    return make


def run_pytest(folder, *arguments):
    return python(
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        *arguments,
        cwd=folder,
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        BROWSER="echo",
    )


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_handout_holds_no_secret(name):
    files = handout_files(ASSIGNMENTS[name])
    everything = "".join(
        t if isinstance(t, str) else t.decode() for t in files.values()
    )
    assert not [path for path in files if re.search("hidden|mistakes|solution", path)]
    assert "def test_unseen" not in everything
    for file, source in reference(name).items():
        lines = source.split("\n")
        for begin, end in regions(source, file):
            body = [line.strip() for line in lines[begin : end - 1]]
            code = [line for line in body if len(line) > 45 and line[0] not in '"#']
            assert not [
                line for line in code if line in everything and "raise" not in line
            ]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_an_untouched_starter_says_where_to_begin(name, handout):
    for folder in (handout(name), ASSIGNMENTS[name].starter):
        run = run_pytest(folder)
        assert run.returncode == 1
        assert len(run.stdout.splitlines()) <= 40
        assert "Traceback" not in run.stdout + run.stderr
        assert re.search(r": 0 of \d+ so far", run.stdout)
        assert re.search(r"Look at card\.py, line \d+, in __init__", run.stdout)
        assert "waits for Card" in run.stdout


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_finished_work_passes_and_hears_of_more_checks(name, handout):
    run = run_pytest(handout(name, reference(name)))
    assert run.returncode == 0, run.stdout
    assert "Grading runs more checks" in run.stdout


def test_the_handout_needs_only_its_own_requirements(handout):
    folder = handout("twenty_one", reference("twenty_one"))
    # Not click, which black itself imports.
    absent = ["charset_normalizer", "msgspec", "dateutil", "rich", "jinja2", "filelock"]
    start = f"import sys; sys.modules.update(dict.fromkeys({absent})); import runpy; "
    for code in (
        "runpy.run_module('pytest', run_name='__main__')",
        "runpy.run_path('pack.py', run_name='__main__')",
    ):
        run = python("-c", start + code, cwd=folder, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        assert run.returncode == 0, run.stdout + run.stderr
    imports = rf"(?m)^\s*(import|from) ({'|'.join([*absent, 'click'])})\b"
    for file in (folder / "_engine").rglob("*.py"):
        assert not re.search(imports, file.read_text("utf-8")), file


def test_pytest_in_the_folder_above_says_where_to_go(handout):
    run = run_pytest(handout("twenty_one").parent)
    assert run.returncode != 0
    assert "my wörk, and run pytest there" in run.stderr
    assert "Error" not in run.stdout + run.stderr


def test_one_wrong_rule_is_one_cause_with_a_replay(handout):
    folder = handout("twenty_one", reference("twenty_one", *ACE_AS_1))
    printed = run_pytest(folder, "-x", "--replay", "--step").stdout
    assert "An Ace counts 11" in printed and "rose by 1" in printed
    assert re.search(r"in face_value:\n +\d+ \|         return 1\nA small", printed)
    assert "return 11" not in printed
    assert re.search(r"face_value +<-- look here\n.*return 1\n +face = 1", printed)
    assert "Step through it" in (folder / "cardlab_replay.html").read_text("utf-8")
    assert "cardlab_replay" not in python("pack.py", cwd=folder).stdout
    assert "After that" not in printed
    yours = re.search(r"    yours     (.*)", printed)[1]
    assert (
        yours
        in python("-c", re.search(r'python -c "(.*)"', printed)[1], cwd=folder).stdout
    )


@pytest.mark.parametrize(
    "arguments, status, count",
    [
        (["-x"], 1, "1 failed"),
        (["-k", "set_card or good_faces"], 0, "1 passed"),
        (["checks/test_card.py"], 0, "passed"),
        (["checks/test_game.py::test_ace"], 1, "1 failed"),
        (["card.py"], 0, "passed"),
        (["."], 1, "failed"),
        (["--collect-only"], 0, "tests collected"),
        (["no_such_file.py"], 4, ""),
    ],
)
def test_plain_pytest_habits_work(handout, arguments, status, count):
    run = run_pytest(
        handout("twenty_one", reference("twenty_one", *ACE_AS_1)), *arguments
    )
    assert run.returncode == status, run.stdout + run.stderr
    assert count in run.stdout


def test_an_editor_gets_each_failure_in_full(handout):
    folder = handout("twenty_one", reference("twenty_one", *ACE_AS_1))
    run_pytest(folder, "-k", "test_ace", "--junitxml=out.xml")
    assert "An Ace counts 11" in (folder / "out.xml").read_text("utf-8")


def test_students_can_run_tests_of_their_own(handout):
    mine = "from card import Card\ndef test_mine():\n    assert Card().get_face()\n"
    folder = handout("twenty_one", reference("twenty_one") | {"test_mine.py": mine})
    assert "1 passed" in run_pytest(folder, "test_mine.py").stdout


def test_an_edited_provided_file_is_not_used(handout):
    folder = handout("twenty_one", reference("twenty_one") | {"crand.py": "oops"})
    run = run_pytest(folder)
    assert run.returncode == 0
    assert "crand.py has been changed" in run.stdout


def test_packed_work_with_helper_files_gets_full_marks(handout, tmp_path):
    folder = handout("twenty_one", {"scratch.py": "not python"})
    work = ROOT / "tests/correct/twenty_one/helper_files"
    shutil.copytree(work, folder, dirs_exist_ok=True)
    assert "Hand in twenty_one.zip" in python("pack.py", cwd=folder).stdout
    with zipfile.ZipFile(folder / "twenty_one.zip") as packed:
        assert sorted(packed.namelist()) == sorted(
            ["scratch.py", *(p.name for p in work.glob("*.py"))]
        )
    grade(folder / "twenty_one.zip", "--out", tmp_path / "results")
    assert [row["score"] for row in rows(tmp_path / "results").values()] == ["100"]
