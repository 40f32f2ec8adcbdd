"""Beginners' slips in where a statement sits, or in what a name stands for."""

import ast
import builtins
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from autograder._diagnosis.reading.slip import Slip, is_about, stops_at
from autograder._diagnosis.reading.source import (
    ParsedFile,
    WholeProgram,
    is_docstring,
    is_self,
    names,
    variables,
)
from autograder._records import Finding, Kind, Sign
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
            "A method is indented wrongly.",
            f"`{name}` {where}. To be a method of `{cls.name}`, its `def` must start "
            f"{spaces} spaces in, with its body moved to match.",
            file.level_with(node, cls.body[0]),
            explains=partial(_lacks_method, cls.name, name),
        )


def _lacks_method(cls: str, name: str, finding: Finding) -> bool:
    """Without a special method, Python complains about the class instead."""
    is_special = name.startswith("__") and finding.clues.owner == cls
    return is_about(finding, name) or is_special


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
        if _is_only_overwritten(target.id, function):
            continue  # `backwards` has the words for it
        if field or function.name == "__init__":
            yield Slip(
                node.lineno,
                "A field is set without self..",
                f"Without `self.` in front, `{target.id}` is a variable of "
                f"`{function.name}` alone, and is gone when it ends. The object's "
                "field is not set.",
                file.replaced(target, f"self.{field or target.id}"),
                sure=bool(field)
                and not (is_read or file.around(node, ast.While, ast.For)),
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
                call.lineno
                for call in ast.walk(scope)
                if isinstance(call, ast.Call) and getattr(call.func, "id", "") == name
            ]
            if lines:
                yield Slip(
                    node.lineno,
                    "A variable hides one of Python's own names.",
                    f"This variable hides Python's own `{name}`, which line {lines[0]} "
                    "needs. Give the variable another name.",
                    explains=partial(_calls_a_variable, lines),
                )
    for node in _each(file, ast.ImportFrom):
        for name in (each.name for each in node.names if each.name in program.classes):
            home = program.classes[name][0]
            package = (node.module or "").partition(".")[0]
            if package in sys.stdlib_module_names and f"{package}.py" != home:
                yield Slip(
                    node.lineno,
                    "Python's class is imported for the student's.",
                    f"This is Python's own `{name}`, from its module `{node.module}`. "
                    f"Yours is in {home}.",
                    file.replaced(
                        node, f"from {home.removesuffix('.py')} import {name}"
                    ),
                    explains=partial(_is_about_class, name),
                )


def _calls_a_variable(lines: list[int], finding: Finding) -> bool:
    signs = Sign.NOT_CALLABLE, Sign.UNKNOWN_NAME
    return finding.clues.sign in signs and stops_at(finding, *lines)


def _is_about_class(name: str, finding: Finding) -> bool:
    return name in (finding.clues.owner, finding.clues.name.partition(".")[0])


def out_of_a_patchs_reach(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.ImportFrom):
        for alias in node.names:
            if (dotted := f"{node.module}.{alias.name}") in program.patched:
                late = f"lambda *a, **k: __import__('sys').modules[{node.module!r}]"
                late = f"{alias.asname or alias.name} = {late}.{alias.name}(*a, **k)"
                yield Slip(
                    node.lineno,
                    "An import keeps the tests from replacing a function.",
                    f"The tests replace `{dotted}`, but this line keeps the real one. "
                    f"Write `import {node.module}`, and call `{dotted}`.",
                    file.replaced(node, f"{file.text(node)}; {late}"),
                    sure=False,
                    explains=lambda finding: True,
                )


def backwards(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.Assign):
        function = file.around(node, ast.FunctionDef)
        match node:
            case ast.Assign(
                targets=[ast.Name(id=name)], value=ast.Attribute(value=owner) as field
            ) if (function and is_self(owner) and _is_only_overwritten(name, function)):
                yield Slip(
                    node.lineno,
                    "An assignment is backwards.",
                    f"This assignment is backwards. `=` stores what is on its right, so "
                    f"this replaces `{name}`, and leaves `{file.text(field)}` alone.",
                    file.replaced(node, f"{file.text(field)} = {name}"),
                )


def _is_only_overwritten(name: str, function: ast.FunctionDef) -> bool:
    """Whether it is a parameter that the function never reads."""
    is_parameter = any(each.arg == name for each in function.args.args)
    return is_parameter and name not in names(function, ast.Load)


