"""What the parsing child read in a student's files: statements, slips and edits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from autograder._diagnosis.reading.jobs import list_edits, read_program
from autograder._diagnosis.reading.syntax import syntax_slip
from autograder._records import Place

Line = tuple[str, int]  # a file, and a line's number


class Replacement(NamedTuple):
    file: str
    first: int
    last: int
    text: str


@dataclass(frozen=True)
class Statement:
    file: str
    line: int
    last: int  # its last line, or that of its header
    kind: str  # its class in `ast`
    function: str
    function_line: int
    reads: list[str]  # variables, and fields with their dots
    sets: list[str]
    gives: str  # its value, if that is one name, "function()", "True" or "False"
    test: int  # the line of the `if` or `while` that it is under, or 0

    @property
    def at(self) -> Line:
        return self.file, self.line

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.function)


class ReadSlip(NamedTuple):
    """See child/reading/slip.py."""

    at: Line
    says: str
    change: Replacement | None
    sure: bool
    about: str
    is_missed: bool


class SmallEdit(NamedTuple):
    at: Line
    change: Replacement
    adds_a_line: bool


class Reading:
    def __init__(self, own: Mapping[str, str], given: Mapping[str, str]) -> None:
        self.sources = own
        self._files = {"own": dict(own), "given": dict(given)}
        found = read_program(**self._files)
        self.statements = [Statement(**each) for each in found["statements"]]
        self.slips = [
            ReadSlip((file, line), says, change and Replacement(file, *change), *rest)
            for file, line, says, change, *rest in found["slips"]
        ]
        self._by_line = {
            (each.file, line): each
            for each in self.statements
            for line in range(each.line, each.last + 1)
        }

    def statement(self, at: Line) -> Statement | None:
        return self._by_line.get(at)

    def place(self, at: Line) -> Place:
        statement = self.statement(at)
        return Place(*at, statement.function if statement else "")

    def text(self, at: Line) -> str:
        return "".join(self.sources[at[0]].split("\n")[at[1] - 1 : at[1]])

    def syntax_slip(self, file: str) -> tuple[int, int, str] | None:
        found = syntax_slip(self.sources[file])
        return (found[0], found[1], found[2]) if found else None

    def edits(
        self, suspects: Iterable[tuple[str, int, float, bool]], wanted: str
    ) -> list[SmallEdit]:
        found = list_edits(**self._files, suspects=[*suspects], wanted=wanted)
        return [
            SmallEdit((file, line), Replacement(file, *change), adds)
            for file, line, change, adds in found
        ]
