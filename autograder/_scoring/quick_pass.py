"""Pass a public check without running it, if the program answers as the reference did.

A check learns nothing but the answers to its own requests, so the same answers must
give the same ending. Asking for them all at once is far quicker than asking in turn.
Any other answer decides nothing: the check is then run in the ordinary way.
"""

from collections.abc import Iterable
from typing import NamedTuple

from autograder._checks.program import Program
from autograder._records import Outcome
from autograder._runner.compiled import compiled_steps


class _Precedent(NamedTuple):
    steps: str
    answers: object
    outcome: Outcome


class Precedents:
    def __init__(self) -> None:
        self._known: dict[str, _Precedent] = {}

    def learn(self, name: str, reference: Program, outcome: Outcome) -> None:
        """Call this when the reference has just passed the check."""
        if outcome.hidden or not reference.asked:
            return  # one hidden request may quote the answer to another
        steps = compiled_steps(reference.asked)
        for answers in reference.run_at_once([steps]):
            self._known[name] = _Precedent(steps, answers, outcome)

    def follow(self, names: Iterable[str], program: Program) -> dict[str, Outcome]:
        """The outcomes of those checks that need not be run."""
        known = [self._known[name] for name in names if name in self._known]
        given = program.run_at_once([each.steps for each in known])
        return {
            each.outcome.check: each.outcome
            for each, answers in zip(known, given, strict=False)
            if answers == each.answers
        }
