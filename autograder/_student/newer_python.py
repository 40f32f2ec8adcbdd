"""Find code that works on the student's Python, but not on the older one that grades it."""

import ast
import builtins
import io
import sys
import tokenize
from collections.abc import Iterator, Mapping
from functools import lru_cache

from autograder._records import Place

Version = tuple[int, ...]
Problem = tuple[int, str]  # a line, or 0 if it is not known, and what to do
_FREER_F_STRINGS = (3, 12)
_LAZY_ANNOTATIONS = (3, 14)


def newer_python_notes(files: Mapping[str, str], grader: Version) -> list[str]:
    """Return a warning for the first such line of each file."""
    if not grader:  # as in a starter's folder, which does not know its grader
        return []
    found = [
        f"{Place(name, problem[0])}: {problem[1]}"
        for name, source in files.items()
        if name.endswith(".py") and (problem := _first_problem(source, grader))
    ]
    if not found:
        return []
    lead = "Grading uses Python {}.{}, which is older than the one here.".format(
        *grader
    )
    return [lead, *found]


@lru_cache(maxsize=100)  # most files have not changed since the last check
def _first_problem(source: str, grader: Version) -> Problem | None:
    try:
        tree = ast.parse(source)
        return next(_problems(source, tree, grader), None)
    except (SyntaxError, ValueError, RecursionError):  # the checks report these
        return None


def _problems(source: str, tree: ast.Module, grader: Version) -> Iterator[Problem]:
    if grader < _LAZY_ANNOTATIONS:
        yield from _early_annotations(tree)
    if grader < _FREER_F_STRINGS <= sys.version_info:
        yield from _newer_f_strings(source)
    if grader < sys.version_info[:2]:
        try:
            ast.parse(source, feature_version=(grader[0], grader[1]))
        except SyntaxError as error:
            yield error.lineno or 0, f"{error.msg}. Write it in another way."
    try:
        import vermin
    except ImportError:  # the page has it, but a hand-out does not ask for it
        return

    needed = max(filter(None, vermin.detect(source) or ()), default=grader)
    if needed > grader:
        yield 0, "it seems to use something that came with Python {}.{}.".format(
            *needed
        )


def _early_annotations(tree: ast.Module) -> Iterator[Problem]:
    """Before 3.14, an annotation is worked out as soon as Python reaches it."""
    imported = [n for n in tree.body if isinstance(n, ast.ImportFrom)]
    if any(each.name in ("annotations", "*") for n in imported for each in n.names):
        return
    advice = "Add `from __future__ import annotations` above the file's other imports."
    for annotation, known in _annotations(tree.body, set(vars(builtins))):
        for node in ast.walk(annotation):
            match node:
                case ast.Name(id=name) if name not in known:
                    yield node.lineno, f"`{name}` does not exist yet there. {advice}"
                case ast.BinOp(op=ast.BitOr(), left=ast.Constant(value=str())):
                    yield node.lineno, f"`|` cannot join a name in quotes. {advice}"


def _annotations(
    block: list[ast.stmt], known: set[str]
) -> Iterator[tuple[ast.expr, set[str]]]:
    """Yield each annotation that an import reaches, with the names that exist by then."""
    for statement in block:
        own = {each.name for each in getattr(statement, "type_params", ())}
        match statement:
            case ast.If(test=test) if "TYPE_CHECKING" in ast.unparse(test):
                yield from _annotations(statement.orelse, known)
                continue
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                arguments = (
                    a for a in ast.walk(statement.args) if isinstance(a, ast.arg)
                )
                every = [*(each.annotation for each in arguments), statement.returns]
                yield from ((each, known | own) for each in every if each)
            case ast.ClassDef():
                yield from _annotations(statement.body, known | own)
            case ast.AnnAssign():
                yield statement.annotation, known
        known.update(_names_bound(statement))


def _names_bound(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _names_bound(child)


def _newer_f_strings(source: str) -> Iterator[Problem]:
    """Before 3.12, an f-string's braces hold no backslash, line break or its own quote."""
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind, text, line = tokenize.tok_name[token.type], token.string, token.start[0]
        if kind == "FSTRING_END":
            quotes.pop()
        elif quotes and kind in ("STRING", "FSTRING_START"):
            if any(quote in text for quote in quotes):
                yield line, "inside an f-string's { }, use the other kind of quote."
            elif "\\" in text:
                yield line, "an f-string's { } cannot hold a backslash. Use a variable."
        elif kind in ("NL", "COMMENT") and any(len(quote) == 1 for quote in quotes):
            yield line, "keep an f-string's { } on one line."
        if kind == "FSTRING_START":
            quotes.append(text.lstrip("fFrR"))