def defined_twice(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    seen: dict[object, int] = {}
    for node in _each(file, ast.FunctionDef):
        first = seen.setdefault((id(file.block_of(node)), node.name), node.lineno)
        if first != node.lineno and not node.decorator_list:
            yield Slip(
                node.lineno,
                "A function is defined twice.",
                f"`{node.name}` is defined on line {first} too. Python keeps only "
                "this later one.",
                explains=partial(is_about, name=node.name),
            )


def left_over_raise(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.Raise):
        others = [
            s for s in file.block_of(node) if s is not node and not is_docstring(s)
        ]
        is_starters = "NotImplementedError" in file.text(node)
        if is_starters and others and isinstance(file.parent[node], ast.FunctionDef):
            yield Slip(
                node.lineno,
                "The starter's raise is left in.",
                "This line is left over from the starter, and stops the code that you "
                "wrote. Delete it.",
                file.replaced(node, "pass"),
                explains=partial(_is_unfinished_at, node.lineno),
            )


def _is_unfinished_at(line: int, finding: Finding) -> bool:
    return finding.kind is Kind.UNFINISHED and stops_at(finding, line)


def never_reached(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, *_LEAVES):
        if (later := file.after(node)) and "NotImpl" not in file.text(node) + file.text(
            later
        ):
            word, holder = type(node).__name__.lower(), file.parent[node]
            is_nested = not isinstance(holder, ast.FunctionDef)
            yield Slip(
                later.lineno,
                "A line can never run.",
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
                "A loop returns on its first pass.",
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
                    "A loop's step is outside the loop.",
                    f"This line is outside the loop on line {loop.lineno}, so `{name}` "
                    "never changes while that loop runs. Look at its indentation.",
                    file.level_with(later, loop.body[0]),
                    explains=partial(_hangs_in, loop),
                )


def _hangs_in(loop: ast.While, finding: Finding) -> bool:
    lines = range(loop.lineno, (loop.end_lineno or 0) + 1)
    return finding.kind is Kind.LIMIT and any(f.line in lines for f in finding.frames)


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
                            "Items are removed during a loop.",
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
                        "Two objects are made for one item.",
                        f"This makes a second `{name}` for `{item.id}`, after the one on "
                        f"line {first.lineno}. They are two objects. If there should be "
                        "one, make it once and use it in both places.",
                        file.replaced(node.value, file.text(first.targets[0])),
                        sure=first in file.block_of(node),
                    )


def copy_for_original(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in file.nodes:
        match node:
            case ast.Call(
                func=ast.Name(id=cls), args=[ast.Attribute(value=ast.Name(id=name)), *_]
            ) if (cls in program.classes and name == cls.lower()):
                yield Slip(
                    node.lineno,
                    "A copy is kept in place of the object that was given.",
                    f"This makes a copy of `{name}`. A change to the copy does not reach "
                    f"the `{name}` that was given, so use that one itself.",
                    file.replaced(node, name),
                    sure=False,
                )


def shared_by_all_objects(file: ParsedFile, program: WholeProgram) -> Iterator[Slip]:
    for node in _each(file, ast.Assign, ast.AnnAssign):
        holder, value = file.parent[node], node.value
        if isinstance(holder, ast.ClassDef) and _is_mutable(value, program):
            line, where = node.lineno, "is in the class's body"
            own = (
                f"__import__('functools').cached_property(lambda _: {file.text(value)})"
            )
        elif isinstance(holder, ast.FunctionDef) and isinstance(value, ast.Name):
            given = holder.args
            defaults = zip(given.args[::-1], given.defaults[::-1], strict=False)
            if not any(
                a.arg == value.id and _is_mutable(d, program) for a, d in defaults
            ):
                continue
            line, where = holder.lineno, "is a default argument"
            own = f"__import__('copy').deepcopy({value.id})"
        else:
            continue
        yield Slip(
            line,
            "All objects share one value.",
            f"This value {where}, so it is made only once, and all objects share it. "
            "Make a new one inside `__init__`.",
            file.replaced(value, own),
            sure=False,
            explains=lambda finding: True,
        )


def _is_mutable(value: ast.expr | None, program: WholeProgram) -> bool:
    match value:
        case ast.Call(func=ast.Name(id=name), args=[]):
            return name in (*program.classes, "list", "dict", "set", "deque")
    return isinstance(value, ast.List | ast.Dict) and not any(names(value, ast.Load))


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
                        "print is used for return.",
                        f"`print` only shows a value. `{function.name}` has no "
                        "`return`, so its caller gets None.",
                        file.replaced(node, f"return {file.text(value)}"),
                        explains=partial(_gave_none, function.name),
                    )


def _gave_none(name: str, finding: Finding) -> bool:
    return finding.clues.sign is Sign.GAVE_NONE and is_about(finding, name)


STRUCTURE_SLIPS = (
    misplaced_method,
    local_for_field,
    hidden_name,
    out_of_a_patchs_reach,
    backwards,
    defined_twice,
    left_over_raise,
    never_reached,
    one_pass_loop,
    stuck_loop,
    changed_while_looping,
    made_twice,
    copy_for_original,
    shared_by_all_objects,
    print_for_return,
)
