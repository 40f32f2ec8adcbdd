"""Where an adopted suite's points and examples come from."""

import json

from autograder._authoring.adopting.classroom import classroom_points
from autograder._course.suites import doctests_in

TESTS = ["test_a.py::A::test_x", "test_a.py::A::test_y", "test_b.py::test_z[1]"]


def points_for(*commands):
    tests = [{"name": run, "run": run, "points": 6} for run in commands]
    points, note = classroom_points(json.dumps({"tests": tests}).encode(), TESTS)
    return list(points.values()), note


def test_a_command_gives_its_points_to_the_tests_that_it_runs():
    assert points_for("pytest test_a.py::A::test_y", "pytest -k z")[0] == [0, 6, 6]
    points, note = points_for("python -m unittest test_a")
    assert points == [3, 3, 0] and "all or nothing" in note


def test_a_command_that_runs_none_of_the_tests_is_named():
    points, note = points_for("pytest", "pytest check_main.py")
    assert points == [] and "Warning" in note and "check_main.py" in note


def test_examples_are_found_where_doctest_finds_them():
    source = "class A:\n  def b(self):\n    '>>> 1'\n__test__ = {'more': '>>> 2'}\n"
    assert doctests_in({"a.py": source}) == {
        "a.py": {"A.b": ">>> 1", "__test__.more": ">>> 2"}
    }
