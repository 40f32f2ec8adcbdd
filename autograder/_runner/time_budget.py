"""How long a call may take, in a submission that has been seen to hang.

One endless loop can be reached by a hundred calls, and waiting out each would take
minutes. So after the first hang a call is given a short time. If that runs out in a
function that has not hung before, it may only be slow, and gets the whole limit.
"""

from dataclasses import dataclass, field, replace

from autograder._records import Place

_SHORT = 1 / 25  # of the limit
_MOST_HANGING_FUNCTIONS = 6
_MOST_IN_ALL = 30  # times the limit


@dataclass
class TimeBudget:
    """One for each submission, second tries included."""

    limit: float
    spent: float = 0
    hung_in: set[Place] = field(default_factory=set)
    has_cut_short: bool = False  # a call that might have ended, so staff must look

    @property
    def first_try(self) -> float:
        is_short = self.hung_in or self.spent > _MOST_IN_ALL * self.limit
        return self.limit * (_SHORT if is_short else 1)

    def note_hang(self, place: Place) -> None:
        self.hung_in.add(replace(place, line=0))

    def grant_whole_limit(self, place: Place) -> bool:
        """Decide on a call whose short time ran out here."""
        if replace(place, line=0) in self.hung_in:
            return False
        is_used_up = (
            len(self.hung_in) >= _MOST_HANGING_FUNCTIONS
            or self.spent > _MOST_IN_ALL * self.limit
        )
        self.has_cut_short |= is_used_up
        return not is_used_up
