"""Make small, automatic faults in the solution, one at a time."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder._course.assignment import Assignment
from autograder._course.starters import regions

Change = tuple[str, str, str]  # a file, a line's text, and what a mutant makes of it
_SWAPS = {
    **{"<": ("<=", ">"), "<=": ("<", ">="), ">": (">=", "<"), ">=": (">", "<=")},
    **{"==": ("!=",), "!=": ("==",), "is": ("is not",), "is not": ("is",)},
    **{"in": ("not in",), "not in": ("in",), "and": ("or",), "or": ("and",)},
    **{"+": ("-",), "-": ("+",), "*": ("+",), "/": ("*",), "//": ("%",), "%": ("//",)},
    **{"+=": ("-=", "="), "-=": ("+=", "=")},
}
_DROPPED = ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise


@dataclass(frozen=True)
class Mutant:
    change: Change
    line: int
    source: str  # of the whole file

    def __str__(self) -> str:
        file, old, new = self.change
        return f"{file}, line {self.line}: {old}  ->  {new}"


def mutants(assignment: Assignment) -> Iterator[Mutant]:
    for file, source in assignment.read_solution(assignment.files).items():
        yield from mutate(file, source)


def mutate(file: str, source: str, *, everywhere: bool = False) -> Iterator[Mutant]:
    """Edit the text between solution markers, so that the layout stays as it is."""
    marked = [] if everywhere else regions(source, file)
    marked = marked or [(0, sys.maxsize)]  # an adopted file has none
    data = source.encode()  # the parser counts columns in bytes
    for start, end, new in sorted(set(_Editor(data).edits(ast.parse(source)))):
        index = data.count(b"\n", 0, start)
        if any(begin <= index < stop for begin, stop in marked):
            mutated = (data[:start] + new.encode() + data[end:]).decode()
            old, now = (text.split("\n")[index].strip() for text in (source, mutated))
            change = "dropped" if now == "pass" else now
            yield Mutant((file, old, change), index + 1, mutated)


class _Editor:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._lines = [0, 0, *(match.end() for match in re.finditer(b"\n", data))]

    def edits(self, node: ast.AST) -> Iterator[tuple[int, int, str]]:
        """Yield where each edit starts and ends, and the text to put there."""
        match node:
            case ast.Expr(value=ast.Constant()) | ast.JoinedStr():
                return  # a docstring, or positions that depend on Python's version
            case ast.Constant(value=bool(value)):
                yield *self._span(node), str(not value)
            case ast.Constant(value=int(value) | float(value)):
                yield from ((*self._span(node), str(value + by)) for by in (1, -1))
            case ast.Constant(value=str()):
                yield *self._span(node), '"mutant"'
            case ast.UnaryOp(op=ast.Not()):
                yield self._span(node)[0], self._span(node)[0] + len("not "), ""
            case ast.Compare():
                yield from self._operators(node.left, *node.comparators)
            case ast.BoolOp():
                yield from self._operators(*node.values)
            case ast.BinOp():
                yield from self._operators(node.left, node.right)
            case ast.AugAssign():
                yield from self._operators(node.target, node.value)
            case ast.If() | ast.IfExp():
                yield from ((*self._span(node.test), b) for b in ("True", "False"))
        if isinstance(node, (*_DROPPED, ast.Break, ast.Continue)):
            yield *self._span(node), "pass"
        if not isinstance(node, ast.Raise):  # an exception's message is free text
            for child in ast.iter_child_nodes(node):
                yield from self.edits(child)

    def _operators(self, *operands: ast.expr) -> Iterator[tuple[int, int, str]]:
        for left, right in zip(operands, operands[1:], strict=False):
            start, end = self._span(left)[1], self._span(right)[0]
            old = self._data[start:end].strip(b"() \n\\")
            start = self._data.index(old, start)
            for new in _SWAPS.get(old.decode(), ()):
                yield start, start + len(old), new

    def _span(self, node: Any) -> tuple[int, int]:
        start = self._lines[node.lineno] + node.col_offset
        return start, self._lines[node.end_lineno] + node.end_col_offset
