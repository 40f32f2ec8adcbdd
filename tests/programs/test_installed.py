"""A wheel, used far from the checkout, works the same."""

import zipfile

import pytest
from kit import ROOT, python, reference, rows, write

pytestmark = pytest.mark.exhaustive


def test_a_wheel_grades_and_hands_out(tmp_path):
    built = python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site-packages")

    def installed(*arguments):
        return python(
            *arguments, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site-packages")
        )

    course = installed(
        "-c", "from autograder._course.discovery import *; print(find_course())"
    ).stdout
    assert "_bundled" in course and str(ROOT) not in course
    for name in ("twenty_one", "blackjack"):
        write(tmp_path / "class" / name.upper()[:3], reference(name))
    installed("-m", "autograder", "class")
    assert [row["score"] for row in rows(tmp_path / "results").values()] == ["100"] * 2
    assert installed("-m", "autograder", "handout", "blackjack").returncode == 0
