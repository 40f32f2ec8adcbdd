"""Which statements each check ran, and what that says about each of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from autograder._diagnosis.locating.reruns import Coverage
from autograder._diagnosis.reading.facts import Line, Statement

_FOR_A_SECOND_FAULT = 0.15  # which it takes to explain a failure that it had no part in


@dataclass(frozen=True)
class Spectrum:
    passing: Mapping[str, Coverage]  # by check
    failing: Mapping[str, Coverage]

    def likelihood(self, statement: Statement, check: str, *, is_pure: bool) -> float:
        """From 0 to 1: how well a fault here fits the checks that pass and fail.

        A function `is_pure` if it only works out a value.
        """
        passes = sum(statement.at in each.lines for each in self.passing.values())
        fails = sum(statement.at in each.lines for each in self.failing.values())
        if is_pure and self._has_untried_arguments(statement.home, check):
            passes = 0
        fit = (max(fails, 1) / (max(fails, 1) + passes)) ** 1.5
        unexplained = sum(
            statement.at not in each.lines
            for each in self.failing.values()
            if each.lines
        )
        if self._fails_without(statement, check):
            fit *= _FOR_A_SECOND_FAULT
        return float(fit * _FOR_A_SECOND_FAULT ** min(unexplained, 2))

    def _fails_without(self, statement: Statement, check: str) -> bool:
        """Whether a check that runs only a part of this one's code fails without it."""
        own = self.failing.get(check, Coverage()).lines
        return any(
            each.lines and each.lines < own and statement.at not in each.lines
            for each in self.failing.values()
        )

    def _has_untried_arguments(self, function: Line, check: str) -> bool:
        """Whether this check called it with values that no passing check gave it."""
        own = self.failing[check].calls if check in self.failing else frozenset()
        tried = frozenset().union(*(each.calls for each in self.passing.values()))
        return any(at == function for at, _ in own - tried)
