"""The first place in a run of calls where an object parts from its model."""

from typing import NamedTuple

from autograder._checks.models.answers import Seen
from autograder._checks.models.operations import Calls


class Difference(NamedTuple):
    calls: Calls  # of which the last showed it
    right: Seen
    got: Seen
    mutating_looks: tuple[int, ...] = ()  # the looks without which it does not show

    @property
    def method(self) -> str:
        return self.calls[-1][0]

    @property
    def look(self) -> int | None:
        """The first that is wrong, unless the result or the nodes are."""
        if self.right[:2] != self.got[:2]:
            return None
        pairs = zip(self.right.looks, self.got.looks, strict=True)
        return next(n for n, (right, got) in enumerate(pairs) if right != got)

    @property
    def look_at(self) -> list[list[int]]:
        """The looks to take after each call."""
        last = (
            []
            if self.look is None
            else [n for n in self.mutating_looks if n < self.look]
        )
        shown = [] if self.look is None else [self.look]
        return [*([*self.mutating_looks] for _ in self.calls[1:]), last + shown]

    def shows_in(self, seen: Seen) -> bool:
        if self.look is not None:
            return seen.looks[self.look] == self.got.looks[self.look]
        if self.got.result != self.right.result:
            return seen.result == self.got.result
        return seen.nodes == self.got.nodes
