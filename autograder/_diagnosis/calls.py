"""What a line of a check asks of the student's code."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

_SPECIAL = {
    **{name: f"__{name}__" for name in ("len", "str", "repr", "bool", "iter", "next")},
    **dict.fromkeys(("list", "tuple", "set"), "__iter__"),
}


class Call(NamedTuple):
    """A line that a check ran, and its value."""

    code: str = ""
    value: object = None


def parsed(code: str) -> ast.stmt | None:
    """The first statement of a check's code. The header of a block will do."""
    for text in (code, f"{code.rstrip()}\n    pass"):
        try:
            return next(iter(ast.parse(text).body), None)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def function_behind(code: str) -> str:
    """The function that answers this line, in the form that find_definition takes."""
    match parsed(code):
        case ast.Assign(targets=[ast.Attribute(attr=name)]):
            return f"{name}.{name}"  # a property's second def is its setter
        case ast.Assign(value=value) | ast.Expr(value=value):
            return _function_behind(value)
    return ""


def _function_behind(node: ast.expr) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name), args=[ast.Call() as inner]) if (
            name in _SPECIAL or name == "sorted"
        ):
            return _function_behind(inner)
        case ast.Call(func=ast.Name(id=name)) if name in _SPECIAL:
            return _SPECIAL[name]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return f"{name}.__init__" if name[:1].isupper() else name
        case ast.Attribute(attr=name):
            return name
        case ast.ListComp(elt=ast.Name()):
            return "__iter__"
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return "__contains__"
    return ""


def field_read_by(code: str) -> str:
    """The field, if this line only reads one, as in `chain.head.next`."""
    match parsed(code):
        case ast.Expr(value=ast.Attribute(attr=name)) if "(" not in code:
            return name
    return ""


def last_method_call(calls: Sequence[Call]) -> str:
    for call in reversed(calls):
        match parsed(call.code):
            case ast.Expr(value=ast.Call(func=ast.Attribute())):
                return call.code
    return ""
