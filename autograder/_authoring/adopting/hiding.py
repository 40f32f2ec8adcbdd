"""Find the lines of a suite that only its hidden tests need.

Those are the hidden tests, whatever they alone name, such as a table or an import, and
the comments above them. Names are matched across all the files, with no regard to scope.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from autograder._authoring.adopting.reading import text_of, tree_of
from autograder._course.suites import Cuts

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_SETS_UP = re.compile(r"(?i)set_?up.*|pytest_generate_tests")
_CALLED_BY_THE_RUNNER = re.compile(r"(?i)(set_?up|tear_?down|pytest|__).*|load_tests")


@dataclass(eq=False)
class _Piece:
    """A statement of a module, of a class or of a set-up method, or one imported name."""

    file: str
    node: ast.stmt
    outer: "_Piece | None"
    defines: set[str]
    uses: set[str]
    part: ast.AST | None = None  # the imported name, or the key of a table
    inner: list["_Piece"] = field(default_factory=list)
    is_first: bool = False  # in its module, class or method

    @property
    def first_line(self) -> int:
        decorators = getattr(self.node, "decorator_list", [])
        return int(min(node.lineno for node in (self.node, *decorators)))


def cuts_for(
    code: Mapping[str, bytes],
    hidden: Mapping[str, tuple[str, int] | None],
    public: Mapping[str, tuple[str, int] | None],
) -> tuple[dict[str, Cuts], list[tuple[str, str]]]:
    """Return the cuts, and the file and name of each table that both kinds of test use.

    `hidden` and `public` have each test's name, and where its function starts.
    """
    local = {part.removesuffix(".py") for name in code for part in name.split("/")}
    pieces = [
        p for f, data in code.items() for p in _pieces(f, tree_of(data), None, local)
    ]
    shown = set(_of_tests(pieces, public))
    secret = set(_of_tests(pieces, hidden)) - shown
    makers = set(_makers(pieces, hidden.values())) - set(
        _makers(pieces, public.values())
    )
    made_by = {name for piece in makers for name in piece.defines}
    secret |= makers | {
        p for p in pieces if p.uses & made_by and not p.outer and p not in shown
    }
    secret |= {p for p in pieces if any(outer in secret for outer in _outers(p))}
    # A file that has only hidden tests is never loaded for a public one.
    files = {n.partition("::")[0] for n in hidden} - {p.file for p in shown}
    files -= {name.partition("::")[0] for name in public}
    secret |= {piece for piece in pieces if piece.file in files}
    starts = {p for p in pieces if _is_main_block(p.node)}
    for_hidden = _reached(secret, pieces, ())
    roots = (set(pieces) - for_hidden - starts) | shown
    tests = {
        p
        for p in secret
        if isinstance(p.node, _Function) and p.node.name.startswith("test")
    }
    unneeded = for_hidden - _reached(roots, pieces, tests)
    unneeded |= {p for p in starts if any(each.file == p.file for each in unneeded)}
    unneeded |= set(_remarks_on(unneeded, pieces))
    cuts = {
        file: list(
            _cuts(text_of(data), [p for p in pieces if p.file == file], unneeded)
        )
        for file, data in code.items()
    }
    shared = [
        p for p in pieces if p in for_hidden and p not in unneeded and _is_table(p)
    ]
    return cuts, list(dict.fromkeys((p.file, min(p.defines)) for p in shared))


def _remarks_on(gone: Collection[_Piece], pieces: list[_Piece]) -> Iterator[_Piece]:
    """Yield the bare strings that serve as comments above pieces that are cut."""
    next_is_cut: dict[tuple[str, _Piece | None], bool] = {}  # in each block
    for piece in reversed(pieces):
        block = piece.file, piece.outer
        match piece.node:
            case ast.Expr(value=ast.Constant(value=str())) if next_is_cut.get(block):
                if not piece.is_first:  # which is the docstring of the whole block
                    yield piece
            case _:
                next_is_cut[block] = piece in gone and not piece.part


def _makers(
    pieces: list[_Piece], places: Iterable[tuple[str, int] | None]
) -> Iterator[_Piece]:
    """Yield the top-level statements that build a test from a function within them."""
    starts = set(filter(None, places))
    for piece in pieces:
        if not (piece.outer or isinstance(piece.node, ast.ClassDef)):
            within = range(piece.first_line + 1, (piece.node.end_lineno or 0) + 1)
            if any((piece.file, line) in starts for line in within):
                yield piece


def _is_table(piece: _Piece) -> bool:
    node = piece.node
    is_data = isinstance(node, ast.Assign) and isinstance(
        node.value, ast.List | ast.Tuple | ast.Dict | ast.Set
    )
    has_values = sum(isinstance(each, ast.Constant) for each in ast.walk(node)) > 1
    return (
        is_data and has_values and bool(piece.defines) and not _has_written_keys(node)
    )


def _has_written_keys(node: ast.stmt) -> bool:
    table = getattr(node, "value", None)
    return isinstance(table, ast.Dict) and all(
        isinstance(k, ast.Constant) for k in table.keys
    )


def _entries(file: str, node: ast.stmt, table: _Piece) -> Iterator[_Piece]:
    """Yield a piece for each entry of a dict whose keys are written out."""
    match node:
        case ast.Assign(
            targets=[ast.Name(id=name)], value=ast.Dict(keys=keys, values=values)
        ):
            if _has_written_keys(node):
                table.uses = set()
                for key, value in zip(filter(None, keys), values, strict=True):
                    defines = {f"{name}[{ast.unparse(key)}]", f"{name}[]"}
                    yield _Piece(file, node, table.outer, defines, _names(value), key)


def _pieces(
    file: str, scope: ast.AST, outer: _Piece | None, local: Collection[str]
) -> Iterator[_Piece]:
    body: list[ast.stmt] = getattr(scope, "body", [])
    variables = {
        node.id
        for statement in body
        if not isinstance(statement, _Function | ast.ClassDef)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _imported(file, node, outer, local)
            continue
        is_set_up = isinstance(node, _Function) and _SETS_UP.fullmatch(node.name)
        if isinstance(node, ast.ClassDef | _Function):
            piece = _Piece(file, node, outer, {node.name}, _names(node))
        else:
            piece = _Piece(file, node, outer, _changed(node, variables), _names(node))
        piece.is_first = node is body[0]
        if outer:
            outer.inner.append(piece)
        yield piece
        yield from _entries(file, node, piece) if not outer else ()
        if isinstance(node, ast.ClassDef) or (
            is_set_up and isinstance(node, _Function)
        ):
            heading = [*node.decorator_list, *getattr(node, "bases", ())]
            piece.uses = set().union(*map(_names, heading))
            yield from _pieces(file, node, piece, local)


def _imported(
    file: str,
    node: ast.Import | ast.ImportFrom,
    outer: _Piece | None,
    local: Collection[str],
) -> Iterator[_Piece]:
    """An import from anywhere else stays, since its failure would fail every test."""
    for alias in node.names:
        module = getattr(node, "module", None) or alias.name
        is_ours = getattr(node, "level", 0) or module.partition(".")[0] in local
        name = alias.asname or alias.name.partition(".")[0]
        # Under another name, nothing tells which of a table's entries are used.
        uses = {alias.name, f"{alias.name}[]"} if alias.asname else {alias.name}
        if is_ours and name != "*" and "gradescope_utils" not in module:
            yield _Piece(file, node, outer, {name}, uses, alias)


def _changed(statement: ast.stmt, variables: Collection[str]) -> set[str]:
    """The names that it sets, or whose values it adds to."""
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.Subscript(
                value=ast.Name(id=name), slice=ast.Constant() as key, ctx=ast.Store()
            ):
                names |= {f"{name}[{ast.unparse(key)}]", f"{name}[]"}
            case ast.Compare(
                left=ast.Constant(value=str(name)),
                comparators=[ast.Attribute(attr="fixturenames")],
            ):
                names.add(name)  # which pytest_generate_tests gives values to
            case ast.Attribute(
                value=ast.Name(id="self" | "cls"), attr=name, ctx=ast.Store()
            ):
                names.add(name)
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()) | ast.Expr(
                value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))
            ) if (name in variables):
                names.add(name)
    return names


def _names(node: ast.AST) -> set[str]:
    """The names that it may need from elsewhere. A parameter may name a fixture."""
    every = list(ast.walk(node))
    names = {n.id for n in every if isinstance(n, ast.Name)}
    names -= {
        n.id for n in every if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    # table["key"] needs that entry alone, and any other use of a table needs them all.
    keyed = {
        n.value: f"{n.value.id}[{ast.unparse(n.slice)}]"
        for n in every
        if isinstance(n, ast.Subscript)
        and isinstance(n.value, ast.Name)
        and isinstance(n.slice, ast.Constant)
    }
    names |= {
        keyed.get(n, f"{n.id}[]")
        for n in every
        if isinstance(n, ast.Name) and n.id in names
    }
    names |= {f"{n.attr}[]" for n in every if isinstance(n, ast.Attribute)}
    names |= {n.attr for n in every if isinstance(n, ast.Attribute)}
    names |= {n.arg for n in every if isinstance(n, ast.arg)}
    names |= {n.name for n in every if isinstance(n, ast.alias)}
    for decorator in getattr(node, "decorator_list", ()):  # such as usefixtures("name")
        words = (getattr(n, "value", None) for n in ast.walk(decorator))
        names |= {word for word in words if isinstance(word, str)}
    return names


def _of_tests(
    pieces: list[_Piece], tests: Mapping[str, tuple[str, int] | None]
) -> Iterator[_Piece]:
    """Yield the tests' functions and classes."""
    places = set(tests.values())
    paths = {tuple(name.partition("[")[0].split("::")) for name in tests}
    starts = {path[:length] for path in paths for length in range(2, len(path) + 1)}
    for piece in pieces:
        if isinstance(piece.node, _Function | ast.ClassDef):
            within = [getattr(p.node, "name", "") for p in (piece, *_outers(piece))]
            is_there = (piece.file, piece.first_line) in places
            if is_there or (piece.file, *reversed(within)) in starts:
                yield piece


