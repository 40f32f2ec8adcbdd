"""Every small change that might mend a statement, each with the odds against it.

Odds of 1 are for the commonest slips, such as <= for <.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from autograder._diagnosis.reading.source import (
    BLOCKS,
    Change,
    ParsedFile,
    WholeProgram,
    is_docstring,
    is_self,
    names,
    own_nodes,
    variables,
)

Edits = Iterator[tuple[float, Change]]
_OPERATORS: dict[str, dict[str, float]] = {
    "<=": {"<": 1, ">=": 3, "==": 4, ">": 4},
    ">=": {">": 1, "<=": 3, "==": 3, "<": 4},
    "<": {"<=": 2, ">": 2, "==": 4, ">=": 4, "!=": 6},
    ">": {">=": 2, "<": 2, "==": 4, "<=": 4, "!=": 6},
    "==": {"!=": 2, ">=": 3, "<=": 3, ">": 4, "<": 4, "in": 5},
    "!=": {"==": 2, "<": 4, ">": 4},
    "is": {"is not": 2, "==": 3},
    "is not": {"is": 2, "!=": 3},
    "in": {"not in": 2},
    "not in": {"in": 2},
    "and": {"or": 1},
    "or": {"and": 1},
    "+": {"-": 2, "*": 4},
    "-": {"+": 2},
    "*": {"+": 3, "**": 4, "/": 4},
    "/": {"//": 1, "%": 2, "*": 3},
    "//": {"/": 2, "%": 2},
    "%": {"//": 2},
    "^": {"**": 1},
    "+=": {"-=": 2, "=": 3},
    "-=": {"+=": 1.5, "=": 4},
    "*=": {"+=": 2},
    "=": {"+=": 2, "-=": 5},
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "int": "float"}
_ITEMS = ("data", "value", "item")  # the usual names for what a node holds
_KEYWORDS = {"if": ("while", "elif"), "elif": ("if",), "while": ("if",)}


class SmallEdits:
    def __init__(self, file: ParsedFile, program: WholeProgram, wanted: str) -> None:
        """`wanted` is what the failing check said. Its numbers and words are tried."""
        self._file, self._program = file, program
        self._unread: dict[ast.FunctionDef, list[str]] = {}
        self._numbers = list(dict.fromkeys(re.findall(r"\b\d{1,6}\b", wanted)))[:8]
        # A number that the check speaks of, and the file lacks, may be mistyped there.
        has = [str(n.value) for n in file.nodes if isinstance(n, ast.Constant)]
        self._literals = has
        self._absent_numbers = set(self._numbers) - set(has)
        self._words = sorted(set(re.findall(r"[A-Za-z]\w*", wanted)))
        top = [each for each in file.tree.body if isinstance(each, ast.Assign)]
        self._constants = {name for each in top for name in names(each, ast.Store)}
        self._functions = {
            each.name for each in file.tree.body if isinstance(each, ast.FunctionDef)
        }

    def within(self, statement: Any) -> Edits:
        for node in own_nodes(statement):
            for odds, text in self._replacements(node):
                yield odds, self._file.replaced(node, text)
            yield from self._operators(node)

    def _replacements(self, node: Any) -> Iterator[tuple[float, str]]:
        file = self._file
        if not isinstance(node, ast.expr | ast.stmt) or is_docstring(node):
            return
        text, user = file.text(node), file.parent[node]
        if isinstance(node, ast.stmt):
            yield from self._statement(node, text)
            return
        if isinstance(node, ast.Constant) and not isinstance(user, ast.JoinedStr):
            yield from ((1.5, name) for name in self._never_read(node))
        match node:
            case ast.Constant(value=bool(value)):
                yield 1.5, str(not value)
            case ast.Constant(value=int(value)):
                # Few write 0 by mistake, or a number that the check itself speaks of.
                is_meant = not value or (value > 2 and str(value) in self._numbers)
                odds = 2.4 if is_meant else 1.5
                yield odds, str(value + 1)
                yield odds if value else 4, str(value - 1)
                if isinstance(user, ast.Return):
                    yield 2, "0"
                # A small number is mostly a start or a step, but not in these places.
                is_in_a_table = (
                    isinstance(user, ast.Dict)
                    and node in user.values
                    and not file.around(node, ast.FunctionDef)
                )
                is_a_value = value > 2 or is_in_a_table or isinstance(user, ast.Return)
                for number in self._numbers:
                    if is_a_value and number in self._absent_numbers:
                        yield 1.2, number
                    else:
                        yield 2 if is_in_a_table else 2.5, number
                yield from ((4, number) for number in ("0", "1", str(value * 10)))
            case ast.Constant(value=None) if isinstance(user, ast.Return):
                yield from ((2.5, number) for number in self._numbers)
            case ast.Constant(value=str(value)) if not isinstance(user, ast.JoinedStr):
                yield from self._strings(value, text)
            case ast.UnaryOp(operand=operand):
                yield 1.5, file.text(operand)
            case ast.BinOp(left=left, right=right):
                yield 1.8 if isinstance(right, ast.Constant) else 5, file.text(left)
                if isinstance(node.op, ast.Sub | ast.Div | ast.Add):
                    swapped = ast.BinOp(right, node.op, left)
                    yield 5, f"({ast.unparse(swapped)})"
            case ast.BoolOp(values=values):
                yield from ((5, file.text(each)) for each in values)
            case ast.IfExp(test=test, body=body, orelse=other):
                yield 4, ast.unparse(ast.IfExp(test, other, body))
            case ast.Call():
                yield from self._call(node, text)
            case ast.Name(id=name) if name == text and name != "self":
                yield from self._name(node)
            case ast.Attribute(attr=name) if text.endswith(name):
                yield from self._attribute(node, text.removesuffix(name))
        if node is getattr(user, "test", None) and not isinstance(node, ast.Compare):
            yield 2.5, f"not ({text})"
        if _is_a_count(node, user) and not isinstance(node, ast.Constant | ast.Slice):
            yield from ((3, f"{text} + 1"), (3, f"{text} - 1"))

    def _never_read(self, node: ast.AST) -> list[str]:
        """The parameters and variables that the function around it has no use for."""
        if not (function := self._file.around(node, ast.FunctionDef)):
            return []
        if function not in self._unread:
            unread = variables(function) - names(function, ast.Load)
            self._unread[function] = sorted(unread - {"self", "_"})
        return self._unread[function]

    def _strings(self, value: str, text: str) -> Iterator[tuple[float, str]]:
        for word in re.findall(r"[A-Za-z]\w*", value)[:6]:
            if word not in self._words:
                for near in get_close_matches(word, self._words, 2, 0.6):
                    yield 2, text.replace(word, near)
        if value.isalpha() and self._literals.count(value) > 1:
            # One of a table's entries may have been copied, and left unchanged.
            alike = (w for w in self._words if w.istitle() == value.istitle())
            absent = [w for w in alike if w not in self._literals]
            yield from ((3, repr(word)) for word in absent[:8])
        if len(value) < 3:
            yield from ((4, '" "'), (4, '""'))

    def _call(self, node: ast.Call, text: str) -> Iterator[tuple[float, str]]:
        called, arguments = self._file.text(node.func), node.args
        given = [self._file.text(each) for each in (*arguments, *node.keywords)]
        if len(arguments) == 2:
            yield 3, f"{called}({', '.join([given[1], given[0], *given[2:]])})"
        if len(given) == 1 and called != "print":
            yield 5, given[0]
        if len(given) > 1:
            yield 4, f"{called}({', '.join(given[:-1])})"
            yield 6, f"{called}({', '.join(given[1:])})"
        if not given:
            yield 6, called
        if called == "print":
            yield 4, f"print({', '.join([*given, 'end=str()'])})"
        elif called in ("sorted", "range") or called.endswith(".sort"):
            extra = [*given, "reverse=True"] if called != "range" else ["1", *given]
            yield 4, f"{called}({', '.join(extra)})"
        elif function := self._file.around(node, ast.FunctionDef):
            for name in sorted(variables(function) - {"self", *given})[:4]:
                yield 8, f"{called}({', '.join([*given, name])})"

    def _name(self, node: ast.Name) -> Iterator[tuple[float, str]]:
        file, name = self._file, node.id
        function, cls = (file.around(node, k) for k in (ast.FunctionDef, ast.ClassDef))
        local = variables(function) - {"self"} if function else set()
        if name in _OPPOSITES:
            yield 2, _OPPOSITES[name]
        if name.endswith(("Error", "Exception")):
            yield from ((1, word) for word in self._words if word.endswith("Error"))
        if name in self._program.classes:
            yield 5, f"{name}()"
        if cls:
            own = self._program.fields_of[cls] | self._program.methods_of[cls]
            yield from ((3, f"self.{n}") for n in (name, f"_{name}") if n in own)
        pools = [p for p in (local, self._constants, self._functions) if name in p]
        is_read = isinstance(node.ctx, ast.Load)
        likely = set(self._never_read(node))
        if assignment := file.around(node, ast.Assign):  # as in `b = a + 1`
            likely |= {*_near(name, names(assignment, ast.Store))}
        for other in sorted(set().union(*pools) - {name}):
            odds = 2 if other in likely else 3.5
            yield odds if is_read else 6, other
        if not pools:
            yield from ((1, near) for near in _near(name, local | self._constants))
        if name in local and is_read:
            yield from self._one_field_more(node, name)

    def _attribute(
        self, node: ast.Attribute, start: str
    ) -> Iterator[tuple[float, str]]:
        methods, fields = self._program.members(self._file, node)
        is_called = getattr(self._file.parent[node], "func", None) is node
        pool = methods if is_called else fields
        if not is_self(node.value):
            pool = {name for name in pool if not name.startswith("_")}
        near = _near(node.attr, pool)
        kin = self._kin(node.attr)
        function = self._file.around(node, ast.FunctionDef)
        for other in sorted(pool - {node.attr}):
            if other in near or other in kin or is_self(node.value):
                is_namesake = function and function.name.endswith(other.lstrip("_"))
                yield 1.5 if is_namesake else 2 if other in near else 3, start + other
        if not is_called and not is_self(node.value):
            yield 3, self._file.text(node.value)
        if not is_called and isinstance(node.ctx, ast.Load):
            yield from self._one_field_more(node, start + node.attr)
            yield 7, "None"

    def _kin(self, name: str) -> set[str]:
        """The other members of each class that has this one."""
        program = self._program
        groups = (*program.fields_of.values(), *program.methods_of.values())
        return {other for group in groups if name in group for other in group}

    def _one_field_more(self, node: Any, text: str) -> Iterator[tuple[float, str]]:
        user = self._file.parent[node]
        if not isinstance(user, ast.Attribute):
            public = sorted(n for n in self._program.fields if not n.startswith("_"))
            for name in public[:8]:
                is_a_node_for_its_item = isinstance(user, ast.Return) and name in _ITEMS
                yield 2 if is_a_node_for_its_item else 7, f"{text}.{name}"

    def _statement(self, node: Any, text: str) -> Iterator[tuple[float, str]]:
        file = self._file
        word, _, rest = text.partition(" ")
        match node:
            case ast.If() | ast.While():
                for other in _KEYWORDS.get(word, ()):
                    if not (
                        other == "while" and node.orelse
                    ):  # nobody means while-else
                        yield 5, f"{other} {rest}"
            case ast.Expr(value=value) if file.around(node, ast.FunctionDef):
                is_print = text.startswith("print")
                if not is_print:  # returning a print could only skip what follows
                    yield 4 if file.after(node) else 1.5, f"return {text}"
                if isinstance(value, ast.Call) and not is_print:
                    yield 6, f"print({text})"
            case ast.Return(value=None):
                yield from ((4, "break"), (4, "continue"), (4, "return 0"))
            case ast.Return():
                yield from ((6, f"print({rest}, end='')"), (6, f"yield {rest}"))
            case ast.Break() | ast.Continue():
                yield 2, "continue" if isinstance(node, ast.Break) else "break"
            case ast.Assign(targets=[target], value=ast.Name() | ast.Attribute()):
                yield 3, f"{file.text(node.value)} = {file.text(target)}"
        if not hasattr(node, "body"):
            yield 1.5 if text.startswith("print") else 4.5, "pass"

    def _operators(self, node: Any) -> Edits:
        match node:
            case ast.Compare():
                operands = [node.left, *node.comparators]
            case ast.BoolOp():
                operands = node.values
            case ast.BinOp():
                operands = [node.left, node.right]
            case ast.AugAssign(target=target) | ast.Assign(targets=[target]):
                operands = [target, node.value]
            case _:
                return
        for left, right in zip(operands, operands[1:], strict=False):
            both = ast.Pass(
                lineno=left.lineno,
                col_offset=left.col_offset,
                end_lineno=right.end_lineno,
                end_col_offset=right.end_col_offset,
            )
            first, last = self._file.text(left), self._file.text(right)
            between = self._file.text(both).removeprefix(first).removesuffix(last)
            old = between.strip("() \n\\")
            for new, odds in _OPERATORS.get(old, {}).items():
                text = first + between.replace(old, f" {new} ") + last
                yield odds, self._file.replaced(both, text)

    def moves(self, node: Any) -> Edits:
        """Out of its block, into the block above it, or past the next statement."""
        file = self._file
        holder, block, later = file.parent[node], file.block_of(node), file.after(node)
        is_nested = isinstance(holder, ast.If | ast.For | ast.While) and len(block) > 1
        if is_nested and not later and node.end_lineno == holder.end_lineno:
            yield 2.5, file.level_with(node, holder)
        above = block[block.index(node) - 1] if node is not block[0] else None
        while isinstance(above, ast.If | ast.For | ast.While):
            above = next(b for n in BLOCKS[::-1] if (b := getattr(above, n, None)))[-1]
            yield 3, file.level_with(node, above)
        if later and not isinstance(node, ast.FunctionDef) and not is_docstring(node):
            gap = f"\n{file.indentation(node)}"
            yield 5, file.replaced(
                node, file.text(later) + gap + file.text(node), later
            )

    def additions(self, node: Any) -> Edits:
        """One more line after a statement: a return, or one like a line elsewhere."""
        file = self._file
        function = file.around(node, ast.FunctionDef)
        later = file.after(node)
        if not function or isinstance(node, ast.Return | ast.Raise):
            return
        lines: dict[str, float] = {}
        if node is function.body[-1]:
            lines |= {f"return {n}": 3 for n in sorted(names(function, ast.Store))}
        cls = file.around(node, ast.ClassDef)
        if cls and (not later or isinstance(later, ast.Return)):
            local = variables(function)
            lines |= {
                file.text(each): 9
                for each in ast.walk(cls)
                if isinstance(each, ast.Assign | ast.AugAssign)
                and not names(each, ast.Store)
                and names(each, ast.Load) <= local
            }
        last = file.lines[node.end_lineno - 1]
        for line, odds in lines.items():
            text = f"{last}\n{file.indentation(node)}{line}"
            yield odds, (node.end_lineno, node.end_lineno, text)


def _near(name: str, others: Iterable[str]) -> list[str]:
    return get_close_matches(name, sorted(set(others) - {name}), 2, 0.7)


def _is_a_count(node: ast.AST, user: Any) -> bool:
    """Whether it stands where being out by one is common."""
    if isinstance(user, ast.Call):
        return getattr(user.func, "id", "") == "range" and node is not user.func
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
        return True
    is_length = getattr(getattr(node, "func", None), "id", "") == "len"
    return (
        is_length or isinstance(user, ast.Slice) or node is getattr(user, "slice", None)
    )
