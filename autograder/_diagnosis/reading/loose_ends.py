"""What a left-out statement leaves behind, such as a parameter that nothing uses.

Correct code has loose ends too, so one only adds to the suspicion of its function.
"""

import ast
from collections.abc import Iterator

from autograder._diagnosis.reading.source import ParsedFile, is_docstring, names
from autograder._runner.child.trees import statements


def loose_end(file: ParsedFile, function: ast.FunctionDef) -> str:
    return next(_loose_ends(file, function), "")


def _loose_ends(file: ParsedFile, function: ast.FunctionDef) -> Iterator[str]:
    name, body = function.name, list(statements(function))
    if all(is_docstring(s) or _does_nothing(s) for s in body):
        yield f"`{name}` does nothing yet."
    read = names(function, ast.Load)
    for each in function.args.args:
        is_python_s = name in ("__exit__", "__format__", "__set_name__")
        if each.arg not in {*read, "self", "cls"} and not is_python_s:
            yield f"`{name}` never uses its parameter `{each.arg}`."
    shared = {
        n for s in body if isinstance(s, ast.Global | ast.Nonlocal) for n in s.names
    }
    assignments = [s for s in body if isinstance(s, ast.Assign | ast.AugAssign)]
    for each_set in assignments:
        for variable in sorted(names(each_set, ast.Store) - read - shared - {"_"}):
            if isinstance(each_set, ast.AugAssign) or _sets_one_name(each_set):
                yield f"`{name}` sets `{variable}`, but never uses its value."
    for each_set in assignments:
        is_added_to = isinstance(each_set, ast.AugAssign)
        for variable in (
            sorted(names(each_set, ast.Store) & shared) if is_added_to else ()
        ):
            yield f"`{variable}` keeps its value from one call of `{name}` to the next."
    loops = [s for s in body if isinstance(s, ast.While | ast.For)]
    for loop in loops:
        for start in assignments:
            variable = _starting_value(start, function)
            if variable in names(loop, ast.Load) and start.lineno < loop.lineno:
                yield f"`{variable}` never changes in the loop on line {loop.lineno}."
    for start in assignments:
        if (variable := _stays_empty(start, file, function)) and loops:
            yield f"`{variable}` starts empty, and nothing is ever put in it."
    returns = function.returns
    is_generator = any(
        isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(function)
    )
    gives_a_value = any(isinstance(s, ast.Return) and s.value for s in body)
    is_promised = returns is not None and "None" not in file.text(returns)
    if is_promised and not (gives_a_value or is_generator):
        yield f"`{name}` has no `return` with a value."


def _does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Return) and not node.value
    )


def _sets_one_name(node: ast.Assign) -> bool:
    return all(isinstance(target, ast.Name) for target in node.targets)


def _stays_empty(node: ast.stmt, file: ParsedFile, function: ast.FunctionDef) -> str:
    """The variable, if this makes it empty and its only other use is to be returned."""
    match node:
        case ast.Assign(
            targets=[ast.Name(id=name)],
            value=ast.List(elts=[]) | ast.Dict(keys=[]) | ast.Constant(value=""),
        ):
            uses = (n for n in ast.walk(function) if getattr(n, "id", "") == name)
            users = [
                file.parent[each] for each in uses if file.parent[each] is not node
            ]
            return name if all(isinstance(u, ast.Return) for u in users) else ""
    return ""


def _starting_value(node: ast.stmt, function: ast.FunctionDef) -> str:
    """The variable, if this starts it at 0 or 1 and nothing else ever sets it."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=0 | 1)):
            stores = (
                each
                for each in ast.walk(function)
                if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            )
            return name if [each.id for each in stores].count(name) == 1 else ""
    return ""
