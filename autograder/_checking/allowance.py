"""What one call may use. It shrinks for a submission that keeps running for ever."""

from dataclasses import dataclass, field

from autograder._records import Place
from autograder._sandbox.sandbox import Sandbox

# Heavy debug printing passes the output limit too, and has no endless loop in it.
_FREE_FLOODS = 10


@dataclass
class Allowance:
    sandbox: Sandbox
    hangs: int = 0
    import_hangs: int = 0
    floods: int = 0  # calls that printed too much
    is_blocked: bool = False  # a check has waited twice, so the machine is not at fault
    hung_on_import: list[Place] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._start = self.sandbox.cpu_used

    def note_hang(self, reason: str, importing: bool) -> None:
        self.floods += reason == "output"
        if reason != "output" or self.floods > _FREE_FLOODS:
            self.hangs += 1
            self.import_hangs += importing

    @property
    def used_up(self) -> bool:
        return (
            self.sandbox.cpu_used - self._start > 30 * self.sandbox.limits.cpu_seconds
        )

    def seconds(self, importing: bool) -> float:
        # The standard library can be slow to import, so imports keep more for longer.
        share = 4 if importing and self.import_hangs < 10 else 25
        if not self.used_up:
            share = min(share, (1 + self.hangs) ** 2)
        return self.sandbox.limits.cpu_seconds / share

    @property
    def output_kb(self) -> float:
        return self.sandbox.limits.output_kb / (8 if self.floods > _FREE_FLOODS else 1)
