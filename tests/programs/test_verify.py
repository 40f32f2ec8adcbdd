"""`grade verify`, on a course small enough to mutate in a moment."""

import pytest
from kit import ASSIGNMENTS, grade, write

from autograder._course.discovery import load_assignments
from autograder._course.mistakes import read_mistakes
from autograder._course.mutants import mutants, mutate
from autograder._errors import UserError

SOLUTION = '''def size(number):
    """How far from 0."""
    ### BEGIN SOLUTION
    if number < 0:
        return -number
    return number
    ### END SOLUTION
'''
CHECKS = '''from autograder import check


@check("main", 9, hint="A size is never negative.")
def test_size(student):
    """size drops the sign."""
    for number in (-2, 0, 2):
        assert student.use("size.size")(number) == abs(number)


@check("style", 1)
def test_black(student):
    """black likes it."""
    student.style.black()
'''
MISTAKE = """[[mistake]]
name = "Keeps the sign"
file = "size.py"
edits = [["return -number", "return  number"]]
part = "main"
says = "A size is never negative."
"""
EQUIVALENT = """[[equivalent]]
file = "size.py"
line = "if number < 0:"
change = "if number <= 0:"
why = "Minus 0 is 0."
"""


def small_course(folder, mistakes=MISTAKE + EQUIVALENT, checks=CHECKS):
    parts = "[parts.main]\npoints = 9\nfiles = ['size.py']\n[parts.style]\npoints = 1\n"
    own = folder / "assignments/size"
    write(own, {"assignment.toml": parts, "mistakes.toml": mistakes})
    write(own / "checks", {"test_size.py": checks})
    write(own / "checks/goldens", {"given_functions.txt": ""})
    write(folder / "solutions/size", {"size.py": SOLUTION})
    return folder


def test_survivors_are_listed_but_do_not_fail(tmp_path):
    run = grade("verify", "--jobs", 1, "--mutant-lines", cwd=small_course(tmp_path))
    assert run.returncode == 0, run.stdout + run.stderr
    text = " ".join(run.stdout.split())
    assert "ok The solution gets 10 ok The starter gets 0 ok Keeps the sign" in text
    assert "1 mistakes: right line 0, right function 1, no place 0, misled 0" in text
    assert "5 mutants: right line 1, right function 4, no place 0, misled 0" in text
    assert "1 of 1 replays show their fault" in text
    assert "5 of 8 mutants lose marks (62.5%)" in text
    assert "change if number <= 0: why Minus 0 is 0." in text
    assert "change if number < -1: why UNEXPLAINED" in text


@pytest.mark.exhaustive
def test_each_unmet_expectation_is_named(tmp_path):
    mistakes = (
        MISTAKE.replace("never negative", "always blue")
        + "most = 2\n"
        + MISTAKE.replace('"main"', '"style"')
        + MISTAKE.replace('"return  number"', '"return 0 - number"')
        + EQUIVALENT.replace("<=", ">")
    )
    run = grade("verify", "--jobs", 1, cwd=small_course(tmp_path, mistakes))
    assert run.returncode == 1
    for problem in (
        'does not say "A size is always blue."',
        "It should lose at most 2.",
        "It also loses marks in main.",
        "It loses nothing in main.",
        "though it is listed as equivalent",
        "4 expectations failed",
    ):
        assert problem in run.stdout


@pytest.mark.exhaustive
def test_a_check_that_breaks_on_wrong_code_is_a_failure(tmp_path):
    checks = CHECKS.replace("== abs(number)", "== abs(number) or 1 / 0")
    run = grade("verify", "--no-mutants", cwd=small_course(tmp_path, checks=checks))
    assert run.returncode == 1
    assert "test_size is at fault: ZeroDivisionError" in run.stdout
    assert "mutants" not in run.stdout


@pytest.mark.exhaustive
def test_black_alone_catches_no_mutant(tmp_path):
    course = small_course(tmp_path, "")
    # Any longer, and black would wrap this line.
    line = f"    return number if number or 'x' else '{'x' * 45}'".replace("'", '"')
    write(
        course / "solutions/size",
        {"size.py": SOLUTION.replace("    return number", line)},
    )
    run = grade("verify", "--jobs", 1, cwd=course)
    assert 'change  return number if number or "mutant" else' in run.stdout


def test_an_equivalent_must_match_a_mutant(tmp_path):
    run = grade("verify", cwd=small_course(tmp_path, EQUIVALENT.replace("< 0", "< 5")))
    assert run.returncode == 2
    assert "mistakes.toml: no mutant of size.py turns 'if number < 5:'" in run.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("says", "say", "unknown key say in .*Did you mean says"),
        ('part = "main"', "", "needs a line like: part ="),
        ('part = "main"', 'part = "main"\nmost = "5"', "most = 5"),
        ('"main"', '"game"', "must be one of: main, style"),
        ('"size.py"', '"../size.py"', "must be one of: size.py"),
        ("return -number", "return ~number", "in size.py 0 times"),
        ("return -number", "return", "in size.py 2 times"),
        ('[["return -number", "return  number"]]', '["a", "b"]', "write each edit"),
        ("[[mistake]]", "[mistake]", "replace mistake by"),
        ("name =", "name", "line 2"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, old, new, message):
    (assignment,) = load_assignments(small_course(tmp_path, MISTAKE.replace(old, new)))
    with pytest.raises(UserError, match=f"mistakes.toml: .*{message}"):
        read_mistakes(assignment)


def test_mutants_edit_only_the_solution_and_keep_its_layout():
    line = 'x += ("é" in a) and not b  # note'
    source = f"y = 1\n### BEGIN SOLUTION\n{line}\n### END SOLUTION\nz = 2\n"
    found = list(mutate("a.py", source))
    assert {m.change[2].removesuffix("  # note") for m in found} == {
        "pass",
        'x -= ("é" in a) and not b',
        'x = ("é" in a) and not b',
        'x += ("mutant" in a) and not b',
        'x += ("é" not in a) and not b',
        'x += ("é" in a) or not b',
        'x += ("é" in a) and b',
    }
    assert all(m.source == source.replace(line, m.change[2]) for m in found)


def test_the_bundled_course_has_enough_mistakes_and_mutants():
    every = [m for assignment in ASSIGNMENTS.values() for m in mutants(assignment)]
    assert len({m.source for m in every}) >= 200
    for mutant in every:
        compile(mutant.source, mutant.change[0], "exec")
    assert sum(len(read_mistakes(a)[0]) for a in ASSIGNMENTS.values()) >= 50
