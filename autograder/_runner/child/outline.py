"""Read a student's source with ast and black. Nothing here runs it."""

import ast
from itertools import zip_longest
from typing import Any

import black

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def outline(request: dict[str, Any]) -> dict[str, Any]:
    source = request["source"]
    try:
        tree = ast.parse(source)
        compile(tree, "", "exec", dont_inherit=True)  # finds a stray `return` too
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {"value": None}
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    functions = [
        (node.name, node.lineno, bool(ast.get_docstring(node)), _is_written(node))
        for scope in (tree, *classes)
        for node in scope.body
        if isinstance(node, _Function)
    ]
    managed = {name for cls in classes for name in _properties(cls)}
    fields = [
        (cls.name, name, line)
        for cls in classes
        for name, line in _fields(cls)
        if name not in managed
    ]
    change = _first_change_by_black(source) if request["black"] else None
    return {"value": (functions, fields, change)}


def _is_written(function: _Function) -> bool:
    return not all(
        isinstance(statement, ast.Pass | ast.Raise)
        or (
            isinstance(statement, ast.Expr)
            and isinstance(statement.value, ast.Constant)
        )
        for statement in function.body
    )


def _properties(cls: ast.ClassDef) -> list[str]:
    """Names for which `self.name = value` calls a setter, and makes no field."""
    names = []
    for node in cls.body:
        if isinstance(node, _Function) and node.decorator_list:
            names.append(node.name)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
            names += [ast.unparse(target) for target in node.targets]
    return names


def _fields(cls: ast.ClassDef) -> list[tuple[str, int]]:
    fields = [
        (node.attr, node.lineno)
        for node in ast.walk(cls)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and isinstance(node.value, ast.Name)
        and node.value.id == "self"
    ]
    if any("dataclass" in ast.unparse(each) for each in cls.decorator_list):
        fields += [
            (ast.unparse(node.target), node.lineno)
            for node in cls.body
            if isinstance(node, ast.AnnAssign)
            and not ast.unparse(node.target).isupper()
            and not any(
                v in ast.unparse(node.annotation) for v in ("ClassVar", "InitVar")
            )
        ]
    return fields


def _first_change_by_black(source: str) -> tuple[int, str, str] | None:
    formatted = black.format_str(source, mode=black.Mode())
    pairs = zip_longest(
        source.splitlines(True), formatted.splitlines(True), fillvalue=""
    )
    for number, (theirs, wanted) in enumerate(pairs, 1):
        if theirs != wanted:
            return number, theirs[:200], wanted[:200]
    return None
