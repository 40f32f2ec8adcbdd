"""Small pieces of feedback that need no program to run."""

import ast

from autograder._diagnosis.reading.facts import _used
from autograder._diagnosis.reading.program import Program
from autograder._feedback.blocks.text import differing_lines
from autograder._records import Diff


def test_only_a_character_that_differs_is_spelt_out():
    diff = Diff(
        expected=("€3.50 a–b",), actual=("€4.00 a-b",), expected_at=0, actual_at=0
    )
    assert [*map("".join, differing_lines(diff))] == ["€3.50 a\\u2013b", "€4.00 a-b"]


def test_edits_are_found_where_two_classes_share_a_name():
    node = "class Node:\n    def size(self, n):\n        return n + 1\n"
    program = Program({"a.py": node, "b.py": node}, {})
    edits = program.edits({program.statement(("a.py", 3)): 1}, "")
    assert "return n + 0" in str(edits)


def test_a_comprehensions_variable_is_not_taken_for_its_namesake():
    statement = ast.parse("print(sum(m for _, m in rows))").body[0]
    assert _used([*ast.walk(statement)], ast.Load) == ["print", "rows", "sum"]
