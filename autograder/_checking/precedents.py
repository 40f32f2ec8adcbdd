"""Pass a public check without running it, if the program answers as the reference did.

A check learns nothing but the answers to its own requests, so the same answers must
give the same ending. Asking for them all at once is far quicker than asking in turn.
Any other answer decides nothing: the check is then run in the ordinary way.
"""

from typing import NamedTuple

from autograder._checking.program import Program, Request
from autograder._records import Outcome


class _Precedent(NamedTuple):
    requests: list[Request]
    answers: str
    outcome: Outcome


class Precedents:
    def __init__(self) -> None:
        self._known: dict[str, _Precedent] = {}

    def learn(self, name: str, reference: Program, outcome: Outcome) -> None:
        """Call this when the reference has just passed the check."""
        if outcome.hidden:
            return  # one request may quote the answer to another
        requests = list(reference.asked)
        if requests and (answers := reference.run_at_once(requests)):
            self._known[name] = _Precedent(requests, answers, outcome)

    def follow(self, name: str, program: Program) -> Outcome | None:
        known = self._known.get(name)
        if known and program.run_at_once(known.requests) == known.answers:
            return known.outcome
        return None
