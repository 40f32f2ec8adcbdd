"""The points of these checks are set by [shares] in assignment.toml."""

from autograder import check


@check("main")
def test_half(student):
    """Half."""
    student.run_test("test_hidden.py::TestHidden::test_half")
