"""What each statement reads, sets and prints."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder._diagnosis.reading.source import (
    IN_PLACE,
    ParsedFile,
    is_docstring,
    own_nodes,
)
from autograder._records import Place
from autograder._runner.child.trees import statements

Line = tuple[str, int]  # a file, and a line's number
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.ClassDef, ast.FunctionDef)


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    file: str
    line: int
    last: int  # its last line, or that of its header
    function: str
    function_line: int  # 0 outside any function
    reads: list[str]  # variables, and fields with their dots
    sets: list[str]
    calls: list[str]
    texts: list[str]  # its strings, and the fixed parts of its f-strings
    test: int  # the line of the `if` or loop that it is under, or 0
    size: int  # the number of its operators, names and values

    @property
    def at(self) -> Line:
        return self.file, self.line

    @property
    def home(self) -> Line:
        """The def of its function, or line 0 of its file."""
        return self.file, self.function_line

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.function)

    @property
    def is_declaration(self) -> bool:
        return isinstance(self.node, _DECLARATIONS)


def statement_facts(file: ParsedFile) -> Iterator[Statement]:
    for node in statements(file.tree):
        if not isinstance(node, ast.stmt) or is_docstring(node):
            continue
        nodes = list(own_nodes(node))
        function = file.around(node, ast.FunctionDef)
        test = file.around(node, ast.If, ast.While, ast.For, ast.FunctionDef)
        values = [n.value for n in nodes if isinstance(n, ast.Constant)]
        reads, sets = _used(nodes, ast.Load), _used(nodes, ast.Store) + _changed(nodes)
        yield Statement(
            node,
            file.name,
            node.lineno,
            max([node.lineno, *(getattr(n, "end_lineno", 0) for n in nodes[1:])]),
            function.name if function else "",
            function.lineno if function else 0,
            reads + sets if isinstance(node, ast.AugAssign) else reads,
            sets,
            [_name(n.func).lstrip(".") for n in nodes if isinstance(n, ast.Call)],
            [value for value in values if isinstance(value, str)],
            test.lineno if test and test is not function else 0,
            sum(isinstance(n, ast.expr) and _name(n) != "self" for n in nodes),
        )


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
