"""Beginners' slips that lie within one statement."""

import ast
import builtins
import re
from collections.abc import Iterator
from functools import partial

from autograder._diagnosis.reading.slip import Slip, stops_at
from autograder._diagnosis.reading.source import (
    IN_PLACE,
    Change,
    ParsedFile,
    WholeProgram,
    names,
    variables,
)
from autograder._records import Finding, Sign

_COPYING = {"upper", "lower", "strip", "lstrip", "rstrip", "replace", "split", "title"}
_QUESTIONS = {name for name in vars(str) if name.startswith("is")}
_BUILT_IN_METHODS = IN_PLACE | _COPYING | _QUESTIONS | {"pop", "copy", "keys"}
_PURE = {"sorted", "reversed", "str", "list", "tuple", "abs", "round", "min", "max"}
_PLAIN = (ast.Constant, ast.Name, ast.List, ast.Tuple)
_USES_A_VALUE = (
    *(ast.If, ast.While, ast.IfExp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.BinOp),
    *(ast.FormattedValue, ast.Expr, ast.AugAssign, ast.For),
)


def without_effect(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in (each for each in file.nodes if isinstance(each, ast.Expr)):
        line, value = node.lineno, node.value
        match value:
            case ast.Compare(ops=[ast.Eq()]) | ast.IfExp(
                body=ast.Compare(ops=[ast.Eq()])
            ):
                yield Slip(
                    line,
                    "== is written for =.",
                    "This line compares, and throws the answer away. "
                    "Two = signs compare, and one stores a value.",
                    file.replaced(node, file.text(node).replace("==", "=", 1)),
                )
            case ast.Call(func=ast.Name(id=name)) if _is_exception(name):
                yield Slip(
                    line,
                    "An exception is made, but not raised.",
                    f"This line makes the {name}, but does not `raise` it.",
                    file.replaced(node, f"raise {file.text(value)}"),
                )
            case ast.Call(func=ast.Name(id=name)) if name in _PURE:
                yield Slip(
                    line,
                    "A value is thrown away.",
                    _thrown_away(name),
                    _kept(file, node),
                )
            case ast.Call(func=ast.Attribute(attr=name)) if name in _COPYING:
                if name not in program.methods:
                    yield Slip(
                        line,
                        "A value is thrown away.",
                        _thrown_away(name),
                        _kept(file, node),
                    )
            case ast.Attribute(attr=name) if (
                name in program.methods | _BUILT_IN_METHODS
            ):
                pass  # without_brackets has better words for it
            case ast.BinOp() | ast.Compare() | ast.Name() | ast.Attribute():
                yield Slip(
                    line,
                    "A value is thrown away.",
                    "This line works out a value and throws it away, so it changes "
                    "nothing. Should the value be stored, or returned?",
                    _kept(file, node),
                )


def _kept(file: ParsedFile, node: ast.Expr) -> Change:
    """Return the value at a function's end. Elsewhere, store it where it came from."""
    match node.value:
        case _ if isinstance(file.parent[node], ast.FunctionDef) and not file.after(
            node
        ):
            pass
        case (
            ast.BinOp(left=source)
            | ast.Call(func=ast.Attribute(value=source))
            | ast.Call(args=[source, *_])
        ):
            return file.replaced(node, f"{file.text(source)} = {file.text(node)}")
    return file.replaced(node, f"return {file.text(node)}")


def _thrown_away(name: str) -> str:
    return f"`{name}` gives a new value and changes nothing. This line throws it away."


def _is_exception(name: str) -> bool:
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, Exception)


def without_brackets(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in file.nodes:
        if not (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)):
            continue
        methods, fields = program.members(file, node)
        user, text = file.parent[node], file.text(node)
        is_called = isinstance(user, ast.Call) and user.func is node
        if node.attr in methods | _BUILT_IN_METHODS and not is_called:
            yield Slip(
                node.lineno,
                "A method has no brackets.",
                f"`{node.attr}` is a method, and without brackets it is never called. "
                f"`{text}` is the method itself, and `{text}()` is its answer.",
                file.replaced(node, f"{text}()"),
                sure=isinstance(user, _USES_A_VALUE) and node.attr not in fields,
            )
        elif is_called and node.attr in fields - methods - _BUILT_IN_METHODS:
            new = " = ".join([text, *map(file.text, user.args)])
            yield Slip(
                node.lineno,
                "A field is called like a method.",
                f"`{node.attr}` is a field, not a method. Read it without brackets, "
                "and set it with =.",
                file.replaced(user, new),
                explains=partial(_is_not_callable, node.lineno),
            )


