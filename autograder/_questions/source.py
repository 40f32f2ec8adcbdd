"""A student's file, by statement: what each line is part of, and what to show of it."""

import ast
import io
import textwrap
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from autograder._questions.records import Excerpt

Statement = ast.stmt | ast.ExceptHandler
Scope = ast.FunctionDef | ast.Module
Loop = ast.For | ast.While

_LONGEST = 100_000  # characters in a file


class SourceFile:
    def __init__(self, name: str, text: str, starter: str) -> None:
        """Raise SyntaxError if it does not parse."""
        self.name = name
        self.lines = text.split("\n")
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text)
        self._given = {line.strip() for line in starter.split("\n")}
        self._parents = {
            child: node
            for node in ast.walk(self.tree)
            for child in ast.iter_child_nodes(node)
        }
        # A line with several statements, like `if a: b`, belongs to the first.
        self._statements: dict[int, Statement] = {}
        self._nodes: dict[Statement, list[ast.AST]] = defaultdict(list)
        for node in ast.walk(self.tree):
            if isinstance(node, Statement):
                for line in _heading(node):
                    self._statements.setdefault(line, node)
            if statement := self.statement_at(getattr(node, "lineno", 0)):
                self._nodes[statement].append(node)
        self._shown = self._without_comments(text)

    def statement_at(self, line: int) -> Statement | None:
        return self._statements.get(line)

    def nodes(self, statement: Statement) -> list[ast.AST]:
        """Everything on its own lines, which leaves out the block beneath it."""
        return self._nodes[statement]

    def is_alone(self, statement: Statement) -> bool:
        """Whether no other statement shares its lines."""
        found = [node for node in self.nodes(statement) if isinstance(node, Statement)]
        return found == [statement]

    def is_given(self, statement: Statement) -> bool:
        """Whether it came with the starter."""
        return self.lines[statement.lineno - 1].strip() in self._given

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What it is inside, from the innermost out, as far as its function or file."""
        while not isinstance(node := self._parents[node], Scope):
            yield node
        yield node

    def scope_of(self, node: ast.AST) -> Scope:
        scope = list(self.around(node))[-1]
        assert isinstance(scope, Scope)
        return scope

    def function_at(self, line: int) -> ast.FunctionDef | None:
        """The function that starts on this line, with its def or a decorator."""
        found = self.statement_at(line)
        return found if isinstance(found, ast.FunctionDef) else None

    def expression_at(self, span: Collection[int | None]) -> ast.expr | None:
        """`span` is a first and last line, and a first and last column."""
        line = next(iter(span)) or 0
        statement = self.statement_at(line)
        for node in self.nodes(statement) if statement else ():
            if isinstance(node, ast.expr) and tuple(span) == (
                *(node.lineno, node.end_lineno),
                *(node.col_offset, node.end_col_offset),
            ):
                return node
        return None

    def is_unused(self, expression: ast.expr) -> bool:
        return isinstance(self._parents[expression], ast.Expr)

    def excerpt(self, first: int, last: int) -> Excerpt:
        numbers = [n for n in range(first, last + 1) if self._shown[n - 1].strip()]
        text = "\n".join(self._shown[n - 1].expandtabs(4) for n in numbers)
        lines = textwrap.dedent(text).split("\n")
        return Excerpt(self.name, tuple(zip(numbers, lines, strict=False)))

    def whole(self, node: Scope | Statement) -> Excerpt:
        if isinstance(node, ast.Module):
            return self.excerpt(1, len(self.lines))
        return self.excerpt(node.lineno, node.end_lineno or node.lineno)

    def without(self, statement: Statement) -> str:
        """The file with `pass` in its place, and every other line where it was."""
        first, last = statement.lineno, statement.end_lineno or statement.lineno
        indent = self.lines[first - 1].removesuffix(self.lines[first - 1].lstrip())
        gap = [indent + "pass", *[""] * (last - first)]
        return "\n".join([*self.lines[: first - 1], *gap, *self.lines[last:]])

    def _without_comments(self, text: str) -> list[str]:
        """A comment or docstring could give the answer away."""
        lines = self.lines.copy()
        with suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(io.StringIO(text).readline):
                if token.type == tokenize.COMMENT:
                    line, column = token.start
                    lines[line - 1] = lines[line - 1][:column].rstrip()
        for number, statement in self._statements.items():
            match statement:
                case ast.Expr(ast.Constant(str())) if self.is_alone(statement):
                    lines[number - 1] = ""
        return lines


def read_sources(
    files: Mapping[str, str], starter: Mapping[str, str]
) -> dict[str, SourceFile]:
    """Those of the files that parse."""
    sources = {}
    for name, text in files.items():
        if name.endswith(".py") and len(text) <= _LONGEST:
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                sources[name] = SourceFile(name, text, starter.get(name, ""))
    return sources


def contains(outer: Statement, inner: Statement) -> bool:
    return outer.lineno <= inner.lineno <= (outer.end_lineno or 0)


def is_print(statement: Statement) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False


def _heading(statement: Statement) -> range:
    """Its lines, less those of any block beneath it."""
    decorators = getattr(statement, "decorator_list", [])
    first = min(node.lineno for node in [statement, *decorators])
    if isinstance(statement, ast.Match):
        return range(first, (statement.subject.end_lineno or first) + 1)
    if body := getattr(statement, "body", None):
        return range(first, max(_heading(body[0]).start, statement.lineno + 1))
    return range(first, (statement.end_lineno or first) + 1)
