"""Whole games, on the student's code alone."""

import pytest
from game_judge import judge

from autograder import check

HINT = "Every part must work, with every rule, for a whole game to match."


@check("together", 1, at="play", hint=HINT)
def test_script(student):
    """`python twenty_one.py` plays the whole game for seed 0."""
    student.script("twenty_one.py").matches(judge=judge)


@pytest.mark.parametrize("platform", ["mac", "windows"])
@check("together", 1, at="play", hint=HINT)
def test_seed_0(seeded, platform):
    """The whole game for seed 0 matches."""
    seeded(0, platform=platform)
