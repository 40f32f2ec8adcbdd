"""The index of definitions and imports, and the judging of a place by it."""

import ast

import pytest
from kit import ROOT

from autograder._authoring.aim import Aim, aim_of
from autograder._diagnosis.index import index_of
from autograder._records import Finding, Kind, Place

BROKEN = '''import a.b as c, d
from . import (e,
    f)
"""
def quoted(): import nothing
"""
class Deck:
    def draw(self):
        self.top = max(1,
    def size(self)  # import none
        return "it's
LIMIT: int = 3
'''


def test_it_agrees_with_python():
    for path in (ROOT / "tests/correct").rglob("*.py"):
        source = path.read_text("utf-8")
        nodes = ast.walk(ast.parse(source))
        defs = (n for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef))
        found = index_of(source).of_kind("def", "class")
        assert {(d.name, d.line, d.last) for d in found} == {
            (n.name, n.lineno, n.end_lineno) for n in defs
        }, path


def test_it_reads_past_syntax_errors_and_not_into_strings():
    index = index_of(BROKEN)
    assert [(d.name, d.within, d.line) for d in index.definitions] == [
        ("Deck", (), 7),
        ("draw", ("Deck",), 8),
        ("top", ("Deck", "draw"), 9),
        ("size", ("Deck",), 10),
        ("LIMIT", (), 12),
    ]
    assert [each.names for each in index.imports] == [("a.b", "d"), ("e", "f")]


@pytest.mark.parametrize(
    ("place", "aim"),
    [
        (Place("a.py", 3, "f"), Aim.LINE),
        (Place("a.py", 2, "f"), Aim.MISLED),
        (Place("a.py", 1, "f"), Aim.FUNCTION),
        (Place("a.py", 4, "g"), Aim.MISLED),
        (Place("a.py"), Aim.NO_PLACE),
        (None, Aim.NO_PLACE),
    ],
)
def test_where_feedback_points(place, aim):
    right = "def f():\n    a()\n    b()\n    c()\ndef g():\n    d()\n"
    wrong = right.replace("    c()\n", "")
    finding = Finding(Kind.WRONG, "", place=place)
    assert aim_of(finding, {"a.py": right}, {"a.py": wrong}) is aim
