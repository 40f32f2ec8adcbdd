"""The little of a program that is compared with the rest of the class."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder._copies.statements import Block

_LARGEST = 30  # or one table of values, typed in from the brief, would make a copy
_FORMS = 2**32  # how many checksums there are


@dataclass(frozen=True, slots=True)
class Fingerprint:
    exact: str  # the same whatever the names, order of functions, comments and layout
    # A step is a statement's form together with the form before it. Each has its size.
    steps: dict[int, int]

    @property
    def size(self) -> int:
        return sum(self.steps.values())


def form_of(step: int) -> int:
    return step % _FORMS


def forms_in(blocks: Iterable[Block]) -> set[int]:
    return {statement.form for block in blocks for statement in block.statements}


def fingerprint(blocks: Collection[Block], starter: Collection[int]) -> Fingerprint:
    """Statements that have one of the `starter` forms are no steps."""
    steps = {}
    for block in blocks:
        before = 0
        for statement in block.statements:
            if statement.form not in starter:
                steps[before * _FORMS + statement.form] = min(statement.size, _LARGEST)
            before = statement.form
    exact = sorted([each.exact for each in block.statements] for block in blocks)
    return Fingerprint(hashlib.sha256(repr(exact).encode()).hexdigest()[:16], steps)
