"""One parsed file, the names that the whole program defines, and changes to its text."""

import ast
import contextlib
import warnings
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from autograder._runner.child.trees import statements

Change = tuple[int, int, str]  # the first and last line to replace, and the new text
_LONGEST = 60_000  # characters of a file that is worth reading
BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")
IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "clear"}


class ParsedFile:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.lines = text.split("\n")
        self.tree = ast.parse(text)
        self.nodes: list[Any] = list(ast.walk(self.tree))
        self.parent: dict[Any, Any] = {
            child: node for node in self.nodes for child in ast.iter_child_nodes(node)
        }

    def around(self, node: ast.AST, *kinds: type) -> Any:
        """The nearest node of these kinds that holds this one, or None."""
        found = self.parent.get(node)
        while found and not isinstance(found, kinds):
            found = self.parent.get(found)
        return found

    def block_of(self, node: ast.AST) -> list[Any]:
        blocks = (getattr(self.parent[node], name, None) for name in BLOCKS)
        return next(b for b in blocks if isinstance(b, list) and node in b)

    def after(self, node: ast.AST) -> Any:
        """The next statement of its block, or None."""
        block = self.block_of(node)
        return next(iter(block[block.index(node) + 1 :]), None)

    def text(self, node: Any) -> str:
        data = "\n".join(self.lines[node.lineno - 1 : node.end_lineno]).encode()
        rest = len(self.lines[node.end_lineno - 1].encode()) - node.end_col_offset
        return data[node.col_offset : len(data) - rest].decode(errors="replace")

    def replaced(self, node: Any, text: str, last: Any = None) -> Change:
        """Put this text in place of a node, or of all from it to `last`."""
        last = last or node
        # The parser counts columns in bytes.
        before = self.lines[node.lineno - 1].encode()[: node.col_offset]
        after = self.lines[last.end_lineno - 1].encode()[last.end_col_offset :]
        whole = (before + text.encode() + after).decode(errors="replace")
        return node.lineno, last.end_lineno, whole

    def indentation(self, node: Any) -> str:
        line: str = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def level_with(self, node: Any, other: Any) -> Change:
        """Indent a statement as far as another."""
        old, new = self.indentation(node), self.indentation(other)
        first = min(
            each.lineno for each in [node, *getattr(node, "decorator_list", ())]
        )
        lines = self.lines[first - 1 : node.end_lineno]
        moved = (new + line.removeprefix(old) for line in lines)
        return first, node.end_lineno, "\n".join(moved)


class WholeProgram:
    """The files that Python can read. `own` are the student's."""

    def __init__(
        self,
        own: Mapping[str, str],
        given: Mapping[str, str],
        patched: Collection[str] = (),
    ) -> None:
        """`patched` are the names that the tests replace, such as "random.randint"."""
        self.patched = patched
        self.own = list(_readable(own))
        every = [
            (file.name, node)
            for file in (*_readable(given), *self.own)
            for node in statements(file.tree)
            if isinstance(node, ast.ClassDef)
        ]
        self.classes = {node.name: (file, node) for file, node in every}
        self.methods_of = {c: methods(c) for _, c in every}
        self.fields_of = {c: fields(c) for _, c in every}
        self.methods = {name for each in self.methods_of.values() for name in each}
        self.fields = {name for each in self.fields_of.values() for name in each}

    def members(
        self, file: ParsedFile, node: ast.Attribute
    ) -> tuple[set[str], set[str]]:
        """The methods and the fields that the object before this dot may have."""
        if is_self(node.value) and (cls := file.around(node, ast.ClassDef)):
            return self.methods_of.get(cls, set()), self.fields_of.get(cls, set())
        return self.methods, self.fields


def _readable(files: Mapping[str, str]) -> Iterator[ParsedFile]:
    for name, text in files.items():
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if len(text) <= _LONGEST:
                yield _parsed(name, text)


@lru_cache(maxsize=32)  # the provided files are the same for everyone
def _parsed(name: str, text: str) -> ParsedFile:
    with warnings.catch_warnings(action="ignore"):
        return ParsedFile(name, text)


def methods(cls: ast.ClassDef) -> set[str]:
    defs = (node for node in cls.body if isinstance(node, ast.FunctionDef))
    return {node.name for node in defs if not node.decorator_list}


def fields(cls: ast.ClassDef) -> set[str]:
    """Properties count, since they are used without brackets."""
    defs = (node for node in cls.body if isinstance(node, ast.FunctionDef))
    return {
        node.attr
        for node in ast.walk(cls)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and is_self(node.value)
    } | {d.name for d in defs if "property" in map(ast.unparse, d.decorator_list)}


def is_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"


def names(node: ast.AST, use: type) -> set[str]:
    """The variables under a node that are read (ast.Load) or set (ast.Store)."""
    found = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {each.id for each in found if isinstance(each.ctx, use)}


def variables(function: ast.FunctionDef) -> set[str]:
    parameters = (each for each in ast.walk(function.args) if isinstance(each, ast.arg))
    return {each.arg for each in parameters} | names(function, ast.Store)


def own_nodes(node: ast.AST) -> Iterator[Any]:
    """A statement's own nodes, without its blocks or its annotations."""
    yield node
    for name, value in ast.iter_fields(node):
        is_block = name in BLOCKS and isinstance(value, list)
        if not is_block and name not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from own_nodes(child)


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
