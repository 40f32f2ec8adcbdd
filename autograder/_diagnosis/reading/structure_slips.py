"""Beginners' slips in where a statement sits, or in what a name stands for."""

import ast
import builtins
import sys
from collections.abc import Iterator
from typing import Any

from autograder._diagnosis.reading.slip import Slip
from autograder._diagnosis.reading.source import (
    ParsedFile,
    WholeProgram,
    is_docstring,
    names,
    variables,
)
from autograder._runner.child.trees import statements

_LEAVES = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def _each(file: ParsedFile, *kinds: type) -> Iterator[Any]:
    return (node for node in statements(file.tree) if isinstance(node, kinds))


def misplaced_method(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.FunctionDef):
        holder, name = file.parent[node], node.name
        before = [c for c in _each(file, ast.ClassDef) if c.lineno < node.lineno]
        is_method = [each.arg for each in node.args.args[:1]] == ["self"]
        if not (is_method and before) or isinstance(holder, ast.ClassDef):
            continue
        cls, outer = before[-1], file.around(node, ast.FunctionDef)
        if outer:
            where = f"is indented too far, so it sits inside `{outer.name}`"
        else:
            where = "is not indented, so it sits outside its class"
        spaces = len(file.indentation(cls.body[0]).expandtabs(4))
        yield Slip(
            node.lineno,
            f"`{name}` {where}. To be a method of `{cls.name}`, its `def` must start "
            f"{spaces} spaces in, with its body moved to match.",
            file.level_with(node, cls.body[0]),
            about=rf"\b{name}\b|'{cls.name}'|<{cls.name}|\.{cls.name} ",
        )


def local_for_field(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.Assign, ast.AnnAssign, ast.AugAssign):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        function = file.around(node, ast.FunctionDef)
        if not (isinstance(target, ast.Name) and function):
            continue
        if not isinstance(cls := file.parent[function], ast.ClassDef):
            continue
        used = {n.attr for n in ast.walk(cls) if isinstance(n, ast.Attribute)}
        spellings = f"_{target.id}", target.id
        field = next((each for each in spellings if each in used), "")
        is_read = any(
            isinstance(n, ast.Name) and n.id == target.id and n.lineno > node.lineno
            for n in ast.walk(function)
        )
        if field or function.name == "__init__":
            yield Slip(
                node.lineno,
                f"Without `self.` in front, `{target.id}` is a variable of "
                f"`{function.name}` alone, and is gone when it ends. The object's "
                "field is not set.",
                file.replaced(target, f"self.{field or target.id}"),
                sure=not is_read and not file.around(node, ast.While, ast.For),
            )


def hidden_name(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.Assign, ast.For, ast.FunctionDef):
        if isinstance(node, ast.FunctionDef):
            scope, taken = node, {each.arg for each in node.args.args}
        else:
            scope = file.around(node, ast.FunctionDef, ast.Module)
            target = node.target if isinstance(node, ast.For) else node.targets[0]
            taken = names(target, ast.Store)
        for name in sorted(taken & vars(builtins).keys()):
            lines = [
                str(call.lineno)
                for call in ast.walk(scope)
                if isinstance(call, ast.Call) and getattr(call.func, "id", "") == name
            ]
            if lines:
                yield Slip(
                    node.lineno,
                    f"This variable hides Python's own `{name}`, which line {lines[0]} "
                    "needs. Give the variable another name.",
                    about=rf"line ({'|'.join(lines)})\b.*(not callable|UnboundLocal)",
                )
    for node in _each(file, ast.ImportFrom):
        for name in (each.name for each in node.names if each.name in program.classes):
            home = program.classes[name][0]
            package = (node.module or "").partition(".")[0]
            if package in sys.stdlib_module_names and f"{package}.py" != home:
                yield Slip(
                    node.lineno,
                    f"This is Python's own `{name}`, from its module `{node.module}`. "
                    f"Yours is in {home}.",
                    file.replaced(
                        node, f"from {home.removesuffix('.py')} import {name}"
                    ),
                    about=name,
                )


