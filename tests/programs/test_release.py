"""What the first release offered, and what its users stored, still works."""

import json
import shutil

import click
import pytest
from kit import ROOT, grade, python, rows, write

import autograder
from autograder._cli import commands

RELEASE = ROOT / "tests/release"
MARKS = ("status", "score", "raw", "penalty", "adjustment", "comment")


def marks(results):
    return {who: [row[key] for key in MARKS] for who, row in rows(results).items()}


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(RELEASE / "course", tmp_path / "course")


def test_every_command_flag_and_name_is_still_there():
    for name, words in json.loads((RELEASE / "commands.json").read_bytes()).items():
        offered = {
            word
            for each in commands.commands[name].params
            for word in (
                each.opts if isinstance(each, click.Option) else [each.name.upper()]
            )
        }
        assert set(words) <= offered, name
    assert {"check", "Student", "Fault"} <= set(autograder.__all__)


def test_stored_results_keep_their_marks_and_feedback_beside_a_latecomer(course):
    shutil.copytree(course / "class/right", course / "latecomer")
    shutil.rmtree(course / "results/feedback")
    run = grade("latecomer", cwd=course)
    assert run.returncode == 0, run.stderr
    found = marks(course / "results")
    assert found.pop(("latecomer", "words"))[:2] == ["graded", "100"]
    assert found == marks(RELEASE / "course/results")
    for who, words in {"crash": "NameError", "hang": "still running"}.items():
        assert words in (course / f"results/feedback/words/{who}.txt").read_text(
            "utf-8"
        )


@pytest.mark.exhaustive
def test_the_class_gets_the_same_marks_again(course):
    run = grade("class", "--cpu-seconds", "0.4", cwd=course)  # so that none is reused
    assert "marked 6" in run.stdout, run.stderr
    assert marks(course / "results") == marks(RELEASE / "course/results")


@pytest.mark.exhaustive
def test_the_course_needs_no_change(course):
    for words in (["build", "--check"], ["verify", "--no-mutants"]):
        run = grade(*words, cwd=course)
        assert run.returncode == 0, run.stdout + run.stderr
    solution = (course / "class/right/words.py").read_text("utf-8")
    folder = write(course / "starter/words", {"words.py": solution})
    assert python("-m", "pytest", cwd=folder).returncode == 0


@pytest.mark.exhaustive
def test_the_demo_class_gets_the_same_marks(tmp_path):
    assert grade("demo", cwd=tmp_path).returncode == 0
    assert {
        f"{assignment}/{student}": [row["status"], row["score"]]
        for (student, assignment), row in rows(tmp_path / "demo/results").items()
    } == json.loads((RELEASE / "demo_marks.json").read_bytes())


@pytest.fixture
def term(tmp_path):
    return shutil.copytree(RELEASE / "term", tmp_path / "term")


def test_the_second_releases_term_opens_whole(term):
    run = grade("publish", cwd=term)
    assert run.returncode == 0, run.stderr
    assert "edited" not in run.stdout
    assert marks(term / "results") == marks(RELEASE / "term/results")
    upload = "results/upload/export.csv"
    assert (term / upload).read_bytes() == (RELEASE / "term" / upload).read_bytes()
    page = (term / "results/feedback/stats/bo.txt").read_text("utf-8")
    for words in ("Use longer names.", "This rounds down.", "Nearly there.", "e-mail"):
        assert words in page


@pytest.mark.exhaustive
def test_the_second_releases_adopted_assignments_give_the_same_marks(term):
    for week, name in enumerate(("stats", "greet"), 1):
        flags = ["--gradebook", "export.csv", "--column", f"Week {week}", "--jobs", "1"]
        run = grade(f"week{week}", "--assignment", name, *flags, cwd=term)
        assert run.returncode == 0, run.stderr
    assert marks(term / "results") == marks(RELEASE / "term/results")
