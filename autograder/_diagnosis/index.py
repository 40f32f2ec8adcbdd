"""The definitions and imports of one file, even if Python cannot parse it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?\1|(["'])(?:\\.|(?!\2)[^\\\n])*+\2?""",
    re.DOTALL,
)
_HEADER = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"(self\.)?(\w+) *(?::[^=]+)?=(?!=)")
_IMPORT = re.compile(r"(?:^|[;:])\s*(?:from\s+([\w.]+)\s+)?import\b([^;]*)")


@dataclass
class Definition:
    kind: Literal["def", "class", "variable", "field"]
    name: str
    within: tuple[str, ...]  # the classes and functions around it, outermost first
    line: int
    last: int  # the last line of its body
    header: str  # its first statement, with strings emptied
    body: list[str] = field(default_factory=list)  # a function's statements, likewise


@dataclass(frozen=True)
class Import:
    line: int
    origin: str  # what follows `from`, or nothing
    names: tuple[str, ...]  # what follows `import`, without any `as`

    @property
    def modules(self) -> tuple[str, ...]:
        return (self.origin,) if self.origin else self.names


@dataclass(frozen=True)
class Index:
    definitions: tuple[Definition, ...]
    imports: tuple[Import, ...]

    def of_kind(self, *kinds: str) -> list[Definition]:
        return [each for each in self.definitions if each.kind in kinds]

    def function_around(self, line: int) -> Definition | None:
        """The innermost function that has this line, which may be its def."""
        found = [d for d in self.of_kind("def") if d.line <= line <= d.last]
        return found[-1] if found else None


@lru_cache(maxsize=256)
def index_of(source: str) -> Index:
    definitions: list[Definition] = []
    imports: list[Import] = []
    blocks: list[tuple[int, Definition]] = []  # that are open, with their indentation
    for first, last, depth, code in _statements(source):
        while blocks and blocks[-1][0] >= depth:
            blocks.pop()
        for _, outer in blocks:
            outer.last = last
        within = tuple(outer.name for _, outer in blocks)
        if blocks:
            blocks[-1][1].body.append(code)
        if header := _HEADER.match(code):
            is_class = header[1] == "class"
            definitions.append(
                Definition(
                    "class" if is_class else "def", header[2], within, first, last, code
                )
            )
            blocks.append((depth, definitions[-1]))
        elif (match := _ASSIGNMENT.match(code)) and (match[1] or not depth):
            definitions.append(
                Definition(
                    "field" if match[1] else "variable",
                    *(match[2], within, first, last, code),
                )
            )
        elif "import" in code:
            for origin, names in _IMPORT.findall(code):
                items = (each.strip("() \t").split() for each in names.split(","))
                imports.append(Import(first, origin, tuple(w[0] for w in items if w)))
    return Index(tuple(definitions), tuple(imports))


def _statements(source: str) -> Iterator[tuple[int, int, int, str]]:
    """Each logical line's first and last line number, its indentation and its code."""
    pieces: list[str] = []
    first = last = depth = brackets = 0
    for number, line in enumerate(_emptied(source).split("\n"), 1):
        if not (code := line.strip()):
            continue
        # A def starts afresh, so that an unclosed bracket spoils one function only.
        is_joined = pieces and (brackets > 0 or pieces[-1].endswith("\\"))
        if not is_joined or _HEADER.match(code):
            if pieces:
                yield first, last, depth, " ".join(pieces).replace("\\", "")
            pieces, first, brackets = [], number, 0
            depth = len(line[: len(line) - len(line.lstrip())].expandtabs())
        pieces.append(code)
        last = number
        brackets += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    if pieces:
        yield first, last, depth, " ".join(pieces).replace("\\", "")


def _emptied(source: str) -> str:
    """The source with no comments and only empty strings, on the same lines."""

    def emptied(match: re.Match[str]) -> str:
        is_comment = match[0].startswith("#")
        return "" if is_comment else '"' + "\\\n" * match[0].count("\n") + '"'

    return _STRING_OR_COMMENT.sub(emptied, source)
