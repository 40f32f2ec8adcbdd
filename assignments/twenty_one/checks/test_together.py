"""Whole games, on the student's code alone."""

import pytest

from autograder import check

HINT = "Every part must work, with every rule, for a whole game to match."


@pytest.mark.parametrize("platform", ["linux", "mac", "windows"])
@check("together", 1, at="play", hint=HINT)
def test_seed_0(seeded, platform):
    """The whole game for seed 0 matches."""
    seeded(0, platform=platform)
