"""Find a change that makes a failing check pass, and breaks no other."""

from collections.abc import Mapping

from autograder._diagnosis.locating.reruns import Answers, Record, Reruns, last_session
from autograder._diagnosis.reading.program import Replacement
from autograder._records import Kind, Outcome

# The budget of one submission. A try costs 1, and more if it takes many turns or steps.
TRIES = 300
_TRIES_FOR_A_CAUSE = 160
_TURNS_IN_A_TRY = 16_000
_TURNS = (2_000, 8_000, 32_000, 128_000)
_STEPS_IN_A_TRY = 20
_COST_OF_A_CHECK = 2
_COST_OF_A_HANG = 3
_NEVER_MEANT = (
    *("NameError", "UnboundLocalError", "AttributeError", "TypeError", "OutOfTurns"),
    *("SyntaxError", "IndentationError", "RecursionError"),
)


class EditSearch:
    """The recorded steps sift the changes, which is much quicker than the check."""

    def __init__(
        self,
        reruns: Reruns,
        record: Record,
        related: Mapping[str, Outcome],
        tries: float,
    ) -> None:
        """A change must mend this check, and spoil none of the `related` ones."""
        self.spent = 0.0
        self._tries = min(tries, _TRIES_FOR_A_CAUSE)
        self._reruns, self._related = reruns, related
        self._lead, self._steps = record.outcome.check, last_session(record)
        self._order = sorted(
            related, key=lambda name: (name != self._lead, not related[name].finding)
        )
        self.failures = sum(
            each.finding is not None and each.finding.kind is not Kind.UNFINISHED
            for each in related.values()
        )
        self._tried: dict[Replacement, tuple[str, ...]] = {}
        if tries > 0:
            self._measure(record)

    def _measure(self, record: Record) -> None:
        """Learn what the steps give as the code is, and how many turns they take."""
        finding = record.outcome.finding
        hangs = finding is not None and finding.kind is Kind.LIMIT
        for turns in _TURNS[2:3] if hangs else _TURNS:
            self._before = self._reruns.answers(self._steps, None, turns)
            if all(error != "OutOfTurns" for _, error in self._before or ()):
                break
        # A run that crashed is no guide to how long the mended one takes.
        crashed = finding is not None and finding.kind is Kind.ERROR
        self._turns = turns if hangs else max(2 * turns, _TURNS[2] * crashed)
        self._cost = 1 + turns / _TURNS_IN_A_TRY
        self._known_wrong = {self._before}

    @property
    def is_spent(self) -> bool:
        return self.spent >= self._tries or self._reruns.is_out_of_time

    def mended_by(self, change: Replacement) -> tuple[str, ...]:
        """The failing checks that now pass, or none if the change will not do."""
        if change not in self._tried and not self.is_spent:
            self._tried[change] = self._try(change)
        return self._tried.get(change, ())

    def _try(self, change: Replacement) -> tuple[str, ...]:
        self.spent += self._cost
        answers = self._reruns.answers(self._steps, change, self._turns)
        if answers is None or answers[-1][1] == "OutOfTurns":
            self.spent += _COST_OF_A_HANG
        if answers is None or answers in self._known_wrong or self._crashes(answers):
            return ()
        mended = []
        for name in self._order:  # once begun, this goes on past the budget
            record = self._reruns.check(name, change)
            self.spent += self._cost_of(record)
            before, now = _badness(self._related[name]), _badness(record.outcome)
            if now < before:
                mended.append(name)
            elif now > before or name == self._lead:
                if name == self._lead and last_session(record) == self._steps:
                    self._known_wrong.add(answers)
                # It is likely to turn down the next change too.
                self._order.sort(key=lambda each: (each != self._lead, each != name))
                return ()
        return tuple(mended)

    def _cost_of(self, record: Record) -> float:
        finding = record.outcome.finding
        if finding and (
            finding.kind is Kind.LIMIT or finding.exception == "OutOfTurns"
        ):
            return 10 * _COST_OF_A_HANG  # a check is allowed many more turns
        return _COST_OF_A_CHECK * self._cost + len(record.steps) / _STEPS_IN_A_TRY

    def _crashes(self, answers: Answers) -> bool:
        """A check may expect an error, and may have passed over one already."""
        before = [error for _, error in self._before or ()][:-1]
        return any(
            error in _NEVER_MEANT and [error] != before[index : index + 1]
            for index, (_, error) in enumerate(answers)
        )


def _badness(outcome: Outcome) -> int:
    return outcome.failed + (outcome.finding is not None)
