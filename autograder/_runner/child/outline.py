"""List the functions and fields in a student's source."""

import ast
from typing import Any

from .trees import statements

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def outline(source: str) -> tuple[list[Any], list[Any]] | None:
    """None if Python cannot read it."""
    try:
        tree = ast.parse(source)
        compile(tree, "", "exec", dont_inherit=True)  # finds a stray `return` too
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    classes = [node for node in statements(tree) if isinstance(node, ast.ClassDef)]
    bodies = [tree.body, *(cls.body for cls in classes)]
    functions = [
        (node.name, node.lineno, bool(ast.get_docstring(node)), _is_written(node))
        for body in bodies
        for node in body
        if isinstance(node, _Function)
    ]
    managed = {name for cls in classes for name in _properties(cls)}
    fields = [
        (cls.name, name, line)
        for cls in classes
        for name, line in _fields(cls)
        if name not in managed
    ]
    return functions, fields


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
        elif isinstance(node, ast.Assign) and _may_make_properties(node.value):
            targets = (each for target in node.targets for each in ast.walk(target))
            names += [each.id for each in targets if isinstance(each, ast.Name)]
    return names


def _may_make_properties(value: ast.expr) -> bool:
    return any(isinstance(node, ast.Call) for node in ast.walk(value))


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
