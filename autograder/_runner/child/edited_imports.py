"""Import the program with a few lines replaced, and with a limit on its turns.

Only diagnosis asks for this. A turn is one pass of a loop or one call, so an edit that
hangs is stopped at the same point on every machine, and the process lives on.
"""

import ast
import builtins
from collections.abc import Sequence
from importlib.util import decode_source
from itertools import chain, repeat
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn, TypedDict

from .imports import Imports, parse_without
from .trees import statements

_TURN, _COVER, _COVER_CALL = "__turn__", "__cover__", "__cover_call__"
_MOST_COVERED = 5000
_BLOCKS = ("body", "orelse", "finalbody")
# A file, a line, and nothing; or a file, a def's line, and a call's plain arguments.
_covered: set[tuple[str, int, str]] = set()


class Edit(TypedDict):
    turns: int
    changes: Sequence[
        tuple[str, int, int, str]
    ]  # a file, two lines, and their new text
    covers: Sequence[str]  # the files in which to note what runs


class OutOfTurns(BaseException):
    pass


class EditedImports(Imports):
    def __init__(self, home: Path, setup: Any) -> None:
        super().__init__(home, setup)
        self.edit: Any = None  # an Edit, or None
        self._edited: dict[str, tuple[object, CodeType]] = {}

    def forget(self, *, repair: bool) -> None:
        super().forget(repair=repair)
        if self.edit:
            turns = chain(repeat(None, self.edit["turns"]), iter(_give_up, None))
            hooks = {_TURN: turns.__next__, _COVER: _covered.add, _COVER_CALL: _cover}
            vars(builtins).update(hooks)

    def compiled(self, path: str, source: bytes) -> CodeType:
        if not self.edit or path not in self.own:
            return super().compiled(path, source)
        file = self.own[path]
        changes = [each[1:] for each in self.edit["changes"] if each[0] == file]
        skip = self._skip.get(file, []) if self._repairs else []
        covers = file in self.edit["covers"]
        key = source, changes, skip, covers
        if path not in self._edited or self._edited[path][0] != key:
            tree = _changed(decode_source(source), path, changes, skip)
            _add_hooks(tree, file if covers else "")
            self._edited[path] = key, compile(tree, path, "exec", dont_inherit=True)
        return self._edited[path][1]


def take_covered() -> list[tuple[str, int, str]]:
    """What has run since this was last called."""
    found = sorted(_covered)
    _covered.clear()
    return found


def _give_up() -> NoReturn:
    raise OutOfTurns


def _cover(file: str, line: int, *arguments: object) -> None:
    is_plain = all(type(each) in (int, bool, str) for each in arguments)
    if is_plain and len(_covered) < _MOST_COVERED:
        _covered.add((file, line, str(hash(arguments))))


def _changed(source: str, path: str, changes: list[Any], skip: list[int]) -> ast.Module:
    """The edited program, in which every old line keeps its number."""
    lines = source.split("\n")
    numbers = list(range(1, len(lines) + 1))
    for first, last, text in sorted(changes, reverse=True):
        new = text.split("\n")
        lines[first - 1 : last] = new
        numbers[first - 1 : last] = (min(first + n, last) for n in range(len(new)))
    moved = [numbers.index(line) + 1 for line in skip if line in numbers]
    tree = parse_without("\n".join(lines), path, moved)
    if len(numbers) != source.count("\n") + 1:
        node: Any
        for node in ast.walk(tree):
            if hasattr(node, "lineno"):
                node.lineno = numbers[node.lineno - 1]
                node.end_lineno = numbers[node.end_lineno - 1]
                node.col_offset = node.end_col_offset = 0
    return tree


def _add_hooks(tree: ast.Module, covered_file: str) -> None:
    top_level = set(tree.body)
    for node in [tree, *statements(tree)]:
        for name in _BLOCKS if covered_file else ():
            if block := getattr(node, name, None):
                block[:] = _with_coverage(block, covered_file)
        if isinstance(node, ast.While | ast.For | ast.FunctionDef):
            at = int(_is_docstring(node.body[0]))
            # On the line of its neighbour, so that a trace has no step for it.
            line = node.body[min(at, len(node.body) - 1)].lineno
            node.body.insert(at, _hook(line, _TURN))
            is_function = isinstance(node, ast.FunctionDef) and node in top_level
            if covered_file and is_function and (names := _parameters(node)):
                values = covered_file, node.lineno
                node.body.insert(at, _hook(line, _COVER_CALL, *values, names=names))


def _parameters(function: Any) -> list[str]:
    return [each.arg for each in function.args.args]


def _with_coverage(block: list[ast.stmt], file: str) -> list[ast.stmt]:
    covered = []
    for each in block:
        if not (_is_docstring(each) or isinstance(each, ast.ImportFrom)):
            covered.append(_hook(each.lineno, _COVER, (file, each.lineno, "")))
        covered.append(each)
    return covered


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _hook(line: int, hook: str, *values: Any, names: Sequence[str] = ()) -> ast.stmt:
    where: dict[str, Any] = {"lineno": line, "col_offset": 0}
    arguments: list[ast.expr] = [ast.Constant(each, **where) for each in values]
    arguments += (ast.Name(each, ast.Load(), **where) for each in names)
    call = ast.Call(ast.Name(hook, ast.Load(), **where), arguments, [], **where)
    return ast.Expr(call, **where)
