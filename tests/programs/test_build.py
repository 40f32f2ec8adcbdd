"""One source: starters, shared files and goldens follow from the reference."""

import shutil

import black
import pytest
from kit import ASSIGNMENTS, ROOT, grade, python

from autograder._course.starters import cut
from autograder._errors import UserError

pytestmark = pytest.mark.exhaustive

MARKED = "def f():\n    {}\n    return 42\n    {}\n"
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


def test_a_solution_becomes_a_stub():
    assert (
        cut(MARKED.format(BEGIN, END), "f.py")
        == "def f():\n    raise NotImplementedError\n"
    )


@pytest.mark.parametrize(
    "begin, end",
    [
        ("### begin solution", "### end solution"),
        ("# BEGIN SOLUTION", "# END SOLUTION"),
        ("###BEGIN SOLUTION", "###END SOLUTION"),
        ("### BEGIN SOLUTOIN", "### END SOLUTOIN"),
        ("### BEGIN_SOLUTION", "### END_SOLUTION"),
        ("### BEGN SOLUTION", "### ED SOLUTION"),
        ("x = 1  " + BEGIN, END),
        (BEGIN, ""),
        ("", END),
        (BEGIN, BEGIN),
    ],
)
def test_a_malformed_marker_is_an_error(begin, end):
    source = MARKED.format(BEGIN, END) + MARKED.format(begin, end)
    with pytest.raises(UserError, match=r"f\.py, line [68]"):
        cut(source, "f.py")


def test_a_file_with_no_markers_is_an_error():
    with pytest.raises(UserError, match="all of it would be handed out"):
        cut("x = 42\n", "f.py")


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_starters_import_and_are_black_clean(name):
    files = sorted(ASSIGNMENTS[name].starter.glob("*.py"))
    imports = "import " + ", ".join(file.stem for file in files)
    run = python("-S", "-c", imports, cwd=ASSIGNMENTS[name].starter)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    for file in files:
        source = file.read_text("utf-8")
        assert black.format_str(source, mode=black.Mode()) == source


def test_drift_is_found_and_mended(tmp_path):
    for folder in ("assignments", "solutions", "starter"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    drifted = [
        "solutions/twenty_one/crand.py",
        "starter/twenty_one/card.py",
        "assignments/twenty_one/checks/goldens/unused.txt",
        "assignments/twenty_one/checks/goldens/seed_0-mac.txt",
    ]
    for name in drifted:
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write("# drift\n")
    (tmp_path / "starter/twenty_one/notes.txt").touch()
    checked = grade("build", "twenty_one", "--check", cwd=tmp_path)
    assert checked.returncode == 1
    assert all(name in checked.stdout.replace("\\", "/") for name in drifted)
    assert grade("build", "twenty_one", cwd=tmp_path).returncode == 0
    assert grade("build", "twenty_one", "--check", cwd=tmp_path).returncode == 0
    assert not (tmp_path / drifted[2]).exists()
    assert (tmp_path / "starter/twenty_one/notes.txt").exists()
