"""Share out a notebook's loose Python among the files that the assignment asks for.

A file gets the classes and functions that its starter has, and whatever those use.
The rest, such as trial runs and shell commands, is left behind.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from autograder._course.assignment import Assignment
from autograder._course.starters import starter_files
from autograder._intake.source_file import SourceFile

MAX_CHARACTERS = 100_000  # the searches below are not linear

_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|([fF][rR]?)?("{3}|'{3})(?:\\.|[^\\])*?(?:\2|\Z)"""
    r"""|([fF][rR]?)?(["'])(?:\\.|[^\\\n])*?(?:\4|$)""",
    re.DOTALL | re.MULTILINE,
)
_STARTS = re.compile(r"(?!(else|elif|except|finally)\b)[^\s)\]}]")
_DEFINES = re.compile(r"^(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_ASSIGNS = re.compile(r"\s*+(?:type +)?([\w, ]+?)(?::[^=\n]+|[-+*|])?=(?!=|\s*[!%])")
_CHANGES = re.compile(
    r"^[ \t]*(\w+)(?:(?:\[.*\]|\.\w+) *[-+]?=(?!=)|\.(?:append|extend|update|add)\()",
    re.MULTILINE,
)
_IMPORTS = re.compile(r"^[ \t]*(?:from +\S+ +)?import +(\([^)]*\)|.*)", re.MULTILINE)
# Parameters, loop variables and assignments inside a function.
_LOCALS = re.compile(
    r"\bdef +\w+\(([^)]*)|\bfor +([\w, ]+?) in\b|^ ++([\w, ]+?)(?::.+)?=(?!=)",
    re.MULTILINE,
)


@dataclass(eq=False)
class _CellStatement:
    text: str
    code: str  # with comments and plain strings blanked out

    def __post_init__(self) -> None:
        code = self.code
        self.uses = _words(re.sub(r"\.\w+", "", code))
        if defined := _DEFINES.search(code):
            self.kind, self.binds = "def", {defined[1]}
        elif re.match(r"\s*(import|from|try)\b", code) and _IMPORTS.search(code):
            self.kind, self.uses = "import", set()
            self.binds = _words(" ".join(_IMPORTS.findall(code))) - {"as"}
        elif assigned := _ASSIGNS.match(code):
            self.kind, self.binds = "value", _words(assigned[1])
        else:
            self.kind, self.binds = "value", set(_CHANGES.findall(code))
        local = " ".join(" ".join(found) for found in _LOCALS.findall(code))
        self.locals = _words(re.sub(r"[:=][^, ]* ?[^, ]*", "", local))
        self.locals -= _words(" ".join(re.findall(r"\bglobal .*", code)))


def split_into_files(cells: list[str], assignment: Assignment) -> dict[str, str]:
    if sum(map(len, cells)) > MAX_CHARACTERS:
        return {}
    starters = {n: SourceFile(n, text) for n, text in starter_files(assignment).items()}
    modules = tuple(name for name in assignment.provided if name.endswith(".py"))
    provided = assignment.read_solution(modules)
    imported = {f"{name}.py" for file in starters.values() for name in file.imports}
    libraries = [SourceFile(n, text) for n, text in provided.items() if n in imported]
    homes = {n: f.name for f in (*libraries, *starters.values()) for n in f.top_level}
    statements = [statement for cell in cells for statement in _statements(cell)]
    defined = {name for s in statements if s.kind == "def" for name in s.binds}
    return {
        name: _file(starter, statements, homes)
        for name, starter in starters.items()
        if starter.top_level & defined
    }


def _file(
    starter: SourceFile, statements: list[_CellStatement], homes: dict[str, str]
) -> str:
    itself = f"from {starter.name[:-3]} import"
    statements = [s for s in statements if itself not in s.code]
    given = list(_statements(starter.text))
    main_block = [s for s in given if re.match(r"\s*if __name__", s.code)]
    everything = [s for s in given if s.kind == "import"] + statements
    bindings = _bindings(everything)
    variables = {n for n, (s, *_) in bindings.items() if s.kind == "value"}
    variables = {name for name in variables if not name.isupper()}
    kept = {s for s in statements if re.search(r"__future__|import \*", s.code)}
    wanted = starter.top_level.union(*(s.uses & starter.imports for s in main_block))
    seen: set[str] = set()
    borrowed: list[_CellStatement] = []
    while wanted:
        seen.add(name := min(wanted))
        if homes.get(name, starter.name) != starter.name:
            borrowed += _statements(f"from {homes[name][:-3]} import {name}")
        else:
            for statement in bindings.get(name, ()):
                kept.add(statement)
                # A parameter called deck is not the deck of a trial run.
                wanted |= statement.uses - (statement.locals & variables)
        wanted -= seen
    own = [statement for statement in everything if statement in kept]
    imports = [s for s in own if s.kind == "import"] + borrowed
    imports.sort(key=lambda s: "__future__" not in s.code)
    return _join(imports + [s for s in own if s.kind != "import"] + main_block)


def _bindings(statements: list[_CellStatement]) -> dict[str, list[_CellStatement]]:
    """The statements that give each name its final meaning."""
    bindings: dict[str, list[_CellStatement]] = {}
    for statement in statements:
        for name in statement.binds:
            earlier = bindings.setdefault(name, [])
            extends = f"class {name}({name})" in statement.code
            if statement.kind != "value" and not extends:
                earlier.clear()
            earlier.append(statement)
    return bindings


def _statements(cell: str) -> Iterator[_CellStatement]:
    """Cut a cell at each top-level statement, keeping the comments above it."""
    masked = _STRING_OR_COMMENT.sub(_blank, cell)
    pairs = list(
        zip(cell.split("\n"), [code[:500] for code in masked.split("\n")], strict=True)
    )
    cuts, depth, joined = [0], 0, False
    for number, (_, code) in enumerate(pairs):
        if _DEFINES.match(code):
            depth = 0  # so that an unclosed bracket spoils one definition only
        if depth <= 0 and not joined and _STARTS.match(code):
            while number > cuts[-1] and _is_comment(*pairs[number - 1]):
                number -= 1
            cuts.append(number)
            depth = 0
        if code.strip():
            joined = code.endswith("\\") or code.startswith("@") and depth <= 0
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    for start, end in pairwise([*cuts, len(pairs)]):
        if start < end:
            lines, codes = zip(*pairs[start:end], strict=True)
            yield _CellStatement(
                "\n".join(lines).strip("\n").rstrip(), "\n".join(codes)
            )


def _is_comment(line: str, code: str) -> bool:
    return line.startswith("#") and not code


def _blank(match: re.Match[str]) -> str:
    """Hide a comment or a string, but for the names in an f-string's fields."""
    if match[0].startswith("#"):
        return ""
    fields = re.findall(r"{([^{}]*)", match[0]) if match[1] or match[3] else []
    names = " ".join(re.findall(r"\.?\w+", " ".join(fields)))
    return f"'{names}" + "\n '" * match[0].count("\n") + "'"


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _join(statements: list[_CellStatement]) -> str:
    """Space the statements as black does, since layout earns marks."""
    text = statements[0].text if statements else ""
    for before, after in pairwise(statements):
        kinds = {before.kind, after.kind}
        text += "\n" * (3 if "def" in kinds else len(kinds)) + after.text
    return text + "\n"
