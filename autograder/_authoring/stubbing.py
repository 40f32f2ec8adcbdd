"""Make students' copies of files that have no solution markers."""

import ast
import builtins
import re
from collections.abc import Collection

import black

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def stub_of(solution: str, tests: str) -> str:
    """Only the values and the def and class lines that the tests name, so that no design leaks."""
    named = set(re.findall(r"\w+", tests)) | {"__init__"}
    tree = ast.parse(solution)
    docstring = tree.body[:1] if ast.get_docstring(tree) else []
    values = [
        ast.parse(f"{target.id} = None").body[0]
        for node in tree.body
        for target in getattr(node, "targets", [getattr(node, "target", None)])
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(target, ast.Name)
        if re.search(rf"(\.|import .*\b){target.id}\b", tests)
    ]
    body = [*docstring, *values, *_signatures(tree.body, named)]
    text = ast.unparse(ast.Module(body, [])) or "# Write your program here."
    return black.format_str(text, mode=black.Mode())


def _signatures(body: list[ast.stmt], named: Collection[str]) -> list[ast.stmt]:
    kept: list[ast.stmt] = []
    for node in body:
        if not isinstance(node, _Function | ast.ClassDef) or node.name not in named:
            continue
        docstring = node.body[:1] if ast.get_docstring(node) else []
        node.decorator_list = [d for d in node.decorator_list if _is_built_in(d)]
        if isinstance(node, ast.ClassDef):
            node.bases = [base for base in node.bases if _is_built_in(base)]
            node.keywords = []
            node.body = [*docstring, *_signatures(node.body, named)] or [ast.Pass()]
        else:
            _drop_what_needs_imports(node)
            node.body = [*docstring, ast.Raise(ast.Name("NotImplementedError"))]
        kept.append(node)
    return kept


def _drop_what_needs_imports(function: _Function) -> None:
    arguments = function.args
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg) and not _is_built_in(each.annotation):
            each.annotation = None
    if not _is_built_in(function.returns):
        function.returns = None
    nothing = ast.Constant(None)
    arguments.defaults = [d if _is_built_in(d) else nothing for d in arguments.defaults]
    arguments.kw_defaults = [
        d if _is_built_in(d) else nothing for d in arguments.kw_defaults
    ]


def _is_built_in(node: ast.AST | None) -> bool:
    names = [n.id for n in ast.walk(node) if isinstance(n, ast.Name)] if node else []
    return all(hasattr(builtins, name) for name in names)


def without_tests(source: str, names: Collection[str]) -> str:
    """Cut out the functions with these names, such as "Class::test" or "test"."""
    lines = source.split("\n")
    tree = ast.parse(source)
    scopes = [("", tree.body)]
    scopes += [
        (f"{n.name}::", n.body) for n in tree.body if isinstance(n, ast.ClassDef)
    ]
    cut = [
        node
        for prefix, body in scopes
        for node in body
        if isinstance(node, _Function) and prefix + node.name in names
    ]
    if len(cut) < len(names):
        raise LookupError
    for node in sorted(cut, key=lambda node: -node.lineno):
        first = min(each.lineno for each in (node, *node.decorator_list))
        indent = lines[first - 1][: node.col_offset]
        lines[first - 1 : node.end_lineno] = [f"{indent}pass  # a hidden test"]
    return "\n".join(lines)
