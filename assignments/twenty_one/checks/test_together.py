"""Whole games, on the student's code alone."""

import pytest
from game_judge import judge

from autograder import check

HINT = "Every part must work, with every rule, for a whole game to match."


@pytest.mark.parametrize("platform", ["linux", "mac", "windows"])
@check("together", 1, at="play", hint=HINT)
def test_seed_0(student, platform):
    """The whole game for seed 0 matches."""
    student.script("twenty_one.py", "--platform", platform).matches(judge=judge)
