"""Group failed checks by cause, in the order to fix them, and keep secrets."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from autograder._course.assignment import STUDENT_TESTS
from autograder._diagnosis.raised import UNREADABLE
from autograder._records import (
    SLIPS,
    Code,
    Evidence,
    Finding,
    Kind,
    Outcome,
    Place,
    Result,
    Sign,
)

# "revealed" is a student who may see the hidden checks. Only staff see a second try.
Reader = Literal["student", "revealed", "staff"]


@dataclass(frozen=True)
class Cause:
    finding: Finding  # safe for the reader; the findings in `outcomes` may not be
    outcomes: tuple[Outcome, ...]
    capped: float = 0  # what it takes from checks that passed

    @property
    def lost(self) -> float:
        return round(sum(o.points - o.score for o in self.outcomes) + self.capped, 2)

    @property
    def at_stake(self) -> tuple[Outcome, ...]:
        """Its checks, except those that are known to need more than this fix."""
        lead, *others = self.outcomes
        diagnosis = self.finding.diagnosis
        need_more = diagnosis.still_fails if diagnosis else ()
        return lead, *(
            o
            for o in others
            if o.check not in need_more and not _is_unwritten_elsewhere(o, lead)
        )

    @property
    def worth(self) -> float:
        """The most marks that fixing it can bring."""
        return round(sum(o.points - o.score for o in self.at_stake) + self.capped, 2)

    @property
    def is_all_one_fault(self) -> bool:
        """Whether fixing it is known to bring all that it is worth."""
        mends = self.finding.diagnosis.mends if self.finding.diagnosis else ()
        return all(o.check in mends for o in self.at_stake[1:])


def _is_unwritten_elsewhere(outcome: Outcome, lead: Outcome) -> bool:
    finding = outcome.finding
    if not (finding and lead.finding and finding.kind is Kind.UNFINISHED):
        return False
    return finding.place != lead.finding.place


def causes(result: Result, reader: Reader = "student") -> list[Cause]:
    failing = [(o, o.finding) for o in result.outcomes if o.finding]
    titles = {part.part: part.title for part in result.parts}
    groups: dict[object, tuple[Finding, list[Outcome]]] = {}
    files = result.submission.files
    first_in_part: dict[str, object] = {}
    # The sort is stable, so the parts stay in their order of work.
    failing.sort(
        key=lambda pair: (
            pair[1].kind is Kind.OURS,
            pair[0].hidden and pair[0].cap is None,
            not pair[0].failed,
            pair[1].exception not in UNREADABLE or bool(pair[0].waits_for),
        )
    )
    keys: dict[str, object] = {}  # by check
    merged: dict[object, object] = {}
    for outcome, finding in failing:
        key = first_in_part.get(outcome.waits_for) or _key(outcome, finding)
        if key not in groups and (lead := _diagnosed_as(outcome, finding, failing)):
            merged.setdefault(key, keys.get(lead, key))
        key = keys[outcome.check] = merged.get(key, key)
        if outcome.failed:
            first_in_part.setdefault(titles[outcome.part], key)
        if key not in groups:
            groups[key] = _for_reader(outcome, finding, reader, files), []
        groups[key][1].append(outcome)
    # A cap takes marks from a part's other checks too.
    capped = {part.part: 0.0 for part in result.parts}
    for outcome in result.outcomes:
        if not outcome.finding and outcome.part in capped:
            capped[outcome.part] += outcome.points - outcome.score
    return [
        Cause(
            finding,
            tuple(own),
            sum(capped.pop(o.part, 0) for o in own if o.cap is not None),
        )
        for finding, own in groups.values()
    ]


def _diagnosed_as(
    outcome: Outcome, finding: Finding, failing: list[tuple[Outcome, Finding]]
) -> str:
    """The check whose diagnosis accounts for this failure too."""
    if finding.diagnosis:
        return finding.diagnosis.follows
    for other, found in failing:
        if diagnosis := found.diagnosis:
            # black would only lay the slip out differently, as in `total = +1`.
            line = diagnosis.place and replace(diagnosis.place, function="")
            is_slip = diagnosis.evidence is Evidence.SLIP and finding.place == line
            if outcome.check in diagnosis.mends or (
                is_slip and finding.code is Code.BLACK
            ):
                return other.check
    return ""


def _key(outcome: Outcome, finding: Finding) -> object:
    if finding.kind in SLIPS:
        return finding.kind
    if finding.kind is Kind.OURS:
        return outcome.check
    if outcome.part == STUDENT_TESTS:  # each fault that they missed has its own hint
        return finding.summary, finding.rule
    if outcome.visibility == "visible" and outcome.hint:  # from @hide_errors
        return outcome.hint
    if finding.kind is not Kind.WRONG:
        if finding.clues.sign is Sign.NOT_IN_MODULE:  # however it was asked for
            return finding.clues.owner, finding.clues.name
        return finding.code, finding.exception, finding.place
    return finding.rule if finding.replay else (outcome.part, finding.place)


def _for_reader(
    outcome: Outcome, finding: Finding, reader: Reader, files: Mapping[str, str]
) -> Finding:
    if reader == "staff" and outcome.second_try:
        return outcome.second_try
    if outcome.hidden and reader == "student":
        return _without_secrets(outcome, finding, files)
    if outcome.hidden and finding.kind is Kind.WRONG and not finding.clues.is_placed:
        return replace(finding, place=None)  # nothing has tested the check's guess
    return _as_diagnosed(finding, outcome.hint, reader)


def _without_secrets(
    outcome: Outcome, finding: Finding, files: Mapping[str, str]
) -> Finding:
    """Of a crash, only the line and a built-in name: any other text could hold a secret."""
    summary, place = f"A hidden check failed: {outcome.title}", None
    kind = getattr(builtins, finding.clues.builtin, None)
    is_builtin = isinstance(kind, type) and issubclass(kind, BaseException)
    if finding.kind is Kind.ERROR and is_builtin and finding.frames:
        last = finding.frames[-1]
        if 0 < last.line <= len(files.get(last.file, "").split("\n")):
            place = Place(last.file, last.line)
            summary += f" Your code raised {finding.clues.builtin}."
    return Finding(finding.kind, summary, outcome.hint, place)


def _as_diagnosed(finding: Finding, hint: str, reader: Reader) -> Finding:
    if not (diagnosis := finding.diagnosis):
        return finding
    if reader != "staff":
        diagnosis = replace(diagnosis, edit="")
    shown = replace(finding, place=diagnosis.place, diagnosis=diagnosis)
    if diagnosis.place != finding.place:
        shown = replace(shown, clues=replace(shown.clues, is_placed=False))
    # A check's hint is about the function that the check suspects.
    function = diagnosis.place.function if diagnosis.place else ""
    suspected = finding.place.function if finding.place else ""
    is_elsewhere = function and suspected and function != suspected
    is_explained = diagnosis.says and diagnosis.evidence in (
        Evidence.SLIP,
        Evidence.CALL,
    )
    if finding.rule == hint and is_elsewhere and is_explained and not finding.diff:
        shown = replace(shown, rule="")
    if diagnosis.evidence is not Evidence.SLIP or not diagnosis.says:
        return shown
    if finding.kind is Kind.UNFINISHED:
        summary = f"{function} still raises NotImplementedError."
        return replace(shown, kind=Kind.ERROR, summary=summary, rule="", exception="")
    # The advice for an error or a stop is a guess, which the slip replaces.
    return replace(shown, rule="") if finding.code else shown
