"""Group failed checks by cause, in the order to fix them, and keep secrets."""

from dataclasses import dataclass
from typing import Literal

from autograder._records import SLIPS, Finding, Kind, Outcome, Place, Result

# "revealed" is a student who may see the hidden checks. Only staff see a second try.
Reader = Literal["student", "revealed", "staff"]


@dataclass(frozen=True)
class Cause:
    finding: Finding  # safe for the reader; the findings in `outcomes` may not be
    outcomes: tuple[Outcome, ...]

    @property
    def lost(self) -> float:
        return round(sum(o.points - o.score for o in self.outcomes), 2)


def causes(result: Result, reader: Reader = "student") -> list[Cause]:
    failing = [(o, o.finding) for o in result.outcomes if o.finding]
    titles = {part.part: part.title for part in result.parts}
    groups: dict[object, tuple[Finding, list[Outcome]]] = {}
    first_in_part: dict[str, object] = {}
    # The sort is stable, so the parts stay in their order of work.
    failing.sort(
        key=lambda pair: (
            pair[1].kind is Kind.OURS,
            pair[0].hidden and pair[0].cap is None,
            not pair[0].failed,
        )
    )
    for outcome, finding in failing:
        key = first_in_part.get(outcome.waits_for) or _key(outcome, finding)
        if outcome.failed:
            first_in_part.setdefault(titles[outcome.part], key)
        if key not in groups:
            groups[key] = _for_reader(outcome, finding, reader), []
        groups[key][1].append(outcome)
    return [Cause(finding, tuple(outcomes)) for finding, outcomes in groups.values()]


def _key(outcome: Outcome, finding: Finding) -> object:
    if finding.kind in SLIPS:
        return finding.kind
    if finding.kind is Kind.OURS:
        return outcome.check
    if finding.kind is not Kind.WRONG:
        return finding.code, finding.exception, finding.place
    return finding.rule if finding.replay else (outcome.part, finding.place)


def _for_reader(outcome: Outcome, finding: Finding, reader: Reader) -> Finding:
    if reader == "staff":
        return outcome.second_try or finding
    if outcome.hidden and reader == "student":
        place = Place(finding.place.file) if finding.place else None
        return Finding(
            finding.kind, f"A hidden check failed: {outcome.title}", outcome.hint, place
        )
    return finding
