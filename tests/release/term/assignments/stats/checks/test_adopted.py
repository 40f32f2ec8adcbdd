"""The points of these checks are set by [shares] in assignment.toml."""

from autograder import check


@check("main")
def test_mean(student):
    """Mean."""
    student.run_test("test_stats.py::TestStats::test_mean")


@check("main")
def test_spread(student):
    """Spread."""
    student.run_test("test_stats.py::TestStats::test_spread")
