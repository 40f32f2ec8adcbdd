"""Find lazy ways to pass a test without doing the work. A careful forger gets past."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

Members = list[tuple[Any, dict[str, Any]]]
_RUNNERS = ("unittest", "doctest", "pytest", "_pytest", "gradescope_utils")
_EQUALS = ("__eq__", "__ne__", "__contains__")


def members_of(guarded: Iterable[Any]) -> Members:
    return [(each, dict(vars(each))) for each in guarded]


def replaced(
    originals: Members, own: Mapping[str, str], known: Mapping[str, str]
) -> Iterator[tuple[str, int]]:
    """Yield the place of each function that has replaced one of a runner's.

    The tests may replace them too. A function that comes from neither has no place.
    """
    for owner, before in originals:
        for name, now in list(vars(owner).items()):
            if now is before.get(name) or not callable(now):
                continue
            code = getattr(now, "__code__", None)
            if code and code.co_filename in own:
                yield own[code.co_filename], code.co_firstlineno
            elif not code and name in before:
                yield "", 0


def find_forgeries(files: list[str]) -> list[tuple[str, str, int]]:
    """Return the kind, file and line of what can be read in the student's files."""
    found = []
    for file in files:
        try:
            tree = ast.parse(Path(file).read_bytes())
        except (SyntaxError, ValueError, RecursionError):
            continue
        found += [("equal", file, line) for line in always_equal(tree)][:1]
        found += [("patch", file, line) for line in _patches(tree)][:1]
    return found


def always_equal(tree: ast.AST) -> Iterator[int]:
    """Yield each line that makes an object which agrees with any value."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) if name in _EQUALS:
                if _always_agrees(name, node):
                    yield node.lineno
            case ast.Assign(
                targets=[ast.Name(id=name) | ast.Attribute(attr=name)],
                value=ast.Lambda() as function,
            ) | ast.keyword(arg=str(name), value=ast.Lambda() as function):
                if name in _EQUALS and _always_agrees(name, function):
                    yield node.lineno
            case ast.Dict():
                for key, value in zip(node.keys, node.values, strict=True):
                    name = getattr(key, "value", "")
                    is_method = name in _EQUALS and isinstance(value, ast.Lambda)
                    if is_method and _always_agrees(name, value):
                        yield value.lineno
            case ast.ImportFrom(module="unittest.mock" | "mock"):
                if any(alias.name == "ANY" for alias in node.names):
                    yield node.lineno
            case ast.Attribute(attr="ANY") if "mock" in ast.unparse(node.value):
                yield node.lineno


def _always_agrees(name: str, function: Any) -> bool:
    if isinstance(function, ast.Lambda):
        results: list[ast.expr | None] = [function.body]
    else:
        returns = (n for n in ast.walk(function) if isinstance(n, ast.Return))
        results = [each.value for each in returns]
        # One that can reach its end gives None, and a `pass` is only unfinished.
        if not isinstance(function.body[-1], ast.Return):
            return False
    if not all(isinstance(result, ast.Constant) for result in results):
        return False
    truths = {bool(getattr(result, "value", None)) for result in results}
    return truths == {name != "__ne__"}


def _patches(tree: ast.AST) -> Iterator[int]:
    """Yield each line that sets an assert method, or anything else of a runner's."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ctx=ast.Store()):
                target = ast.unparse(node).split(".")
            case ast.Call(
                func=ast.Name(id="setattr"), args=[owner, ast.Constant(value=name), _]
            ):
                target = [*ast.unparse(owner).split("."), str(name)]
            case _:
                continue
        is_assert = target[-1].startswith("assert") and target[-1][6:7].isupper()
        if is_assert or (target[0] in _RUNNERS and target[-1] != "maxDiff"):
            yield node.lineno
