"""Import the program with a few lines replaced, and with a limit on its turns.

Only diagnosis asks for this. A turn is one pass of a loop or one call, so an edit that
hangs is stopped at the same point on every machine, and the process lives on.
"""

import ast
import builtins
from importlib.util import decode_source
from itertools import chain, repeat
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from .imports import Imports, parse_without
from .trees import statements

_TURN = "__turn__"


class OutOfTurns(BaseException):
    pass


class EditedImports(Imports):
    def __init__(self, home: Path, setup: dict[str, Any]) -> None:
        super().__init__(home, setup)
        # "turns", and "changes": each a file, a first and a last line, and new text.
        self.edit: dict[str, Any] | None = None
        self._counting: dict[str, tuple[object, CodeType]] = {}

    def forget(self, *, repair: bool) -> None:
        super().forget(repair=repair)
        if self.edit:
            turns = chain(repeat(None, self.edit["turns"]), iter(_give_up, None))
            vars(builtins)[_TURN] = turns.__next__

    def compiled(self, path: str, source: bytes) -> CodeType:
        if not self.edit or path not in self.own:
            return super().compiled(path, source)
        file = self.own[path]
        changes = [each for each in self.edit["changes"] if each[0] == file]
        skip = self._skip.get(file, []) if self._repairs else []
        key = source, changes, skip
        if path not in self._counting or self._counting[path][0] != key:
            lines = decode_source(source).split("\n")
            for _, first, last, text in sorted(changes, reverse=True):
                lines[first - 1 : last] = [text]
            self._counting[path] = key, _counting("\n".join(lines), path, skip)
        return self._counting[path][1]


def _give_up() -> NoReturn:
    raise OutOfTurns


def _counting(source: str, path: str, skip: list[int]) -> CodeType:
    tree = parse_without(source, path, skip)
    for node in list(statements(tree)):
        if isinstance(node, ast.While | ast.For | ast.FunctionDef):
            at = isinstance(node, ast.FunctionDef) and bool(
                ast.get_docstring(node, False)
            )
            # On the line of its neighbour, so that a trace has no step for it.
            line = node.body[min(at, len(node.body) - 1)].lineno
            where: dict[str, Any] = {"lineno": line, "col_offset": 0}
            call = ast.Call(ast.Name(_TURN, ast.Load(), **where), [], [], **where)
            node.body.insert(at, ast.Expr(call, **where))
    return compile(tree, path, "exec", dont_inherit=True)
