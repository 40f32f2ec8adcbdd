"""What child/watching.py saw of a call, and the same as a list of statements that ran."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from autograder._questions.drawing import State, links_in
from autograder._questions.source import Loop, Scope, SourceFile, Statement, contains


class CallName(NamedTuple):
    file: str
    function: str  # such as LinkedList.add_to_head, or <module> for a script
    earlier: int  # how many calls of it the session had made


@dataclass(frozen=True)
class Sighting:
    name: CallName
    depth: int  # 1 if it was not called by the student's own code
    lines: tuple[int, ...]  # the first ones that it ran


@dataclass(frozen=True)
class OutsideCall:
    """A call into code that is not the student's, such as `deck.draw()`."""

    file: str
    span: tuple[int | None, int | None, int | None, int | None]
    receiver: str  # the class, if it is a method
    result: State
    raised: str
    prints: bool


@dataclass(frozen=True)
class Moment:
    """The variables before a line, and what happened until the next line of this call."""

    line: int
    state: State
    steps: int  # lines that ran in the student's other functions
    entered: list[tuple[str, int]]  # the file and first line of each of those
    console: list[tuple[str, bool]]  # text, and whether it was typed
    outside: list[OutsideCall]
    is_predictable: bool


@dataclass(frozen=True)
class WatchedCall:
    name: CallName
    line: int
    moments: list[Moment]  # the first is its start, and the last its end if it `ended`
    ended: bool = False
    raised: str = ""


class Step(NamedTuple):
    """One run of a statement, or of the heading of a block."""

    statement: Statement
    moments: list[Moment]
    before: State
    after: State


class Pass(NamedTuple):
    loop: Loop
    entry: int  # the step at which the loop was reached
    start: int  # the first step of its body
    end: int  # the step after its last


class Call:
    def __init__(self, watched: WatchedCall, sources: Mapping[str, SourceFile]) -> None:
        self.watched = watched
        self.sources = sources
        self.source = source = sources[watched.name.file]
        self.is_script = watched.name.function == "<module>"
        function = None if self.is_script else source.function_at(watched.line)
        self.scope: Scope = function or source.tree
        self.title = watched.name.function.rpartition("<locals>.")[2]
        runs = [
            (statement, list(moments))
            for statement, moments in groupby(
                watched.moments[1:], lambda moment: source.statement_at(moment.line)
            )
        ]
        self.steps = [
            Step(statement, moments, moments[0].state, following[0].state)
            for (statement, moments), (_, following) in pairwise(runs)
            if statement
        ]
        self.links = links_in(moment.state for moment in watched.moments)

    @cached_property
    def passes(self) -> list[Pass]:
        """Each pass of a loop that was seen to its end."""
        found, entries = [], {}
        statements = [step.statement for step in self.steps]
        for at, loop in enumerate(statements):
            if not (isinstance(loop, Loop) and self.source.is_alone(loop)):
                continue
            if not (at and contains(loop, statements[at - 1])):
                entries[loop] = at
            end = at + 1
            while end < len(statements) and is_in_body(statements[end], loop):
                end += 1
            if end > at + 1 and (end < len(statements) or self.watched.ended):
                found.append(Pass(loop, entries[loop], at + 1, end))
        return found


def is_in_body(statement: Statement, loop: ast.For | ast.While) -> bool:
    return loop.body[0].lineno <= statement.lineno <= (loop.body[-1].end_lineno or 0)
