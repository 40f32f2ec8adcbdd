"""Write a check's value as Python that gives the same value beside the student's code."""

import ast
import builtins
import inspect
import math
import sys
import textwrap
from collections.abc import Callable
from types import FunctionType

from autograder._errors import UserError

_WAY_ROUND = "Make it with student.run(...), or put it in checks/probes.py."

Special = Callable[[object], str]  # the name that a value has there already, or ""


def source_of(value: object, special: Special) -> str:
    return special(value) or literal_of(value, special)


def literal_of(value: object, special: Special) -> str:
    def inner(item: object) -> str:
        return source_of(item, special)

    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if type(value) is dict:
        return (
            "{" + ", ".join(f"{inner(k)}: {inner(v)}" for k, v in value.items()) + "}"
        )
    if type(value) is list:
        return f"[{', '.join(map(inner, value))}]"
    if type(value) is tuple:
        items = ", ".join(map(inner, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if type(value) is set or type(value) is frozenset:
        items = "{" + ", ".join(sorted(map(inner, value))) + "}" if value else ""
        return (
            items
            if items and type(value) is set
            else f"{type(value).__name__}({items})"
        )
    for plain in (bool, int, float, complex, str, bytes, range, slice, type(None)):
        if isinstance(value, plain):
            return str(plain.__repr__(value))  # type: ignore[call-arg]
    if isinstance(value, dict | list | tuple | set):  # such as a Counter
        kinds = (kind for kind in (dict, list, tuple, set) if isinstance(value, kind))
        return literal_of(next(kinds)(value), special)
    return _standard(value, special) or _function(value, special)


def _standard(value: object, special: Special) -> str:
    """A module, class or function of Python's own, or a method of a plain value."""
    name = getattr(value, "__qualname__", "")
    if inspect.ismodule(value):
        is_standard = value.__name__.partition(".")[0] in sys.stdlib_module_names
        imported = f"__import__('importlib').import_module({value.__name__!r})"
        return imported if is_standard else ""
    owner = getattr(value, "__self__", None)
    if inspect.isbuiltin(value) and isinstance(owner, list | dict | set | str):
        return f"{source_of(owner, special)}.{value.__name__}"
    module = getattr(getattr(value, "__objclass__", value), "__module__", None) or ""
    if (
        not name
        or "<" in name
        or module.partition(".")[0] not in sys.stdlib_module_names
    ):
        return ""
    if module == "builtins":
        return name if hasattr(builtins, name.partition(".")[0]) else ""
    return f"{_standard(sys.modules[module], special)}.{name}"


def _function(function: object, special: Special) -> str:
    """A lambda or def of the check's goes over as its source, with what it refers to."""
    if not isinstance(function, FunctionType):
        raise UserError(f"{function!r} cannot be passed to student code. {_WAY_ROUND}")
    node = _definition(function)
    known = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    read = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
    free = sorted(
        read & known.keys() - {*function.__code__.co_varnames, function.__name__}
    )
    values = [source_of(known[name], special) for name in free]
    node.args.defaults = [
        ast.parse(source_of(default, special), mode="eval").body
        for default in function.__defaults__ or ()
    ]
    if isinstance(node, ast.FunctionDef):
        node.decorator_list = []
        scope = ", ".join(
            f"{n!r}: {value}" for n, value in zip(free, values, strict=True)
        )
        define = f"exec({ast.unparse(node)!r}, scope) or scope[{node.name!r}]"
        return f"(lambda scope: {define})({{{scope}}})"
    if not free:
        return f"({ast.unparse(node)})"
    return f"(lambda {', '.join(free)}: {ast.unparse(node)})({', '.join(values)})"


def _definition(function: FunctionType) -> ast.Lambda | ast.FunctionDef:
    code = function.__code__
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    try:
        tree = ast.parse(textwrap.dedent("".join(inspect.findsource(code)[0])))
    except (OSError, SyntaxError):
        tree = ast.Module([], [])
    fitting = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and getattr(node, "name", "<lambda>") == code.co_name
        and node.lineno >= code.co_firstlineno
        and all(
            (node.lineno, node.col_offset) <= start
            and end <= (node.end_lineno or 0, node.end_col_offset or 0)
            for start, end in spans
        )
    ]
    changes = (n for f in fitting[-1:] for n in ast.walk(f))
    if not fitting or any(isinstance(n, ast.Nonlocal | ast.Global) for n in changes):
        raise UserError(
            f"The function {code.co_name} cannot be passed to student code. If it "
            f"counts calls with nonlocal, append to a list instead. Otherwise: {_WAY_ROUND}"
        )
    return fitting[-1]
