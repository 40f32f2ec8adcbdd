"""Twenty-One's checks as a plain unittest file, which imports the student's code.

This is what the other ways of grading run. It plays as many games as `grade` does,
but gives no diagnosis, partial credit, second try, limits or reports.
"""

import ast
import contextlib
import importlib
import io
import json
import os
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

FILES = ("card.py", "twenty_one.py")
SUITS = ("Clubs", "Diamonds", "Hearts", "Spades")


def printed(function: Callable[..., object], *arguments: object) -> list[str]:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        function(*arguments)
    return output.getvalue().split()


def game(deal: str | int) -> list[str]:
    module = importlib.import_module("twenty_one")
    if isinstance(deal, int):
        return printed(module.main, deal)
    return printed(
        module.play, importlib.import_module("stacked_deck").StackedDeck(deal)
    )


def card(face: int, suit: str) -> list[object]:
    made = importlib.import_module("card").Card()
    made.set_card(face, suit)
    return [made.get_face(), made.get_suit(), printed(made.display_card)]


class Checks(unittest.TestCase):
    def test_docstrings(self) -> None:
        for name in FILES:
            for node in ast.walk(ast.parse(Path(name).read_text("utf-8"))):
                if isinstance(node, ast.FunctionDef):
                    self.assertTrue(ast.get_docstring(node))

    def test_private_fields(self) -> None:
        fields = vars(importlib.import_module("card").Card())
        self.assertTrue(all(name.startswith("_") for name in fields))

    @unittest.skipIf(os.environ.get("WITHOUT_BLACK"), "the floor leaves black out")
    def test_black(self) -> None:
        import black

        for name in FILES:
            source = Path(name).read_text("utf-8")
            self.assertEqual(black.format_str(source, mode=black.Mode()), source)


def _add(number: int, function: str, arguments: list[Any], expected: object) -> None:
    def test(self: Checks) -> None:
        self.assertEqual(globals()[function](*arguments), expected)

    setattr(Checks, f"test_{function}_{number}", test)


if cases := os.environ.get("CASES"):
    for _number, _case in enumerate(json.loads(Path(cases).read_text("utf-8"))):
        _add(_number, *_case)
