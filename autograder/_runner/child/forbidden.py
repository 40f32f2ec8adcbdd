"""Find where a student's files use a name or a module that the assignment forbids."""

import ast
from collections.abc import Iterator
from pathlib import Path


def find_forbidden(
    files: list[str], forbidden: list[str]
) -> list[tuple[str, int, str]]:
    """The file, line and name of the first use in each file."""
    trees = {file: tree for file in files if (tree := _parsed(file))}
    # A function that the student wrote, and called sort, is not Python's sort.
    own = {name for tree in trees.values() for name in _defined(tree)}
    found = []
    for file, tree in trees.items():
        uses = [
            (line, name)
            for line, name, is_import in _used(tree)
            if name in forbidden and (is_import or name not in own)
        ]
        found += [(file, *min(uses))] if uses else []
    return found


def _parsed(file: str) -> ast.Module | None:
    try:
        return ast.parse(Path(file).read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return None


def _defined(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg


def _used(tree: ast.Module) -> Iterator[tuple[int, str, bool]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node.lineno, node.id, False
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield node.lineno, node.attr, False
            yield node.lineno, ast.unparse(node), False  # such as math.sqrt
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None) or ""
            for alias in node.names:
                whole = f"{module}.{alias.name}".strip(".")
                for name in (whole, *whole.split(".")):
                    yield node.lineno, name, True
