"""What each statement reads and sets, so that a value can be followed back."""

import ast
from collections.abc import Iterator
from typing import Any

from autograder._diagnosis.reading.source import (
    IN_PLACE,
    ParsedFile,
    is_docstring,
    own_nodes,
)
from autograder._runner.child.trees import statements


def statement_facts(file: ParsedFile) -> Iterator[dict[str, Any]]:
    """The keys are the fields of _locating.reading.Statement."""
    for node in statements(file.tree):
        if not isinstance(node, ast.stmt) or is_docstring(node):
            continue
        nodes = list(own_nodes(node))
        function = file.around(node, ast.FunctionDef)
        test = file.around(node, ast.If, ast.While, ast.FunctionDef)
        value = getattr(node, "value", None)
        yield {
            "file": file.name,
            "line": node.lineno,
            "last": max(
                [node.lineno, *(getattr(n, "end_lineno", 0) for n in nodes[1:])]
            ),
            "kind": type(node).__name__,
            "function": function.name if function else "",
            "function_line": function.lineno if function else 0,
            "reads": _used(nodes, ast.Load),
            "sets": _used(nodes, ast.Store) + _changed(nodes),
            "gives": "" if isinstance(node, ast.AugAssign) else _origin(value),
            "test": test.lineno if test and test is not function else 0,
        }


def _used(nodes: list[Any], use: type) -> list[str]:
    """A field is named with its dot. Setting an item counts as setting its holder."""
    found = (n for n in nodes if isinstance(getattr(n, "ctx", None), use))
    holders = (n.value if isinstance(n, ast.Subscript) else n for n in found)
    # A comprehension's variables are its own, even if others have their names.
    loops = (n.target for n in nodes if isinstance(n, ast.comprehension))
    inner = {_name(n) for target in loops for n in ast.walk(target)}
    return sorted(set(map(_name, holders)) - {"", "self", *inner})


def _changed(nodes: list[Any]) -> list[str]:
    """The lists that it changes by calling their methods."""
    methods = (n for n in nodes if isinstance(n, ast.Attribute))
    return [_name(n.value) for n in methods if n.attr in IN_PLACE or n.attr == "pop"]


def _name(node: object) -> str:
    if isinstance(node, ast.Attribute):
        return f".{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _origin(value: ast.AST | None) -> str:
    if isinstance(value, ast.Call):
        return f"{_name(value.func).lstrip('.')}()"
    if isinstance(value, ast.Constant) and isinstance(value.value, bool):
        return str(value.value)
    return _name(value)
