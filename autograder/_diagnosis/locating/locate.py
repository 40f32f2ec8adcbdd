"""Add a diagnosis to the first few causes of a result."""

import builtins
import os
from dataclasses import replace
from functools import partial

from autograder._diagnosis.causes import Cause, causes
from autograder._diagnosis.locating.checks import PublicChecks
from autograder._diagnosis.locating.edit_search import TRIES, EditSearch
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.moments import with_moments
from autograder._diagnosis.locating.repairs import Repairs
from autograder._diagnosis.locating.reruns import (
    Record,
    last_session,
)
from autograder._diagnosis.locating.suspects import Suspects
from autograder._diagnosis.locating.verdict import Verdict
from autograder._diagnosis.raised import UNREADABLE
from autograder._diagnosis.reading.syntax import syntax_slip
from autograder._records import (
    Diagnosis,
    Evidence,
    Finding,
    Kind,
    Outcome,
    Place,
    Result,
    Sign,
)
from autograder._text import clip

STRICT = "CARDLAB_STRICT"  # with this variable set, an exception here is not caught
_MOST_CAUSES = 5
_CIRCUMSTANTIAL = (Evidence.COVERAGE, Evidence.CALL)
_NO_PLACE = Diagnosis(None, Evidence.NONE)


class Locator:
    """For one submission."""

    def __init__(self, checks: PublicChecks) -> None:
        self._checks = checks
        self._tries: float = TRIES
        self._found: dict[str, Diagnosis] = {}  # by the first check of each cause
        self._verdicts: dict[str, Verdict] = {}

    def diagnosed(self, result: Result) -> Result:
        found = [cause for cause in causes(result) if self._is_open_to_it(cause)]
        try:
            for cause in found[:_MOST_CAUSES]:
                self._diagnose(
                    cause, is_first=cause is found[0], is_last=cause is found[-1]
                )
            self._doubt_partial_edits()
        except RecursionError:
            pass  # the student's code is nested too deeply to be read
        except Exception as error:  # the marks stand, with whatever was found so far
            if os.environ.get(STRICT):
                raise
            result = replace(result, diagnosis_error=clip(repr(error), 300))
        for cause in found:  # without evidence, the check's own guess is not shown
            if _has_a_guessed_place(cause.finding):
                self._found.setdefault(cause.outcomes[0].check, _NO_PLACE)
        return replace(result, outcomes=tuple(map(self._told, result.outcomes)))

    def _told(self, outcome: Outcome) -> Outcome:
        if not (outcome.finding and (diagnosis := self._found.get(outcome.check))):
            return outcome
        return replace(outcome, finding=replace(outcome.finding, diagnosis=diagnosis))

    def _is_open_to_it(self, cause: Cause) -> bool:
        finding, record = cause.finding, self._checks.records.get(
            cause.outcomes[0].check
        )
        if not (record and record.steps) or finding.refusal:
            return False
        return finding.kind is not Kind.OURS and not _is_about_a_line(finding)

    def _diagnose(self, cause: Cause, *, is_first: bool, is_last: bool) -> None:
        lead = cause.outcomes[0]
        if lead.check in self._checks.mended:
            self._found[lead.check] = self._following(lead.check)
            return
        record = self._checks.records[lead.check]
        if cause.finding.exception in UNREADABLE:
            self._found[lead.check] = self._syntax(cause.finding)
            return
        if self._checks.reruns.kept:  # see this fault as it is when alone
            record = self._checks.reruns.check(lead.check)
        elif lead.beside:  # its own run shows only the other part's fault
            return
        if not (finding := record.outcome.finding):
            self._found[lead.check] = self._following(lead.check)
            return
        run = self._checks.failing_run(record, finding)
        suspects = Suspects(
            run,
            partial(self._checks.spectrum, run),
            partial(self._checks.other_failing_runs, run),
        )
        search = self._search(record, can_run=bool(run.trace.count))
        repairs = Repairs(run, suspects, search, has_later_causes=not is_last)
        verdict = Verdict(run, suspects, search, repairs)
        self._verdicts[lead.check] = verdict
        diagnosis = verdict.diagnosis()
        self._tries -= search.spent
        if earlier := self._explained_by(run, diagnosis):
            # In another part it is a fault of its own, but its run cannot be trusted.
            is_same_part = self._checks.records[earlier].outcome.part == lead.part
            follows = earlier if is_same_part else ""
            self._found[lead.check] = replace(_NO_PLACE, follows=follows)
            return
        if is_first:
            place = diagnosis.place or Place("")
            odd = suspects.odd_call_of((place.file, place.line))
            diagnosis = with_moments(
                diagnosis, run, odd, last_session(record), self._checks.reruns
            )
        if verdict.change:
            self._checks.reruns.kept.append(verdict.change)
            self._checks.mended.update(verdict.mends)
            if diagnosis.mends and is_first:
                diagnosis = self._tried_on_waiting_checks(cause, diagnosis)
        self._found[lead.check] = diagnosis

    def _following(self, check: str) -> Diagnosis:
        """For a check that passes once the changes found so far are made."""
        earlier = [name for name, v in self._verdicts.items() if v.change]
        owners = [name for name in earlier if check in self._verdicts[name].mends]
        return replace(_NO_PLACE, follows=(owners or earlier)[0])

    def _syntax(self, finding: Finding) -> Diagnosis:
        place = finding.place or Place("")
        if found := syntax_slip(self._checks.sources.get(place.file, ""), place.line):
            line, column, says = found
            return Diagnosis(Place(place.file, line), Evidence.SLIP, says, column)
        return Diagnosis(finding.place, Evidence.CRASH)

    def _search(self, record: Record, *, can_run: bool) -> EditSearch:
        related = self._checks.outcomes(record.outcome.part)
        related[record.outcome.check] = record.outcome
        tries = self._tries if can_run else 0
        return EditSearch(self._checks.reruns, record, related, tries)

    def _explained_by(self, run: FailingRun, own: Diagnosis) -> str:
        """An earlier cause that is not proved, and that may well be behind this one."""
        if own.evidence is Evidence.SLIP:
            return ""
        for name, earlier in self._found.items():
            verdict = self._verdicts.get(name)
            # An edit can pass one check by luck, and leave the fault where it was.
            is_supported = earlier.evidence is Evidence.SLIP or own.mends
            is_proved = len(earlier.mends) > 1 or (earlier.mends and is_supported)
            part = self._checks.records[name].outcome.part
            is_out_of_the_way = verdict and verdict.change and part != run.outcome.part
            if not verdict or is_proved or is_out_of_the_way:
                continue
            place = earlier.place or Place("")
            home = self._checks.program.home((place.file, place.line))
            is_elsewhere = own.place and own.place.function != place.function
            is_firm = own.evidence not in _CIRCUMSTANTIAL
            stands_alone = (
                is_elsewhere and is_firm and not _met_a_plain_value(run.finding)
            )
            is_on_the_way = (home if place.line else verdict.likeliest) in run.entered
            if is_on_the_way and not stands_alone:
                return name
        return ""

    def _tried_on_waiting_checks(self, cause: Cause, diagnosis: Diagnosis) -> Diagnosis:
        """So that the heading has the marks that the change really brings."""
        mends, still_fails = list(diagnosis.mends), list[str]()
        for outcome in cause.at_stake:
            name = outcome.check
            if name not in mends and name in self._checks.records:
                if self._checks.reruns.is_out_of_time:
                    break
                fails = self._checks.reruns.check(name).outcome.finding
                (still_fails if fails else mends).append(name)
        self._checks.mended.update(mends)
        return replace(diagnosis, mends=tuple(mends), still_fails=tuple(still_fails))

    def _doubt_partial_edits(self) -> None:
        """An edit may pass one check by luck, if others that run its line still fail."""
        for name, diagnosis in self._found.items():
            if diagnosis.evidence is not Evidence.EDIT or not diagnosis.place:
                continue
            at = diagnosis.place.file, diagnosis.place.line
            outcomes = self._checks.outcomes(self._checks.records[name].outcome.part)
            if any(
                outcome.failed and self._may_run(other, at)
                for other, outcome in outcomes.items()
            ):
                doubted = self._verdicts[name].doubted(at)
                self._found[name] = replace(
                    doubted, moments=diagnosis.moments, opens_at=diagnosis.opens_at
                )

    def _may_run(self, check: str, at: tuple[str, int]) -> bool:
        """Whether this failure may be about that line, and has no other explanation."""
        finding, other = self._checks.records[check].outcome.finding, self._found.get(
            check
        )
        if not finding or finding.kind is Kind.UNFINISHED:
            return False
        home = self._checks.program.home(at)
        if other and other.place:
            return (
                self._checks.program.home((other.place.file, other.place.line)) == home
            )
        coverage = self._checks.coverage.get(check)
        return coverage is None or at in coverage.lines


def _met_a_plain_value(finding: Finding) -> bool:
    """Whether it asked a str or the like for a member. Other code may have put it there."""
    clues = finding.clues
    return clues.sign is Sign.UNKNOWN_MEMBER and hasattr(builtins, clues.owner)


def _has_a_guessed_place(finding: Finding) -> bool:
    is_certain = finding.clues.is_placed or finding.kind is Kind.UNFINISHED
    has_a_line = bool(finding.place and finding.place.line)
    return has_a_line and not (is_certain or finding.frames)


def _is_about_a_line(finding: Finding) -> bool:
    """Whether the check has named a line for what it is, as one that runs on import."""
    place = finding.place
    if not (place and place.line) or place.function or finding.diff:
        return False
    stopped_at = finding.frames[-1] if finding.frames else Place("")
    is_where_it_stopped = (stopped_at.file, stopped_at.line) == (place.file, place.line)
    return not is_where_it_stopped and finding.kind is not Kind.LIMIT
