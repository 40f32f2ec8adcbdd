"""What a hand-out gains when its students write tests."""

import re
from pathlib import Path
from string import Template

from autograder._course.assignment import OWN_TESTS, Assignment
from autograder._decoding import decode
from autograder._text import plural
from autograder._variants.templates import filled_in

_EXAMPLE = "testing.md"  # beside the brief: how to test this assignment in particular
_STARTER = '"""Your own tests. "Your tests", in README.md, says how to write them."""\n'
_BEFORE = re.compile(r"(?m)^(?=## (Marks|Handing in)\s*$)|\Z")
_MARKS_TABLE = re.compile(r"(?m)^## Marks\s+^\|[^|]*\| Marks \|\s*^(\|.*\n)+")


def starter_tests(assignment: Assignment) -> dict[str, str]:
    return {OWN_TESTS: _STARTER} if assignment.student_tests else {}


def with_testing_section(brief: bytes, assignment: Assignment) -> bytes:
    if not assignment.student_tests:
        return brief
    path, example = assignment.folder / _EXAMPLE, ""
    if path.exists():
        example = decode(path.read_bytes())
        if assignment.values:
            example = filled_in(example, assignment.values, path)
    template = Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
    section = template.substitute(
        marks=plural(assignment.student_tests, "mark"),
        total=plural(assignment.points, "mark"),
        file=OWN_TESTS,
        example=f"{example.strip()}\n\n" if example else "",
    )
    row = f"| Your tests | {assignment.student_tests:g} |\n"
    text = _MARKS_TABLE.sub(lambda table: table[0] + row, decode(brief), count=1)
    return _BEFORE.sub(lambda _: f"\n{section}\n", text, count=1).encode()