def _outers(piece: _Piece) -> list[_Piece]:
    return [piece.outer, *_outers(piece.outer)] if piece.outer else []


def _reached(
    roots: Iterable[_Piece], pieces: list[_Piece], never: Collection[_Piece]
) -> set[_Piece]:
    by_name = defaultdict(list)
    for piece in pieces:
        for name in piece.defines if piece not in never else ():
            by_name[name].append(piece)
    reached, todo = set(), list(roots)
    while todo:
        if (piece := todo.pop()) not in reached:
            reached.add(piece)
            todo += [each for name in piece.uses for each in by_name.pop(name, ())]
            todo += filter(_runs_unnamed, piece.inner)
    return reached


def _runs_unnamed(piece: _Piece) -> bool:
    if isinstance(piece.node, _Function):
        is_automatic = any(
            "autouse" in ast.unparse(d) for d in piece.node.decorator_list
        )
        return is_automatic or bool(_CALLED_BY_THE_RUNNER.fullmatch(piece.node.name))
    return not piece.defines or "maxDiff" in piece.defines


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def _cuts(
    source: str, pieces: list[_Piece], unneeded: Collection[_Piece]
) -> Iterator[tuple[int, int, str]]:
    lines, done = source.split("\n"), 0
    for piece in pieces:  # each comes before those within it
        node, first = piece.node, piece.first_line
        last = node.end_lineno or first
        indent = lines[node.lineno - 1][: node.col_offset]
        if piece not in unneeded or first <= done or indent.strip():
            continue
        block = piece.outer.inner if piece.outer else []
        is_emptied = all(each in unneeded for each in block) and piece in (
            block[-1:] or [piece]
        )
        instead = f"{indent}pass\n" if indent and is_emptied else ""
        gone = [p.part for p in pieces if p.node is node and p in unneeded]
        if (
            piece.part
            and isinstance(node, ast.Assign)
            and isinstance(table := node.value, ast.Dict)
        ):
            kept = [
                (k, v)
                for k, v in zip(table.keys, table.values, strict=True)
                if k not in gone
            ]
            table.keys, table.values = [k for k, _ in kept], [v for _, v in kept]
            instead = f"{ast.unparse(node)}\n"
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if alias not in gone]
            instead = f"{indent}{ast.unparse(node)}\n" if node.names else instead
        while first - 1 > done and lines[first - 2].lstrip()[:1] in ("#", ""):
            first -= 1
        last = _end_of_comments(lines, last, indent)
        yield first, last, instead
        done = last


def _end_of_comments(lines: list[str], last: int, indent: str) -> int:
    """The last line of the comments that follow a statement, and are not on the next."""
    after = lines[last:]
    code = next((each for each in after if each.strip()[:1] not in ("#", "")), None)
    is_last_in_block = code is None or not code.startswith(indent)
    comment = re.compile(rf"{indent}\s*#" if is_last_in_block else rf"{indent}\s+#")
    for number, line in enumerate(after, last + 1):
        if comment.match(line):
            last = number
        elif line.strip():
            break
    return last
