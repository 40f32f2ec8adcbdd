"""Add a diagnosis to the first few causes of a result."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from autograder._course.assignment import Assignment
from autograder._diagnosis.causes import Cause, causes
from autograder._diagnosis.locating.edit_search import TRIES, EditSearch
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.moments import with_moments
from autograder._diagnosis.locating.patches import patched_names
from autograder._diagnosis.locating.reruns import (
    Coverage,
    Record,
    Reruns,
    RunCheck,
    Trace,
    last_session,
)
from autograder._diagnosis.locating.spectrum import Spectrum
from autograder._diagnosis.locating.suspects import Suspects
from autograder._diagnosis.locating.verdict import Verdict
from autograder._diagnosis.raised import UNREADABLE
from autograder._diagnosis.reading.program import Program
from autograder._diagnosis.reading.syntax import syntax_slip
from autograder._records import (
    Code,
    Diagnosis,
    Evidence,
    Finding,
    Kind,
    Outcome,
    Place,
    Result,
)
from autograder._runner.child.messages import Step
from autograder._runner.protocol import Runner
from autograder._text import clip

STRICT = "CARDLAB_STRICT"  # with this variable set, an exception here is not caught
_MOST_CAUSES = 5
_MOST_OTHERS = 3
_MOST_COVERED = 40  # checks that are run again to see what they run
_SAFE_TO_RERUN = (Code.NONE, Code.EXCEPTION, Code.CPU, Code.MEMORY, Code.OUTPUT)
_CIRCUMSTANTIAL = (Evidence.COVERAGE, Evidence.CALL)
_NO_PLACE = Diagnosis(None, Evidence.NONE)


class Locator:
    """For one submission. It leaves the runner with the student's own files loaded."""

    def __init__(
        self,
        assignment: Assignment,
        sources: Mapping[str, str],
        records: Mapping[str, Record],
        provided: Mapping[str, bytes],
        runner: Runner,
        reload: Callable[[], None],
        run_check: RunCheck,
    ) -> None:
        """`records` are of the checks as they ran on the student's code alone."""
        self._assignment, self._sources, self._provided = assignment, sources, provided
        self._runner, self._reload, self._run_check = runner, reload, run_check
        self._records = {n: r for n, r in records.items() if not r.outcome.hidden}
        self._tries: float = TRIES
        self._found: dict[str, Diagnosis] = {}
        self._mended: set[str] = set()  # by the changes that the reruns keep
        self._coverage: dict[str, Coverage] = {}
        self._verdicts: dict[str, Verdict] = {}

    @cached_property
    def _program(self) -> Program:
        python = {n: data for n, data in self._provided.items() if n.endswith(".py")}
        given = {name: data.decode(errors="replace") for name, data in python.items()}
        patched = patched_names(self._assignment.checks)
        return Program(self._sources, given, patched)

    @cached_property
    def _reruns(self) -> Reruns:
        self._reload()
        return Reruns(self._runner, self._run_check)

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
            self._runner.restart()
            result = replace(result, diagnosis_error=clip(repr(error), 300))
        for cause in found:  # without evidence, the check's own guess is not shown
            if cause.finding.kind is Kind.WRONG and not cause.finding.clues.is_placed:
                self._found.setdefault(cause.outcomes[0].check, _NO_PLACE)
        return replace(result, outcomes=tuple(map(self._told, result.outcomes)))

    def _told(self, outcome: Outcome) -> Outcome:
        if not (outcome.finding and (diagnosis := self._found.get(outcome.check))):
            return outcome
        return replace(outcome, finding=replace(outcome.finding, diagnosis=diagnosis))

    def _is_open_to_it(self, cause: Cause) -> bool:
        finding, record = cause.finding, self._records.get(cause.outcomes[0].check)
        if not (record and record.steps) or finding.refusal:
            return False
        return finding.kind is not Kind.OURS and not _is_about_a_line(finding)

    def _diagnose(self, cause: Cause, *, is_first: bool, is_last: bool) -> None:
        lead = cause.outcomes[0]
        if lead.check in self._mended:
            self._found[lead.check] = self._following(lead.check)
            return
        record = self._records[lead.check]
        if cause.finding.exception in UNREADABLE:
            self._found[lead.check] = self._syntax(cause.finding)
            return
        if self._reruns.kept:  # see this fault as it is when alone
            record = self._reruns.check(lead.check)
        elif lead.beside:  # its own run shows only the other part's fault
            return
        if not (finding := record.outcome.finding):
            self._found[lead.check] = self._following(lead.check)
            return
        steps, files = last_session(record), self._suspect_files(lead)
        trace = self._trace(finding, steps, files)
        run = FailingRun(lead, finding, self._program, trace, files)
        suspects = Suspects(
            run,
            lambda: self._spectrum(lead, files),
            lambda: self._other_runs(lead, files),
        )
        search = self._search(record, can_run=bool(trace.count))
        verdict = Verdict(run, suspects, search, has_later_causes=not is_last)
        self._verdicts[lead.check] = verdict
        diagnosis = verdict.diagnosis()
        self._tries -= search.spent
        if earlier := self._explained_by(run, diagnosis):
            self._found[lead.check] = replace(_NO_PLACE, follows=earlier)
            return
        if is_first:
            place = diagnosis.place or Place("")
            odd = suspects.odd_call_of((place.file, place.line))
            diagnosis = with_moments(diagnosis, run, odd, steps, self._reruns)
        if verdict.change:
            self._reruns.kept.append(verdict.change)
            self._mended.update(verdict.mends)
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
        if found := syntax_slip(self._sources.get(place.file, ""), place.line):
            line, column, says = found
            return Diagnosis(Place(place.file, line), Evidence.SLIP, says, column)
        return Diagnosis(finding.place, Evidence.CRASH)

    def _outcomes(self, part: str) -> dict[str, Outcome]:
        """As they are with the changes that have been kept."""
        found = {
            n: r.outcome for n, r in self._records.items() if r.outcome.part == part
        }
        return {
            name: replace(each, finding=None) if name in self._mended else each
            for name, each in found.items()
        }

    def _suspect_files(self, lead: Outcome) -> set[str]:
        """All but those of other parts whose own checks pass."""
        parts = self._assignment.parts
        if not (own := parts[lead.part].files):
            return set(self._sources)
        cleared = {
            file
            for name, part in parts.items()
            if (outcomes := self._outcomes(name).values())
            and not any(each.finding for each in outcomes)
            for file in part.files
        }
        return self._sources.keys() - cleared | set(own)

    def _trace(self, finding: Finding, steps: list[Step], files: set[str]) -> Trace:
        """An empty one if the run is not worth repeating."""
        trace = None
        if finding.code in _SAFE_TO_RERUN and not self._is_unwritten(finding):
            diff, until = finding.diff, tuple[str, ...]()
            if diff and diff.actual_at < len(diff.actual):
                until = diff.actual[: diff.actual_at + 1]
            hangs = finding.kind is Kind.LIMIT
            trace = self._reruns.trace(steps, files, until, hangs=hangs)
        return trace or Trace(files, 0, 0, {}, 0, ())

    def _is_unwritten(self, finding: Finding) -> bool:
        return finding.kind is Kind.UNFINISHED or self._reruns.is_out_of_time

    def _search(self, record: Record, *, can_run: bool) -> EditSearch:
        related = self._outcomes(record.outcome.part)
        related[record.outcome.check] = record.outcome
        tries = self._tries if can_run else 0
        return EditSearch(self._reruns, record, related, tries)

    def _spectrum(self, lead: Outcome, files: Collection[str]) -> Spectrum:
        outcomes = self._outcomes(lead.part)
        passing: dict[str, Coverage] = {}
        failing: dict[str, Coverage] = {}
        by_distance = _nearest_first(list(outcomes), lead.check)
        for name in by_distance[:_MOST_COVERED]:
            finding = outcomes[name].finding
            if finding and (
                finding.code not in _SAFE_TO_RERUN or self._is_unwritten(finding)
            ):
                continue
            if name not in self._coverage and not self._reruns.is_out_of_time:
                # A failing check's earlier sessions went well, so only its last counts.
                record = self._records[name]
                steps = last_session(record) if finding else record.steps
                hangs = finding is not None and finding.kind is Kind.LIMIT
                steps = () if name in self._mended else steps
                self._coverage[name] = self._reruns.coverage(
                    name, steps, files, hangs=hangs
                )
            if coverage := self._coverage.get(name):
                (failing if finding else passing)[name] = coverage
        return Spectrum(passing, failing)

    def _other_runs(self, lead: Outcome, files: set[str]) -> Iterator[FailingRun]:
        """The simplest of the part's other failures."""
        failing = self._spectrum(lead, files).failing
        others = [name for name in failing if name != lead.check]
        for name in sorted(others, key=lambda n: len(failing[n].lines))[:_MOST_OTHERS]:
            record = self._records[name]
            if finding := record.outcome.finding:
                trace = self._trace(finding, last_session(record), files)
                yield FailingRun(record.outcome, finding, self._program, trace, files)

    def _explained_by(self, run: FailingRun, own: Diagnosis) -> str:
        """An earlier cause that is not proved, and that may well be behind this one."""
        if own.evidence is Evidence.SLIP:
            return ""
        for name, earlier in self._found.items():
            verdict = self._verdicts.get(name)
            # An edit can pass one check by luck, and leave the fault where it was.
            is_proved = earlier.mends and earlier.evidence is Evidence.SLIP
            is_proved = (
                is_proved or len(earlier.mends) > 1 or (earlier.mends and own.mends)
            )
            if not verdict or is_proved:
                continue
            place = earlier.place or Place("")
            home = self._program.home((place.file, place.line))
            is_same_part = self._records[name].outcome.part == run.outcome.part
            is_elsewhere = own.place and own.place.function != place.function
            stands_alone = is_elsewhere and own.evidence not in _CIRCUMSTANTIAL
            is_on_the_way = (home if place.line else verdict.likeliest) in run.entered
            if is_same_part and is_on_the_way and not stands_alone:
                return name
        return ""

    def _tried_on_waiting_checks(self, cause: Cause, diagnosis: Diagnosis) -> Diagnosis:
        """So that the heading has the marks that the change really brings."""
        mends, still_fails = list(diagnosis.mends), list[str]()
        for outcome in cause.at_stake:
            name = outcome.check
            if name not in mends and name in self._records:
                if self._reruns.is_out_of_time:
                    break
                fails = self._reruns.check(name).outcome.finding
                (still_fails if fails else mends).append(name)
        self._mended.update(mends)
        return replace(diagnosis, mends=tuple(mends), still_fails=tuple(still_fails))

    def _doubt_partial_edits(self) -> None:
        """An edit may pass one check by luck, if others that run its line still fail."""
        for name, diagnosis in self._found.items():
            if diagnosis.evidence is not Evidence.EDIT or not diagnosis.place:
                continue
            at = diagnosis.place.file, diagnosis.place.line
            outcomes = self._outcomes(self._records[name].outcome.part)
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
        finding, other = self._records[check].outcome.finding, self._found.get(check)
        if not finding or finding.kind is Kind.UNFINISHED:
            return False
        home = self._program.home(at)
        if other and other.place:
            return self._program.home((other.place.file, other.place.line)) == home
        coverage = self._coverage.get(check)
        return coverage is None or at in coverage.lines


def _is_about_a_line(finding: Finding) -> bool:
    """Whether the check has named a line for what it is, as one that runs on import."""
    place = finding.place
    if not (place and place.line) or place.function or finding.diff:
        return False
    stopped_at = finding.frames[-1] if finding.frames else Place("")
    is_where_it_stopped = (stopped_at.file, stopped_at.line) == (place.file, place.line)
    return not is_where_it_stopped and finding.kind is not Kind.LIMIT


def _nearest_first(names: list[str], name: str) -> list[str]:
    at = names.index(name)
    return [each for _, each in sorted(enumerate(names), key=lambda p: abs(p[0] - at))]
