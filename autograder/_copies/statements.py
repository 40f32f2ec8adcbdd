"""Reduce a program to what is left without its names, comments and layout."""

import ast
import re
import warnings
import zlib
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SAY_NOTHING = (ast.Import, ast.ImportFrom, ast.Pass, ast.Global, ast.Nonlocal)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_TYPE_HINTS = ("annotation", "returns", "type_params", "type_comment")
_PASSED_OVER = {*_BLOCKS, *_TYPE_HINTS, "ctx"}


class Statement(NamedTuple):
    first: int  # line
    last: int
    size: int  # its names, values and operations
    form: int  # the same whatever its names, numbers and strings
    exact: int  # the same whatever its names


class Block(NamedTuple):
    """A function, or the statements of a class or file that are in no function."""

    file: str
    statements: tuple[Statement, ...]


def read_blocks(files: Mapping[str, str]) -> list[Block]:
    trees = {name: _parsed(source) for name, source in files.items()}
    chosen = {name for tree in trees.values() if tree for name in _chosen_names(tree)}
    blocks = []
    for name, tree in trees.items():
        found = _blocks(tree, chosen) if tree else [_plain_lines(files[name])]
        blocks += [Block(name, tuple(block)) for block in found if block]
    return blocks


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _chosen_names(tree: ast.Module) -> Iterator[str]:
    """The names that the author made up, unlike `len` and `append`."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                yield name
            case ast.arg(name) | ast.alias(asname=str(name)):
                yield name
            case _ if name := getattr(node, "name", ""):  # as of a def or an import
                yield name


def _blocks(tree: ast.Module, chosen: Collection[str]) -> list[list[Statement]]:
    blocks: list[list[Statement]] = [[]]
    todo: list[tuple[ast.AST, list[Statement], str]] = [(tree, blocks[0], "")]
    while todo:
        node, block, within = todo.pop()
        if isinstance(node, _SCOPES):
            blocks.append(block := [])
            within = ""
        inner = [
            (child, block, f"{within}/{field}")
            for field in _BLOCKS
            for child in getattr(node, field, ())
        ]
        todo += reversed(inner)
        if node is not tree and not _says_nothing(node):
            block.append(_statement(node, within, chosen))
    return blocks


def _says_nothing(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
    return isinstance(node, _SAY_NOTHING)


def _statement(node: ast.AST, within: str, chosen: Collection[str]) -> Statement:
    """Only the heading of a statement that has others inside it."""
    form: list[str] = []
    values: list[str] = [within]
    lines: list[int] = []
    todo = [node]
    while todo:
        part = todo.pop()
        if hasattr(part, "lineno") and hasattr(part, "end_lineno"):
            is_heading = part is node and hasattr(part, "body")
            lines += [part.lineno] if is_heading else [part.lineno, part.end_lineno]
        match part:
            case ast.Constant(value):
                form.append(type(value).__name__)
                values.append(hex(value) if type(value) is int else ascii(value))
            case ast.Name(name) | ast.Attribute(attr=name):
                form.append(type(part).__name__ + ("" if name in chosen else name))
            case ast.AnnAssign():
                form.append("Assign")
            case _:
                form.append(type(part).__name__)
        for field, value in ast.iter_fields(part):
            # A lambda and `a if b else c` have a body too, but no statements.
            if field not in _PASSED_OVER or (
                field in _BLOCKS and isinstance(value, ast.expr)
            ):
                children = value if isinstance(value, list) else [value]
                todo += [each for each in children if isinstance(each, ast.AST)]
    return Statement(min(lines), max(lines), len(form), _sum(form), _sum(form + values))


def _plain_lines(source: str) -> list[Statement]:
    """For a file that does not parse: each line's symbols, with every word alike."""
    statements = []
    for number, line in enumerate(source.split("\n"), 1):
        code = line.partition("#")[0].replace("'", '"')
        if symbols := re.findall(r"\S", re.sub(r"[^\W\d]\w*", "_", code)):
            checksum = _sum(symbols)
            statements.append(
                Statement(number, number, len(symbols) // 2, checksum, checksum)
            )
    return statements


def _sum(words: list[str]) -> int:
    return zlib.crc32(" ".join(words).encode(errors="replace"))
