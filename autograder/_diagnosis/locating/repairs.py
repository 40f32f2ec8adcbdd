"""Choose the edits to try on a failing check, and the one to believe."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from autograder._diagnosis.locating.edit_search import EditSearch
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.suspects import (
    ENOUGH_TO_NAME,
    NEARLY_CLEARED,
    Suspects,
)
from autograder._diagnosis.reading.facts import Statement
from autograder._diagnosis.reading.program import Edit
from autograder._records import Sign
from autograder._text import differing_span

_SUSPECT_ITSELF = 0.4  # of the suspicion
_COMMONEST, _COMMON, _FAR_FETCHED = 1, 2, 7  # odds against a slip
_RIVALRY = 1.25  # an edit elsewhere that is this much less likely still raises doubt
_MOST_RIVALS = 20
_MOST_LATER = 50  # edits to try after one that mends only some of the failures


class Repair(NamedTuple):
    edit: Edit
    mends: tuple[str, ...]
    rival: Edit | None  # on another line, about as likely, and as good
    may_be_luck: bool = False


class Repairs:
    def __init__(
        self,
        run: FailingRun,
        suspects: Suspects,
        search: EditSearch,
        *,
        has_later_causes: bool,
    ) -> None:
        """With later causes, even a repair that names nothing new clears their way."""
        self._run, self._suspects, self._search = run, suspects, search
        self._program, self._finding = run.program, run.finding
        self._has_later_causes = has_later_causes

    def find(self) -> Repair | None:
        if self._search.is_spent:
            return None
        against = dict(self._odds_against_statements())
        later = filter(
            self._is_worth_a_try, self._program.edits(against, self._wanted())
        )
        for edit in later:
            mends = self._search.mended_by(edit.change)
            if mends and not self._makes_up_for_another(edit, mends):
                return self._best(edit, mends, list(later))
            if self._search.is_spent:
                break
        return None

    def _is_worth_a_try(self, edit: Edit) -> bool:
        """Not if it could only make up for another function, or tell nothing new."""
        home, shares = self._program.home(edit.at), self._suspects.functions
        share = shares.get(home)
        if share is None:  # a constant
            return edit.odds <= _FAR_FETCHED and not self._is_about_a_variable
        if share < NEARLY_CLEARED:
            return edit.odds <= _COMMON and not self._is_about_a_variable
        if edit.adds_a_line:
            return share < ENOUGH_TO_NAME or self._has_later_causes
        return edit.odds <= _FAR_FETCHED

    def _makes_up_for_another(self, edit: Edit, mends: tuple[str, ...]) -> bool:
        """Whether it leaves alone a call that was seen to go wrong, and proves little."""
        share = self._suspects.functions.get(self._program.home(edit.at), 1)
        likeliest = self._suspects.likeliest
        has_odd_call = likeliest and self._suspects.odd_call_of(likeliest)
        is_weak = len(mends) < max(2, self._search.failures)
        return bool(has_odd_call) and is_weak and share < _SUSPECT_ITSELF

    @property
    def _is_about_a_variable(self) -> bool:
        """Then an edit elsewhere could only keep the line that uses it from running."""
        clues = self._finding.clues
        return clues.sign is Sign.UNKNOWN_NAME and clues.name.islower()

    def _best(self, edit: Edit, mends: tuple[str, ...], later: list[Edit]) -> Repair:
        """One fault that explains several failures beats an edit for each."""
        for index, other in enumerate(later[:_MOST_LATER]):
            if len(mends) == self._search.failures:
                break
            if len(more := self._search.mended_by(other.change)) > len(mends):
                return self._best(other, more, later[index + 1 :])
        statement = self._program.statement(edit.at)
        most_odds = edit.odds * _RIVALRY
        if len(mends) == 1 and edit.odds > _COMMONEST:
            # One check cannot choose between two common slips.
            most_odds = max(most_odds, _COMMON)
        rivals = [
            other
            for other in later
            if other.odds <= most_odds
            and self._program.statement(other.at) is not statement
        ]
        for other in rivals[:_MOST_RIVALS]:
            if len(self._search.mended_by(other.change)) >= len(mends):
                return Repair(edit, mends, other)
        # Of so many unusual edits, one often passes a single check by chance. And a
        # search that has run out of tries may have missed a rival.
        is_doubtful = edit.odds > _COMMON or self._search.is_spent
        return Repair(edit, mends, None, len(mends) == 1 and is_doubtful)

    def _odds_against_statements(self) -> Iterator[tuple[Statement, float]]:
        """For those of the functions that ran, and the constants that they read."""
        run, shares = self._run, self._suspects.functions
        by_name: dict[tuple[str, str], float] = {}
        ran = set(run.ran)
        for each in self._program.statements:
            home = self._program.home(each.at)
            if home in shares and (home[1] or not each.is_declaration):
                odds = max(shares[home], 0.001) ** -0.2
                odds *= 1 if each in ran or each.at == home else 2
                odds *= 0.7 if each.at in run.frames[-1:] else 1
                yield each, odds
                for name in each.reads:
                    key = each.file, name.lstrip(".")
                    by_name[key] = min(by_name.get(key, odds), odds)
        for each in reversed(self._program.statements):  # one may be made of another
            is_constant = isinstance(each.node, ast.Assign | ast.AnnAssign)
            if is_constant and not each.function and each.home not in shares:
                readers = [by_name.get((each.file, name), 4) for name in each.sets]
                if each.file in run.files:
                    odds = min(readers, default=4)
                    yield each, odds
                    by_name |= {(each.file, name): odds for name in each.reads}

    def _wanted(self) -> str:
        """Text from which to take the numbers and words that an edit might need."""
        finding, line = self._finding, ""
        if diff := finding.diff:
            ours = "".join(diff.expected[diff.expected_at :][:1])
            theirs = "".join(diff.actual[diff.actual_at :][:1])
            line = ours[slice(*differing_span(ours, theirs))]
        return f"{finding.expected} {line} {finding.rule} {finding.summary}"
