"""A generated course, taken through nbgrader's own commands."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import black
import pytest
from adopted_course import CLASS, adopted_course
from click.testing import CliRunner

from autograder._cli import commands
from autograder._course.discovery import bundled_course, load_assignments
from autograder._course.starters import starter_files
from autograder._errors import UserError

api = pytest.importorskip("nbgrader.api")
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")

ASSIGNMENTS = {each.name: each for each in load_assignments(bundled_course())}
SECRET = "purple aardvark"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
# Each command in a process of its own would spend most of its time on imports.
NBGRADER = """
import sys
from nbgrader.apps import NbGraderApp
for line in sys.argv[1:]:
    app = NbGraderApp()
    app.initialize(line.split())
    app.subapp.start()
    type(app.subapp).clear_instance()
"""


def python(folder, *arguments, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=ENVIRONMENT | variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def succeed(folder, *arguments):
    run = python(folder, *arguments)
    assert run.returncode == 0, run.stdout + run.stderr[-3000:]
    return run.stdout


def grade(*arguments):
    words = [str(argument) for argument in arguments]
    return CliRunner().invoke(commands, words, catch_exceptions=False).output


def read(path):
    return path.read_text(encoding="utf-8")


def scores(table, student="student"):
    return {
        (row[student], row["assignment"]): float(row["score"])
        for row in csv.DictReader(read(table).splitlines())
        if row["score"]
    }


def reference(name):
    files = ASSIGNMENTS[name].read_solution(ASSIGNMENTS[name].files)
    return {
        file: black.format_str(re.sub(r" *### .*\n", "", text), mode=black.Mode())
        for file, text in files.items()
    }


def faulty():
    """A fault that the game meets too, a black slip, and noise that nbgrader minds."""
    files = reference("twenty_one")
    card = files["card.py"].replace("<= 13", "<= 12").replace(" % 4", "%4")
    noise = "\n\nif __name__ == '__main__':\n    raise SystemExit(False)\n"
    return files | {"card.py": card + noise}


WORK = {
    ("ref", "twenty_one"): reference("twenty_one"),
    ("ref", "blackjack"): reference("blackjack"),
    ("blank", "twenty_one"): starter_files(ASSIGNMENTS["twenty_one"]),
    ("faulty", "twenty_one"): faulty(),
    ("doubtful", "twenty_one"): {
        file: "import not_installed_anywhere\n" + text
        for file, text in starter_files(ASSIGNMENTS["twenty_one"]).items()
    },
}


def submit(course, student, name, files):
    folder = course / "submitted" / student / name
    shutil.copytree(course / "release" / name, folder)
    notebook = json.loads(read(folder / f"{name}.ipynb"))
    cells = {c["metadata"]["nbgrader"]["grade_id"]: c for c in notebook["cells"]}
    for file, text in files.items():  # an editor leaves no newline at the end
        cells[file[:-3]]["source"] = f"%%writefile {file}\n{text.rstrip()}"
    if student == "faulty":  # none of this may change the mark
        cells["cardlab-card"]["source"] = "35"
        cells["cardlab-game"]["metadata"] = {}
        notebook["cells"].remove(cells["cardlab-style"])
        run_me = cells["set-up"] | {"metadata": {}, "source": "open('ran', 'w')"}
        notebook["cells"].append(run_me)
    (folder / f"{name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("nbgrader")
    course = root / "course"
    (root / "grading.toml").write_text(f'secret = "{SECRET}"')
    grade("nbgrader", course, "--settings", root / "grading.toml")
    succeed(course, "-c", NBGRADER, "generate_assignment *")
    for (student, name), files in WORK.items():
        submit(course, student, name, files)
    shutil.copy(course / "gradebook.db", root / "ungraded.db")
    steps = ["autograde *", "generate_feedback twenty_one --student faulty", "export"]
    succeed(course, "-c", NBGRADER, *steps)
    return course


@pytest.fixture(scope="module")
def results(course):
    """`grade` on the notebooks, and on the same code in files."""
    everyone = course.parent / "submitted"
    shutil.copytree(course / "submitted", everyone)
    for (student, name), files in WORK.items():
        (everyone / f"{student}_files" / name).mkdir(parents=True)
        for file, text in files.items():
            (everyone / f"{student}_files" / name / file).write_bytes(text.encode())
    run = ["-X", "importtime", "-m", "autograder", "submitted", "--jobs", "1"]
    (course.parent / "imports.txt").write_text(python(course.parent, *run).stderr)
    return course.parent / "results"


@pytest.fixture
def ungraded(course, tmp_path):
    """A copy of the course from before nbgrader graded anything."""
    shutil.copy(course.parent / "ungraded.db", tmp_path / "gradebook.db")
    for student, _ in WORK:
        (tmp_path / "submitted" / student).mkdir(parents=True, exist_ok=True)
    return tmp_path


def gradebook(course):
    return api.Gradebook(f"sqlite:///{course / 'gradebook.db'}")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_release_has_the_starters_and_nothing_secret(course, name):
    assignment, release = ASSIGNMENTS[name], course / "release" / name
    cells = json.loads(read(release / f"{name}.ipynb"))["cells"]
    answers = [
        "".join(c["source"]) for c in cells if c["metadata"]["nbgrader"]["solution"]
    ]
    starters = starter_files(assignment)
    assert answers == [f"%%writefile {f}\n{text}" for f, text in starters.items()]
    assert not any((release / file).exists() for file in assignment.files)

    solution = "".join(assignment.read_solution(assignment.files).values())
    given = "".join(assignment.read_solution(assignment.provided).values())
    given += "".join(starters.values())
    lines = [line for line in re.findall(r"\S.{40,}", solution) if line not in given]
    hidden = "".join(map(read, assignment.checks.glob("hidden/*.py")))
    hidden_checks = re.findall(r"def test_\w+\(", hidden)
    assert len(lines) > 5 and hidden_checks
    everything = "".join(read(p) for p in release.rglob("*") if p.is_file())
    for private in (*lines, *hidden_checks, SECRET, str(bundled_course())):
        assert private not in everything


@pytest.mark.exhaustive
def test_nbgrader_exports_the_marks_that_grade_gives(course, results):
    exported = scores(course / "grades.csv", "student_id")
    ours = scores(results / "grades.csv")
    assert exported["ref", "twenty_one"] == exported["ref", "blackjack"] == 100
    assert exported["blank", "twenty_one"] == 0
    assert 70 < exported["faulty", "twenty_one"] < 95
    for student, name in WORK:
        assert exported[student, name] == ours[student, name]
        assert ours[student, name] == ours[f"{student}_files", name]


@pytest.mark.exhaustive
def test_autograde_runs_no_cell(course):
    assert (course / "autograded/faulty/twenty_one/twenty_one.ipynb").exists()
    assert not list(course.rglob("ran"))


@pytest.mark.exhaustive
def test_autograde_flags_doubtful_work_and_gives_it_no_zero(course):
    with gradebook(course) as book:
        work = book.find_submission_notebook("twenty_one", "twenty_one", "doubtful")
        assert {(g.auto_score, g.needs_manual_grade) for g in work.grades} == {
            (None, True)
        }
        assert not book.find_submission("twenty_one", "blank").needs_manual_grade


@pytest.mark.exhaustive
def test_the_feedback_page_explains_without_leaking(course):
    page = read(course / "feedback/faulty/twenty_one/twenty_one.html")
    assert "set_card keeps any face from 1 to 13" in page
    assert "Marked beside a working Card" in page
    assert "black would change" in page
    assert SECRET not in page and "BEGIN SOLUTION" not in page


@pytest.mark.exhaustive
def test_a_course_of_ones_own_with_a_second_notebook(tmp_path, monkeypatch):
    from nbgrader.apps import NbGraderAPI
    from traitlets.config import PyFileConfigLoader

    monkeypatch.chdir(tmp_path)
    grade("new", "greet")
    grade("nbgrader", "course")
    monkeypatch.chdir("course")
    config = PyFileConfigLoader("nbgrader_config.py").load_config()
    nbgrader = NbGraderAPI(config=config)
    assert nbgrader.generate_assignment("greet")["success"]
    work = Path(shutil.copytree("source/greet", "submitted/ann/greet"))
    notebook = json.loads(read(work / "greet.ipynb"))
    (work / "extra.ipynb").write_text(json.dumps(notebook | {"cells": []}))
    assert nbgrader.autograde("greet", "ann")["success"]
    with gradebook(Path.cwd()) as book:
        assert book.find_submission("greet", "ann").score == 100


@pytest.mark.exhaustive
def test_validate_shows_the_feedback_of_the_failing_parts(course, tmp_path):
    from nbgrader.validator import Validator

    shutil.copytree(course / "release", tmp_path / "release")
    files = reference("twenty_one")
    files["twenty_one.py"] = files["twenty_one.py"].replace("15 if", "14 if")
    submit(tmp_path, "ann", "twenty_one", files)
    notebook = tmp_path / "submitted/ann/twenty_one/twenty_one.ipynb"
    failed = Validator().validate(str(notebook))["failed"]
    parts = [re.findall(r'check\("(\w+)"\)', cell["source"])[0] for cell in failed]
    assert parts == ["game", "together"]
    assert "Fix this first" in failed[0]["raw_error"]


@pytest.mark.exhaustive
def test_cells_use_the_released_engine(course, tmp_path):
    shutil.copytree(course / "release/twenty_one", tmp_path, dirs_exist_ok=True)
    for file, text in faulty().items():
        (tmp_path / file).write_bytes(text.encode())
    cell = "import cardlab_cells as c; print(c.notebook.__file__); c.tidy()"
    shown = succeed(tmp_path, "-c", cell + "; c.check('card')")
    assert shown.startswith(str(tmp_path.resolve() / "_engine"))
    assert "%%writefile card.py\n" in shown and "rand() % 4" in shown
    assert "twenty_one.py is tidy." in shown
    assert "set_card keeps any face" in shown and "The game" not in shown


@pytest.mark.exhaustive
def test_a_kernel_gives_no_mark_when_the_config_is_missing(course, tmp_path):
    shutil.copytree(course / "release/twenty_one", tmp_path, dirs_exist_ok=True)
    cell = "from cardlab_cells import check; check('card')"
    run = python(tmp_path, "-c", cell, NBGRADER_EXECUTION="autograde")
    assert run.returncode and "nbgrader_config.py was not loaded" in run.stderr


@pytest.mark.exhaustive
def test_marks_go_into_the_gradebook_and_keep_manual_grades(results, ungraded):
    ours = scores(results / "grades.csv")
    said = grade("nbgrader", ungraded, "--marks", results)
    assert "doubtful, twenty_one: needs review" in said
    assert "nbgrader has no student ref_files" in said
    assert "Wrote 4 final marks" in said
    with gradebook(ungraded) as book:
        for student, name in WORK:
            assert book.find_submission(name, student).score == ours[student, name]
        doubt = book.find_grade("cardlab-card", "twenty_one", "twenty_one", "doubtful")
        assert (doubt.auto_score, doubt.needs_manual_grade) == (None, True)
        doubt.manual_score = 12
        book.db.commit()
    grade("nbgrader", ungraded, "--marks", results)
    with gradebook(ungraded) as book:
        assert book.find_submission("twenty_one", "doubtful").score == 12


@pytest.mark.exhaustive
@pytest.mark.parametrize("adjustment, penalty", [(0, 10), (60, 0), (-50, 5)])
def test_penalties_and_adjustments_reach_the_export(
    results, ungraded, adjustment, penalty
):
    student, raw = ("blank", 0) if adjustment > 0 else ("ref", 100)
    final = raw + adjustment - penalty
    shutil.copytree(results / "data", ungraded / "results/data")
    (ungraded / "results/grades.csv").write_text(
        "student,assignment,status,score,adjustment\n"
        f"{student},twenty_one,graded,{final},{adjustment}\n"
    )
    grade("nbgrader", ungraded, "--marks", ungraded / "results")
    with gradebook(ungraded) as book:
        work = book.find_submission("twenty_one", student)
        assert (work.score, work.late_submission_penalty) == (final + penalty, penalty)


@pytest.mark.exhaustive
def test_marks_for_other_parts_are_not_written(results, ungraded):
    with gradebook(ungraded) as book:
        book.find_grade_cell("cardlab-card", "twenty_one", "twenty_one").max_score = 5
        book.db.commit()
    said = grade("nbgrader", ungraded, "--marks", results)
    assert "ref, twenty_one: not written, since its parts" in said


@pytest.mark.exhaustive
def test_mistakes_name_their_fix(course, results, tmp_path):
    with pytest.raises(UserError, match="already in use"):
        grade("nbgrader", course)
    with pytest.raises(UserError, match="nbgrader generate_assignment"):
        grade("nbgrader", tmp_path, "--marks", results)
    with pytest.raises(UserError, match="Run: grade"):
        grade("nbgrader", course, "--marks", tmp_path)
    (tmp_path / "gradebook.db").write_text("not a database " * 100)
    with pytest.raises(UserError, match="Cannot update"):
        grade("nbgrader", tmp_path, "--marks", results)


def test_a_missing_extra_names_the_pip_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    with pytest.raises(UserError, match='pip install "nbgrader'):
        grade("nbgrader", tmp_path)


@pytest.mark.exhaustive
def test_grade_imports_nothing_of_jupyter(results):
    imported = set(re.findall(r"\| +(\w+)", read(results.parent / "imports.txt")))
    assert {"autograder", "pytest"} <= imported  # so the workers' imports are there
    heavy = re.compile("nb|jupyter|ipy|traitlets|sqlalchemy", re.IGNORECASE)
    assert not list(filter(heavy.match, imported))


@pytest.mark.exhaustive
def test_adopted_tests_and_cases_give_the_marks(tmp_path):
    course = tmp_path / "nb"
    succeed(adopted_course(tmp_path, "unit")[0], "-m", "autograder", "nbgrader", course)
    succeed(course, "-c", NBGRADER, "generate_assignment tips")
    released = read(course / "release/tips/tips.ipynb")
    assert "NotImplementedError" in released and "_rounded" not in released
    submit(course, "ann", "tips", {"tips.py": CLASS["one_subtest"]})
    succeed(course, "-c", NBGRADER, "autograde tips", "export")
    assert scores(course / "grades.csv", "student_id") == {("ann", "tips"): 6}


def test_a_course_of_ones_own_is_written_as_notebooks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grade("new", "words")
    assert "Wrote exported" in grade("nbgrader", "exported")
    notebook = read(tmp_path / "exported/source/words/words.ipynb")
    assert "%%writefile words.py" in notebook and "test_unseen" not in notebook
