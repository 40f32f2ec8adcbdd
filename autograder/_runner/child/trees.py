"""Small helpers for reading a syntax tree."""

import ast
from collections.abc import Iterator
from typing import Any


def statements(node: ast.AST) -> Iterator[Any]:
    """Much quicker than ast.walk, which goes into every expression."""
    for name in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, name, ()):
            yield child
            yield from statements(child)