def _is_not_callable(line: int, finding: Finding) -> bool:
    return finding.clues.sign is Sign.NOT_CALLABLE and stops_at(finding, line)


def reversed_operator(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in (each for each in file.nodes if isinstance(each, ast.Assign)):
        # black turns `=+ 1` into `= +1`, which is no more likely to be meant.
        if match := re.fullmatch(r"([^=]+)=(\s*\+|-)(.*)", file.text(node), re.S):
            target, sign, value = match[1], match[2].strip(), match[3]
            yield Slip(
                node.lineno,
                "=+ or =- is written for += or -=.",
                f"`={sign}` is not `{sign}=`. This line replaces `{target.strip()}`, "
                "and its old value is lost.",
                file.replaced(node, f"{target}{sign}={value}"),
                sure=sign == "+" or value.startswith(" "),
            )


def half_a_comparison(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in file.nodes:
        match node:
            case ast.BoolOp(
                values=[ast.Compare(ops=[ast.Eq() | ast.NotEq() as op]) as first, *rest]
            ) if all(isinstance(each, _PLAIN) for each in rest):
                options = ", ".join(map(file.text, [*first.comparators, *rest]))
                test = "in" if isinstance(op, ast.Eq) else "not in"
                word = "or" if isinstance(node.op, ast.Or) else "and"
                yield Slip(
                    node.lineno,
                    "One side of `or` or `and` compares nothing.",
                    f"Each side of `{word}` is a test of its own, so "
                    f"`{file.text(rest[0])}` is not compared with anything. "
                    "Write out the comparison on both sides.",
                    file.replaced(node, f"{file.text(first.left)} {test} ({options})"),
                    sure=not isinstance(rest[0], ast.Name),
                )
            case ast.Compare(
                ops=[ast.Eq() | ast.NotEq()],
                comparators=[ast.BoolOp(values=[ast.Constant(), *_])],
            ):
                says = (
                    "The brackets give just one of these values. To try each, use `in`."
                )
                yield Slip(
                    node.lineno, "One side of `or` or `and` compares nothing.", says
                )


def missing_f(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in file.nodes:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            continue
        function = file.around(node, ast.FunctionDef)
        if isinstance(file.parent[node], ast.Attribute | ast.Expr | ast.JoinedStr):
            continue
        for name in re.findall(r"\{(\w+)[^{}]*\}", node.value)[:1]:
            yield Slip(
                node.lineno,
                "A string lacks its f.",
                "This string has no `f` before its opening quote, so the braces and "
                "what is in them are kept as they are.",
                file.replaced(node, f"f{file.text(node)}"),
                sure=name
                in (variables(function) if function else names(file.tree, ast.Store)),
            )


def gives_none(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in file.nodes:
        match node:
            case ast.Return(value=ast.Call(func=ast.Name(id="print"), args=args)):
                yield Slip(
                    node.lineno,
                    "print is used for return.",
                    "`print` shows a value and gives back None, so this line prints "
                    "and returns None. Return the value itself.",
                    file.replaced(node, f"return {', '.join(map(file.text, args))}"),
                    sure=False,
                )
            case ast.Return(
                value=ast.Call(func=ast.Name(id=name)) as value
            ) if _is_exception(name):
                yield Slip(
                    node.lineno,
                    "An exception is returned, not raised.",
                    f"This line returns the {name} as a value. Use `raise`.",
                    file.replaced(node, f"raise {file.text(value)}"),
                )
            case ast.Return(value=value) | ast.Assign(value=value):
                match value:
                    case ast.Call(func=ast.Attribute(attr=name)) if (
                        name in IN_PLACE - program.methods
                    ):
                        yield Slip(
                            node.lineno,
                            "The None from a list method is kept.",
                            f"`{name}` changes the list itself and gives back None, "
                            "so the value on this line is None.",
                        )


def one_object_shared(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in file.nodes:
        match node:
            case ast.BinOp(
                left=ast.List(elts=[ast.Call() | ast.List() as item]), op=ast.Mult()
            ):
                each = f"[{file.text(item)} for _ in range({file.text(node.right)})]"
                yield Slip(
                    node.lineno,
                    "* repeats one object.",
                    f"`*` does not make new objects: this list holds one "
                    f"`{file.text(item)}`, several times over.",
                    file.replaced(node, each),
                )


EXPRESSION_SLIPS = (
    without_effect,
    without_brackets,
    reversed_operator,
    half_a_comparison,
    missing_f,
    gives_none,
    one_object_shared,
)
