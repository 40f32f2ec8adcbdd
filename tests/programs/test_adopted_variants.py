"""Adopted pytest tests in variants, and questions about the work that they mark."""

import json

import pytest
from kit import grade, write
from variant_course import built_course, program

from autograder._course.discovery import load_assignments
from autograder._course.suites import read_tests
from autograder._errors import UserError
from autograder._variants.copies import variant_copy
from autograder._variants.drawing import Variant

SOLUTION = """LIMIT = 3


def fits(sizes):
    total = 0
    for size in sizes:
        if size > 0:
            total += size
    return total <= LIMIT
"""
TESTS = """from box import fits

LIMIT = 3


def test_1():
    assert fits([1, LIMIT - 1])


def test_2():
    assert not fits([LIMIT, -2, 1])


def test_3():
    assert fits([-1, 0])
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    top = tmp_path_factory.mktemp("box")
    write(top / "old", {"box.py": SOLUTION, "test_box.py": TESTS})
    folder = write(top / "course", {})
    assert grade("adopt", "box", "--solution", "../old", cwd=folder).returncode == 0
    with (folder / "assignments/box/assignment.toml").open("a", encoding="utf-8") as f:
        f.write("\n[parameters]\nLIMIT = [3, 4]\n")
    return folder


def test_a_variant_changes_an_adopted_test_but_an_edit_needs_a_build(course):
    def varied():
        with variant_copy(
            load_assignments(course)[0], Variant(1, {"LIMIT": 4})
        ) as copy:
            return read_tests(copy, with_hidden=False).public_files["test_box.py"]

    assert b"LIMIT = 4" in varied()
    path = course / "assignments/box/checks/suite/test_box.py"
    built = path.read_bytes()
    try:
        path.write_bytes(built + b"# edited\n")
        with pytest.raises(UserError, match="have changed"):
            varied()
    finally:
        path.write_bytes(built)


@pytest.mark.exhaustive
def test_questions_show_what_a_test_calls_and_ask_more_than_true_or_false(course):
    roster = "Username,Name\naquill,Ada Quill\n"
    write(course, {"roster.csv": roster})
    write(course / "class/aquill", {"box.py": SOLUTION})
    grade("class", "--gradebook", "roster.csv", "--jobs", 1, cwd=course)
    done = grade("questions", "--student", "Ada Quill", "--jobs", 1, cwd=course)
    assert done.returncode == 0, done.stderr
    (path,) = course.glob("results/data/box/questions/*.json")
    asked = {q["topic"]: q for q in json.loads(path.read_bytes())["questions"]}
    assert asked["check"]["answer"][0].endswith("2. (calls: fits([3, -2, 1]))")
    assert not any(q["asks"].endswith("return or raise?") for q in asked.values())


@pytest.mark.exhaustive
def test_a_variant_gets_questions_from_checks_that_need_goldens(tmp_path):
    values = built_course(tmp_path, 1).variants[1].values
    write(tmp_path / "class/ada", {"fare.py": program(values)})
    for command in ("class", "questions"):
        assert grade(command, "--jobs", 1, cwd=tmp_path).returncode == 0
    (path,) = tmp_path.glob("results/data/fare/questions/*.json")
    assert json.loads(path.read_bytes())["questions"]
