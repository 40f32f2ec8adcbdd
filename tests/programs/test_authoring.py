"""Making a course and an assignment, by following the tutorial."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from manual import blocks, follow

from autograder._files import read_folder

REPOSITORY = Path(__file__).parents[2]
TUTORIAL = "write/tutorial.md"
BLOCKS = blocks(TUTORIAL)


def python(folder, *words, path=REPOSITORY):
    return subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )


def grade(folder, *words, status=0, **options):
    done = python(folder, "-m", "autograder", *words, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def feedback(course, submission, out):
    grade(course, str(submission), "--out", str(out), "--jobs", "1")
    (path,) = out.glob("feedback/*/*.txt")
    return path.read_text("utf-8")


@pytest.fixture(scope="module")
def my_course(tmp_path_factory):
    """The folder in which the guide has been followed."""
    return follow(TUTORIAL, tmp_path_factory.mktemp("guide"))


def test_the_guide_needs_under_60_lines_of_checks_and_settings():
    texts = [text for _, name, _, text in BLOCKS if re.search(r"checks/|\.toml", name)]
    assert len(texts) == 6
    assert "".join(texts).count("\n") < 60


def test_grade_and_the_handout_give_the_feedback_in_the_guide(my_course, tmp_path):
    (marked,) = my_course.glob("results/feedback/guess/*.txt")
    assert "Mark: 100 of 100" in marked.read_text("utf-8")
    work = shutil.copytree(my_course / "guess-handout", tmp_path / "work")
    solution = (my_course / "solutions/guess/secret.py").read_text("utf-8")
    mistaken = re.sub(r" *###.*\n", "", solution).replace("guess <", "guess >")
    (work / "secret.py").write_text(mistaken, "utf-8")
    shutil.copy(my_course / "solutions/guess/guess.py", work)
    (quoted,) = [text for *_, language, text in BLOCKS if language == "feedback"]
    assert quoted in python(work, "-m", "pytest", path="").stdout
    text = feedback(my_course, work, tmp_path / "out")
    assert quoted in text and "Mark: 60 of 100" in text


@pytest.mark.exhaustive
def test_only_staff_get_the_solution_and_the_hidden_check(my_course):
    grade(my_course, "gradescope", "guess")
    grade(my_course, "nbgrader", "nbgrader-course")
    with ZipFile(my_course / "guess-gradescope.zip") as bundle:
        gradescope = b"".join(map(bundle.read, bundle.namelist()))
    (notebook,) = my_course.glob("nbgrader-course/source/guess/*.ipynb")
    assert b"self._number = number" in notebook.read_bytes()
    handout = b"".join(read_folder(my_course / "guess-handout").values())
    for private in (b"self._number = number", b"test_unseen_games"):
        assert private in gradescope
        assert private not in handout


@pytest.mark.exhaustive
def test_a_changed_rule_is_carried_through(tmp_path):
    grade(tmp_path, "init", "house")
    house = tmp_path / "house"
    edit(house / "solutions/twenty_one/twenty_one.py", "return 11", "return 1")
    grade(house, "build", "twenty_one")
    new, old = (course / "solutions/twenty_one" for course in (house, REPOSITORY))
    assert "Mark: 100 of 100" in feedback(house, new, tmp_path / "new")
    assert "your total rose by 11." in feedback(house, old, tmp_path / "old")


@pytest.fixture(scope="module")
def scaffold(tmp_path_factory):
    course = tmp_path_factory.mktemp("scaffold")
    grade(course, "new", "words")
    return course


@pytest.fixture
def course(scaffold, tmp_path):
    return shutil.copytree(scaffold, tmp_path / "é course")


@pytest.mark.exhaustive
def test_a_new_assignment_works_at_once(course, tmp_path):
    grade(course / "solutions", "new", "more_words")
    grade(course, "build", "--check")
    assert "Verified" in grade(course, "verify", "words", "--jobs", "1")
    grade(course, "handout", "words")
    text = feedback(course, course / "solutions/more_words", tmp_path / "out")
    assert text.startswith("more_words") and "Mark: 100 of 100" in text


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "words, says",
    [
        (["new", "words"], "exists already"),
        (["new", "../up"], "small letters"),
        (["new", "random"], "my_random"),
        (["new", "test_one"], "another use"),
        (["init", "."], "already in use"),
    ],
)
def test_a_refusal_changes_nothing(course, words, says):
    before = read_folder(course.parent)
    assert says in grade(course, *words, status=2)
    assert read_folder(course.parent) == before


def test_new_does_not_litter_a_folder_that_is_not_a_course(tmp_path):
    (tmp_path / "thesis.txt").touch()
    assert "empty folder" in grade(tmp_path, "new", "words", status=2)
    assert list(read_folder(tmp_path)) == ["thesis.txt"]


def test_an_installed_course_is_copied_and_never_written_in(tmp_path):
    site = tmp_path / "site"
    bundled = (
        shutil.copytree(REPOSITORY / "autograder", site / "autograder") / "_bundled"
    )
    for name in ("assignments", "solutions", "starter", "notebooks"):
        shutil.copytree(REPOSITORY / name, bundled / name)
    assert "grade init" in grade(bundled, "new", "words", status=2, path=site)
    grade(tmp_path, "init", "mine", path=site)
    assert read_folder(tmp_path / "mine") == read_folder(bundled)


SETTINGS = "assignments/words/assignment.toml"
CHECKS = "assignments/words/checks/test_words.py"
SOLUTION = "solutions/words/words.py"
MISTAKES = {
    "unknown key": (SETTINGS, "points = 90", "pionts = 90", "Did you mean points?"),
    "points": (SETTINGS, "points = 90", "points = 80", "add up to 90. Change one"),
    "unknown part": (CHECKS, '"main"', '"mian"', "Did you mean main?"),
    "no marker": (CHECKS, '@check("style"', '# "style"', 'put @check("PART", POINTS)'),
    "no docstring": (
        CHECKS,
        '"""report prints the count."""',
        "",
        "give it a docstring",
    ),
    "syntax": (CHECKS, "test_report(student):", "test_report(student)", "expected ':'"),
    "mis-cased": (SOLUTION, "BEGIN SOLUTION", "Begin Solution", "exactly '### BEGIN"),
    "unclosed": (
        SOLUTION,
        "))\n    ### END SOLUTION\n\n",
        "))\n\n",
        "exactly '### END",
    ),
}


@pytest.mark.exhaustive
@pytest.mark.parametrize("file, old, new, fix", MISTAKES.values(), ids=MISTAKES)
def test_an_authors_mistake_names_the_file_and_the_fix(course, file, old, new, fix):
    edit(course / file, old, new)
    message = grade(course, "build", status=2)
    assert str(Path(file)) in message and fix in message


@pytest.mark.exhaustive
def test_a_missing_golden_stops_grading_and_exporting(course):
    (course / "assignments/words/checks/goldens/report.txt").unlink()
    for words in (["solutions/words"], ["gradescope", "words"]):
        message = grade(course, *words, status=2)
        assert "report.txt is missing" in message and "grade build words" in message


def test_notebooks_are_copied_once_and_opened(tmp_path):
    # Modules in the working folder come first, so these stand in for the real ones.
    for name in ("jupyterlab", "ipywidgets", "matplotlib"):
        (tmp_path / f"{name}.py").write_text("import sys; print('Lab', sys.argv[1])")
    copy = tmp_path.resolve() / "cardlab-notebooks"
    assert f"Lab {copy / 'notebooks'}" in grade(tmp_path, "notebooks")
    for name in ("notebooks", "solutions"):
        assert read_folder(copy / name) == read_folder(REPOSITORY / name)
    changed = copy / "notebooks/classroom/cards.py"
    changed.write_text("mine")
    assert "Lab " in grade(tmp_path, "notebooks")
    assert changed.read_text() == "mine"


def test_notebooks_without_the_extra_says_what_to_install(tmp_path):
    code = (
        "import sys, autograder._cli as c; sys.modules['jupyterlab'] = None; c.main()"
    )
    done = python(tmp_path, "-c", code, "notebooks")
    assert done.returncode == 2 and 'pip install "PATH[notebooks]"' in done.stderr
    assert not any(tmp_path.iterdir())
