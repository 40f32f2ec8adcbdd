"""The points of these checks are set by [shares] in assignment.toml."""

from autograder import check


@check("main")
def test_ada(student):
    """The case ada gives the right output."""
    student.script("greet.py", answers=["Ada"]).matches(strict=True)


@check("main")
def test_bo(student):
    """The case bo gives the right output."""
    student.script("greet.py", answers=["Bo"]).matches(strict=True)
