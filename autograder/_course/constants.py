"""Read and replace the values of a Python file's top-level lines like RATE = 20."""

import ast
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from autograder._course.assignment import Values


def constants_in(source: str, names: Collection[str]) -> Values:
    """The value that the source gives to each of these names, if it gives one."""
    return {name: value for name, (_, value) in _assignments(source, names).items()}


def with_constants(source: str, values: Mapping[str, object]) -> str:
    """The source with these values in place of its own. The layout is kept."""
    data = source.encode()  # the parser counts columns in bytes
    line_starts = [0, 0, *(match.end() for match in re.finditer(b"\n", data))]
    for name, (node, value) in reversed(_assignments(source, values).items()):
        if value != values[name]:
            start = line_starts[node.lineno] + node.col_offset
            end = line_starts[node.end_lineno or 0] + (node.end_col_offset or 0)
            new = literal(values[name], as_tuple=isinstance(node, ast.Tuple))
            data = data[:start] + new.encode() + data[end:]
    return data.decode()


def literal(value: object, *, as_tuple: bool = True) -> str:
    """Python for a parameter's value, spelt as black would spell it."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, list):
        return repr(value)
    items = ", ".join(literal(item, as_tuple=as_tuple) for item in value)
    if not as_tuple:
        return f"[{items}]"
    return f"({items},)" if len(value) == 1 else f"({items})"


def _assignments(
    source: str, names: Collection[str]
) -> dict[str, tuple[ast.expr, object]]:
    """The first plain value given to each name, in the order of the lines."""
    if not any(name in source for name in names):
        return {}
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return {}  # whatever runs the file will say so
    found: dict[str, tuple[ast.expr, object]] = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=node) | ast.AnnAssign(
                target=ast.Name(id=name), value=ast.expr() as node
            ) if (name in names and name not in found):
                with suppress(ValueError, TypeError):  # it is worked out, not written
                    # Through JSON, tuples become lists, as they are in TOML.
                    found[name] = node, json.loads(json.dumps(ast.literal_eval(node)))
    return found
