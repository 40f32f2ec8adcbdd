"""All that is read in a student's files: statements, slips, loose ends and edits."""

import ast
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from autograder._diagnosis.reading.expression_slips import EXPRESSION_SLIPS
from autograder._diagnosis.reading.facts import Line, Statement, statement_facts
from autograder._diagnosis.reading.loose_ends import loose_end
from autograder._diagnosis.reading.slip import Slip
from autograder._diagnosis.reading.small_edits import SmallEdits
from autograder._diagnosis.reading.source import Change, ParsedFile, WholeProgram
from autograder._diagnosis.reading.structure_slips import STRUCTURE_SLIPS
from autograder._records import Place

_MOST_STATEMENTS = 120  # that edits are made for


class Replacement(NamedTuple):
    file: str
    first: int
    last: int
    text: str


class Edit(NamedTuple):
    at: Line
    change: Replacement
    odds: float  # against such a slip being made: 1 for the commonest
    adds_a_line: bool


class Program:
    def __init__(
        self,
        own: Mapping[str, str],
        given: Mapping[str, str],
        patched: Collection[str] = (),
    ) -> None:
        self._whole = WholeProgram(own, given, patched)
        self._files = {file.name: file for file in self._whole.own}
        self.statements = [s for file in self._whole.own for s in statement_facts(file)]
        self._by_line: dict[Line, Statement] = {}
        for each in self.statements:
            for line in range(each.line, each.last + 1):
                self._by_line.setdefault((each.file, line), each)

    @cached_property
    def slips(self) -> list[tuple[str, Slip]]:
        """Each with its file."""
        return [
            (file.name, slip)
            for file in self._whole.own
            for find in (*STRUCTURE_SLIPS, *EXPRESSION_SLIPS)
            for slip in find(file, self._whole)
        ]

    def statement(self, at: Line) -> Statement | None:
        return self._by_line.get(at)

    def home(self, at: Line) -> Line:
        """The def of the function that has this line, or line 0 of its file."""
        if not (statement := self.statement(at)):
            return at[0], 0
        return statement.at if self.definition(at) else statement.home

    def definition(self, at: Line) -> ast.FunctionDef | None:
        node = statement.node if (statement := self.statement(at)) else None
        return node if isinstance(node, ast.FunctionDef) else None

    def class_named(self, name: str) -> Statement | None:
        found = (s for s in self.statements if isinstance(s.node, ast.ClassDef))
        return next((s for s in found if getattr(s.node, "name", "") == name), None)

    def name(self, home: Line) -> str:
        function = self.definition(home)
        return function.name if function else ""

    def body(self, home: Line) -> list[Statement]:
        return [each for each in self.statements if each.home == home]

    def siblings(self, home: Line) -> list[Line]:
        """The other methods of its class."""
        function = self.definition(home)
        holder = self._files[home[0]].parent[function] if function else None
        others = holder.body if isinstance(holder, ast.ClassDef) else ()
        methods = (each for each in others if isinstance(each, ast.FunctionDef))
        return [(home[0], each.lineno) for each in methods if each is not function]

    def tables(self, home: Line) -> list[Statement]:
        """The statements that make the file's lists, dicts and so on that it reads."""
        reads = {name for each in self.body(home) for name in each.reads}
        kinds = ast.Dict, ast.List, ast.Tuple, ast.Set, ast.DictComp, ast.ListComp
        return [
            each
            for each in self.body((home[0], 0))
            if reads & {*each.sets}
            and any(isinstance(n, kinds) for n in ast.walk(each.node))
        ]

    def place(self, at: Line) -> Place:
        return Place(*at, self.name(self.home(at)))

    def loose_end(self, home: Line) -> str:
        """A sentence about something in the function that looks unfinished, if any."""
        function = self.definition(home)
        return loose_end(self._files[home[0]], function) if function else ""

    def edits(self, against: Mapping[Statement, float], wanted: str) -> list[Edit]:
        """The likeliest first, given the odds against each statement being at fault."""
        editors: dict[str, SmallEdits] = {}
        found: dict[Replacement, tuple[float, Edit]] = {}
        for each in sorted(against, key=against.__getitem__)[:_MOST_STATEMENTS]:
            file, node = self._files[each.file], each.node
            if each.file not in editors:
                editors[each.file] = SmallEdits(file, self._whole, wanted)
            editor = editors[each.file]
            changes = [*editor.moves(node), *editor.within(node)]
            for adds, options in ((False, changes), (True, editor.additions(node))):
                for odds, change in options:
                    if line := each.line if adds else _first_difference(file, change):
                        new = Replacement(each.file, *change)
                        edit = Edit((each.file, line), new, odds, adds)
                        found.setdefault(new, (odds * against[each], edit))
        return [edit for _, edit in sorted(found.values(), key=lambda pair: pair[0])]


def _first_difference(file: ParsedFile, change: Change) -> int:
    """The number of the first line that it alters, or 0."""
    first, last, text = change
    pairs = zip(file.lines[first - 1 : last], text.split("\n"), strict=False)
    return next((n for n, (old, new) in enumerate(pairs, first) if old != new), 0)
