"""Two programs on one page, each function beside the one that it is most like."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from autograder._copies.groups import Match
from autograder._copies.statements import Block, Statement
from autograder._feedback.render import render

_MOST_STATEMENTS = 1500  # of each program
_MOST_LINES = 30  # of one statement, with the comments above it


class Program(NamedTuple):
    title: str
    page: str  # like blackjack/ada; empty for the solution
    files: Mapping[str, str]
    blocks: Sequence[Block]


class Line(NamedTuple):
    number: int
    text: str
    is_given: bool  # the starter has it too


class Row(NamedTuple):
    left: list[Line]
    right: list[Line]
    differs: bool


class Section(NamedTuple):
    left_file: str
    right_file: str
    rows: list[Row]


def pair_page(
    left: Program, right: Program, match: Match, starter: Mapping[str, str]
) -> str:
    given = {line.strip() for text in starter.values() for line in text.split("\n")}
    ours, theirs = _Listing(left, given), _Listing(right, given)
    sections = [
        Section(
            one.file,
            other.file,
            [
                Row(
                    ours.lines(one.file, a),
                    theirs.lines(other.file, b),
                    not (a and b and a.exact == b.exact),
                )
                for a, b in _aligned(one.statements, other.statements)
            ],
        )
        for one, other in _paired(ours.blocks, theirs.blocks)
        if not (ours.is_given(one) and theirs.is_given(other))
    ]
    return render(
        "copies_pair.html",
        left=left,
        right=right,
        match=match,
        sections=sections,
        is_cut=ours.is_cut or theirs.is_cut,
    )


class _Listing:
    """A program's text, given out a statement at a time."""

    def __init__(self, program: Program, given: Collection[str]) -> None:
        self._given = given
        self._lines = {name: text.split("\n") for name, text in program.files.items()}
        self._starts: dict[tuple[str, Statement], int] = {}
        self.blocks, room = [], _MOST_STATEMENTS
        for file, statements in sorted(program.blocks):
            if room > 0:
                self.blocks.append(Block(file, statements[:room]))
            room -= len(statements)
        self.is_cut = room < 0
        # Comments and imports go with the next statement, since a copy may keep them.
        ends: dict[str, int] = {}
        for file, each in sorted((f, s) for f, block in self.blocks for s in block):
            self._starts[file, each] = min(ends.get(file, 0) + 1, each.first)
            ends[file] = each.last

    def is_given(self, block: Block) -> bool:
        """Whether all of it is in the starter."""
        firsts = (self._lines[block.file][s.first - 1] for s in block.statements)
        return all(line.strip() in self._given for line in firsts)

    def lines(self, file: str, statement: Statement | None) -> list[Line]:
        if not statement:
            return []
        start = max(self._starts[file, statement], statement.first - _MOST_LINES // 2)
        texts = self._lines[file][start - 1 : statement.last][:_MOST_LINES]
        return [
            Line(number, text.expandtabs(4), text.strip() in self._given)
            for number, text in enumerate(texts, start)
            if text.strip()
        ]


def _paired(
    left: Sequence[Block], right: Sequence[Block]
) -> Iterator[tuple[Block, Block]]:
    """In the order of the left. A block that is like no other is beside an empty one."""
    ours, theirs = [_features(b) for b in left], [_features(b) for b in right]
    likeness = sorted(
        (-len(a & b) / len(a | b), abs(i - j), i, j)
        for i, a in enumerate(ours)
        for j, b in enumerate(theirs)
        if len(a & b) / len(a | b) >= 0.25
    )
    partners: dict[int, Block] = {}
    free = dict(enumerate(right))
    for _, _, i, j in likeness:
        if i not in partners and j in free:
            partners[i] = free.pop(j)
    nothing = Block("", ())
    yield from ((block, partners.get(i, nothing)) for i, block in enumerate(left))
    yield from ((nothing, block) for block in free.values())


def _features(block: Block) -> set[object]:
    return {
        feature
        for position, each in enumerate(block.statements)
        for feature in (each.form, each.exact, (position, each.exact))
    }


def _aligned(
    left: Sequence[Statement], right: Sequence[Statement]
) -> Iterator[tuple[Statement | None, Statement | None]]:
    matcher = SequenceMatcher(None, [s.form for s in left], [s.form for s in right])
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        yield from zip_longest(left[start:end], right[other_start:other_end])
