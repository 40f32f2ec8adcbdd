"""What one call may use. It shrinks for a submission that keeps running for ever."""

from dataclasses import dataclass, field, replace

from autograder._records import Finding, Place
from autograder._runner.sandbox import Sandbox

_SHORT, _LONGER = 1 / 25, 1 / 4  # shares of the limit, once something has hung
_MANY_FUNCTIONS = 4  # a submission that hangs in this many is not waited for again
_MANY_IMPORTS = 10
# Heavy debug printing passes the output limit too, and has no endless loop in it.
_FREE_FLOODS = 10


def function_of(finding: Finding) -> Place:
    return replace(finding.place or Place(""), line=0)


@dataclass
class Allowance:
    sandbox: Sandbox
    hung_in: set[Place] = field(default_factory=set)
    hung_on_import: list[Place] = field(default_factory=list)
    import_hangs: int = 0
    floods: int = 0  # calls that printed too much
    slowest: float = 0  # of the calls that ended
    is_blocked: bool = False  # a check has waited twice, so the machine is not at fault

    def __post_init__(self) -> None:
        self._start = self.sandbox.cpu_used
        self._limit = self.sandbox.limits.cpu_seconds

    def note_hang(self, finding: Finding, importing: bool) -> None:
        self.floods += finding.code == "output"
        if finding.code != "output" or self.floods > _FREE_FLOODS:
            self.hung_in.add(function_of(finding))
            self.import_hangs += importing

    @property
    def used_up(self) -> bool:
        return self.sandbox.cpu_used - self._start > 30 * self._limit

    def seconds(self, importing: bool) -> float:
        if not (self.hung_in or self.used_up):
            return self._limit
        # The standard library can be slow to import, so imports keep more for longer.
        share = _LONGER if importing and self.import_hangs < _MANY_IMPORTS else _SHORT
        earned = 0 if self.used_up else min(2 * self.slowest, self._limit)
        return max(share * self._limit, earned)

    @property
    def longer(self) -> float:
        """The time for a second run of a call that may only be slow, or else 0."""
        is_hopeless = self.used_up or len(self.hung_in) >= _MANY_FUNCTIONS
        return 0 if is_hopeless else _LONGER * self._limit

    @property
    def output_kb(self) -> float:
        return self.sandbox.limits.output_kb / (16 if self.floods > _FREE_FLOODS else 1)
