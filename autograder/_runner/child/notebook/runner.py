"""Run cells once, in order. Each is reported as a test of a suite is."""

import ast
import builtins
import contextlib
import math
import sys
import traceback
import unittest
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NoReturn

from IPython.core.error import StdinNotImplementedError

from ..messages import CellReport, CellToRun, TestFacts
from ..suites.forgeries import always_equal
from ..suites.progress import Progress
from .compared import COMPARING, NOTE, Compared
from .outputs import Stream
from .shell import OUTPUTS, SHELL, Shell
from .timer import Timer

GUARDED: list[Any] = [Shell, unittest.TestCase, math]
_JUDGING = ("numpy", "numpy.testing", "pandas.testing", "nose.tools")


def warm_up(*modules: str) -> None:
    """IPython and matplotlib put off much of their work until they are first used."""
    for name in modules:
        # A notebook that needs it will meet any error. Some look for get_ipython().
        with contextlib.suppress(Exception), SHELL.builtin_trap:
            import_module(name)
    GUARDED.extend(sys.modules[name] for name in _JUDGING if name in sys.modules)
    formatter: Any = SHELL.display_formatter
    formatter.format([0])
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with contextlib.suppress(Exception):  # a notebook that draws will meet this
            formatter.format(pyplot.subplots()[0])
            pyplot.close("all")


def run(progress: Progress) -> None:
    cells = progress.suite["cells"]
    timer, reader = Timer(progress.known), _Reader(progress)
    SHELL.ast_transformers.append(reader)
    SHELL.on_command = lambda command: progress.note_need("process", f"!{command}")
    sys.stdout, sys.stderr = Stream("stdout", OUTPUTS), Stream("stderr", OUTPUTS)
    sys.modules["__main__"] = SHELL.user_module
    # As in Jupyter, imports follow the current folder, and a stray random.py is harmless.
    home = str(progress.home)
    sys.path[:] = [*(folder for folder in sys.path if folder != home), "", home]
    if numbers := sys.modules.get("numpy.random"):
        numbers.seed(0)  # as `random` is, so that a notebook has one mark
    for name in progress.chosen(cells):
        cell = reader.cell = cells[name]
        path = str(progress.home / cell["file"])
        compared = reader.compared = Compared()
        vars(builtins).update({"input": _refuse_input, NOTE: compared.note})
        _forget_listings(home)
        timer.start(cell["seconds"])
        SHELL.run(cell["text"], path)
        report: CellReport = {"is_late": timer.stop(), "line": 0, "outputs": []}
        if (error := SHELL.error) is not None:
            report["line"] = _line_of(error, path)
            progress.note_error(
                error, compared.facts(error, path), as_is=not cell["is_test"]
            )
        report["outputs"] = OUTPUTS.take()
        progress.ended(
            name, "passed" if error is None else "failed", TestFacts, cell=report
        )


def _forget_listings(home: str) -> None:
    """A cell may follow so soon on a %%writefile that the folder's date has not changed."""
    for folder in [each for each in sys.path_importer_cache if each.startswith(home)]:
        del sys.path_importer_cache[folder]


class _Reader(ast.NodeTransformer):
    """The shell shows it each cell, once the magics in it have been made into Python."""

    cell: CellToRun
    compared: Compared

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def visit(self, node: ast.AST) -> ast.AST:
        file = self.cell["file"]
        if self.cell["is_test"]:
            self.compared.rewrite(node)
        elif file in self._progress.own.values():
            for line in always_equal(node):
                self._progress.note_forgery("equal", file, line)
            for line in _replacements(node):
                self._progress.note_forgery("patch", file, line)
        return node


def _replacements(tree: ast.AST) -> Iterator[int]:
    """Yield each line that gives a new meaning to a name that tests judge with."""
    for node in ast.walk(tree):
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.Name(id=name, ctx=ast.Store())
                | ast.Attribute(attr=name, ctx=ast.Store())
            ) if name in (*COMPARING, "assert_raises", "assert_true", "AssertionError"):
                yield node.lineno


def _line_of(error: BaseException, path: str) -> int:
    """The line of the cell's own statement in which an exception arose, or 0."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == path:
            return line or 0
    return (error.lineno or 0) if isinstance(error, SyntaxError) else 0


def _refuse_input(prompt: object = "") -> NoReturn:
    raise StdinNotImplementedError("nobody is there to type an answer to input()")