def defined_twice(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    seen: dict[object, int] = {}
    for node in _each(file, ast.FunctionDef):
        first = seen.setdefault((id(file.block_of(node)), node.name), node.lineno)
        if first != node.lineno and not node.decorator_list:
            yield Slip(
                node.lineno,
                f"`{node.name}` is defined on line {first} too. Python keeps only "
                "this later one.",
                about=rf"\b{node.name}\b",
            )


def left_over_stub(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.Raise):
        others = [
            s for s in file.block_of(node) if s is not node and not is_docstring(s)
        ]
        is_stub = "NotImplementedError" in file.text(node)
        if is_stub and others and isinstance(file.parent[node], ast.FunctionDef):
            yield Slip(
                node.lineno,
                "This line is left over from the starter, and stops the code that you "
                "wrote. Delete it.",
                file.replaced(node, "pass"),
                about=rf"line {node.lineno}\b.*not written yet",
            )


def never_reached(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, *_LEAVES):
        if (later := file.after(node)) and "NotImpl" not in file.text(node) + file.text(
            later
        ):
            word, holder = type(node).__name__.lower(), file.parent[node]
            is_nested = not isinstance(holder, ast.FunctionDef)
            yield Slip(
                later.lineno,
                f"This line never runs, because the `{word}` on line {node.lineno} "
                "comes before it in the same block.",
                file.level_with(later, holder) if is_nested else None,
                sure=not isinstance(later, ast.Pass | ast.Return)
                and not is_docstring(later),
                is_missed=True,
            )


def one_pass_loop(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for loop in _each(file, ast.For, ast.While):
        last = loop.body[-1]
        if any(isinstance(each, ast.Continue) for each in statements(loop)):
            continue
        if ending := _final_return(last):
            yield Slip(
                ending.lineno,
                f"The loop on line {loop.lineno} never gets to its second pass: every "
                "way through it ends in a `return`. Should this one wait until after it?",
                file.level_with(last, loop) if ending is last else None,
            )


def _final_return(node: ast.stmt) -> ast.Return | None:
    """The last return of a statement in which every branch ends with one."""
    if isinstance(node, ast.If) and node.orelse and _final_return(node.body[-1]):
        return _final_return(node.orelse[-1])
    return node if isinstance(node, ast.Return) else None


def stuck_loop(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for loop in _each(file, ast.While):
        tested, later = names(loop.test, ast.Load), file.after(loop)
        moved = later and isinstance(later, ast.Assign | ast.AugAssign)
        for name in sorted(moved and (tested & names(later, ast.Store)) or ()):
            if name not in names(loop, ast.Store):
                yield Slip(
                    later.lineno,
                    f"This line is outside the loop on line {loop.lineno}, so `{name}` "
                    "never changes while that loop runs. Look at its indentation.",
                    file.level_with(later, loop.body[0]),
                    about=rf"line {loop.lineno}\b.*Your code",
                )


def changed_while_looping(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for loop in _each(file, ast.For):
        for node in statements(loop):
            match node:
                case ast.Expr(
                    value=ast.Call(func=ast.Attribute(attr="remove" | "pop") as method)
                ) if file.text(method.value) == file.text(loop.iter):
                    if not isinstance(file.block_of(node)[-1], ast.Break | ast.Return):
                        yield Slip(
                            node.lineno,
                            f"This takes an item out of `{file.text(loop.iter)}` while "
                            f"line {loop.lineno} loops over it, so the loop skips the "
                            "next item.",
                        )


def made_twice(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    seen: dict[object, Any] = {}
    for node in _each(file, ast.Assign):
        match node:
            case ast.Assign(
                targets=[ast.Attribute() | ast.Name()],
                value=ast.Call(func=ast.Name(id=name), args=[ast.Name() as item, *_]),
            ) if name in program.classes and (
                function := file.around(node, ast.FunctionDef)
            ):
                first = seen.setdefault((function, name, item.id), node)
                both_run = file.parent[first] is function or (
                    file.parent[node] is function or first in file.block_of(node)
                )
                if first is not node and both_run and item.id in variables(function):
                    yield Slip(
                        node.lineno,
                        f"This makes a second `{name}` for `{item.id}`, after the one on "
                        f"line {first.lineno}. They are two objects. If there should be "
                        "one, make it once and use it in both places.",
                        file.replaced(node.value, file.text(first.targets[0])),
                        sure=first in file.block_of(node),
                    )


def print_for_return(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for function in _each(file, ast.FunctionDef):
        inner = list(statements(function))
        if any(isinstance(each, ast.Return) and each.value for each in inner):
            continue
        for node in inner:
            match node:
                case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=[value])):
                    yield Slip(
                        node.lineno,
                        f"`print` only shows a value. `{function.name}` has no "
                        "`return`, so its caller gets None.",
                        file.replaced(node, f"return {file.text(value)}"),
                        about=rf"\b{function.name}\b.* (gave|returned) (None|non-string)",
                    )


STRUCTURE_SLIPS = (
    misplaced_method,
    local_for_field,
    hidden_name,
    defined_twice,
    left_over_stub,
    never_reached,
    one_pass_loop,
    stuck_loop,
    changed_while_looping,
    made_twice,
    print_for_return,
)
