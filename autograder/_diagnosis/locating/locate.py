"""Add a diagnosis to the first few causes of a result."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._diagnosis.causes import Cause, causes
from autograder._diagnosis.locating.edit_search import TRIES, EditSearch
from autograder._diagnosis.locating.failing_run import FailingRun
from autograder._diagnosis.locating.reading import Reading
from autograder._diagnosis.locating.reruns import (
    Record,
    Reruns,
    RunCheck,
    Trace,
    last_session,
)
from autograder._diagnosis.locating.trace_back import TraceBack
from autograder._diagnosis.raised import UNREADABLE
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
from autograder._runner.protocol import Message, Runner

_MOST_CAUSES = 5
_MOMENTS_BEFORE, _MOMENTS_AFTER = 20, 15
_SAFE_TO_RERUN = (Code.NONE, Code.EXCEPTION, Code.CPU, Code.MEMORY, Code.OUTPUT)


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
        self._assignment, self._sources = assignment, sources
        self._provided, self._reload = provided, reload
        self._runner, self._run_check = runner, run_check
        self._records = {n: r for n, r in records.items() if not r.outcome.hidden}
        self._tries: float = TRIES
        self._found: dict[str, Diagnosis] = {}

    def diagnosed(self, result: Result) -> Result:
        try:
            self._diagnose([c for c in causes(result) if self._is_open_to_it(c)])
        except Exception:  # the marks stand, with whatever was found so far
            self._runner.restart()
        return replace(result, outcomes=tuple(map(self._told, result.outcomes)))

    def _told(self, outcome: Outcome) -> Outcome:
        if not (outcome.finding and (diagnosis := self._found.get(outcome.check))):
            return outcome
        return replace(outcome, finding=replace(outcome.finding, diagnosis=diagnosis))

    def _is_open_to_it(self, cause: Cause) -> bool:
        outcome, finding = cause.outcomes[0], cause.finding
        record = self._records.get(outcome.check)
        return (
            record is not None
            and bool(record.steps)
            and not (outcome.beside or finding.refusal or finding.kind is Kind.OURS)
            and (finding.kind is not Kind.LAYOUT or not finding.diff)
        )

    def _diagnose(self, found: list[Cause]) -> None:
        if not found:
            return
        given = self._provided
        self._reading = Reading(
            self._sources,
            {n: given[n].decode(errors="replace") for n in given if n.endswith(".py")},
        )
        self._reload()
        self._reruns = Reruns(self._runner, self._run_check)
        for cause in found[:_MOST_CAUSES]:
            lead = cause.outcomes[0].check
            if any(lead in each.mends for each in self._found.values()):
                continue
            if diagnosis := self._diagnosis(cause, is_first=cause is found[0]):
                self._found[lead] = diagnosis

    def _diagnosis(self, cause: Cause, *, is_first: bool) -> Diagnosis | None:
        finding, lead = cause.finding, cause.outcomes[0]
        if finding.exception in UNREADABLE:
            return self._syntax(finding)
        record, files = self._records[lead.check], self._suspect_files(lead)
        steps, trail, search = last_session(record), [], None
        if trace := self._trace(finding, steps, files):
            back = TraceBack(self._reading, trace)
            trail = back.trail(finding, str(steps[-1].get("code", "")))
        if trace and self._tries > 0:
            related = {
                name: each.outcome
                for name, each in self._records.items()
                if each.outcome.part == lead.part
            }
            mended = {name for each in self._found.values() for name in each.mends}
            for name in mended & related.keys():
                related[name] = replace(related[name], finding=None)
            required = [o.check for o in cause.outcomes if o.check in related]
            search = EditSearch(self._reruns, record, required, related, self._tries)
        run = FailingRun(finding, self._reading, trace, trail, files)
        diagnosis = run.diagnose(search)
        self._tries = search.tries if search else self._tries
        if finding.place and (earlier := self._explained_by(run, lead, diagnosis)):
            return Diagnosis(finding.place, Evidence.TRACE, follows=earlier)
        if diagnosis and trace and is_first:
            events = [t.event for t in trail if t.statement.place == diagnosis.place]
            return self._with_moments(diagnosis, steps, trace, events, finding)
        return diagnosis

    def _syntax(self, finding: Finding) -> Diagnosis | None:
        file = finding.place.file if finding.place else ""
        if file in self._reading.sources and (slip := self._reading.syntax_slip(file)):
            line, column, says = slip
            return Diagnosis(Place(file, line), Evidence.SLIP, says, column)
        return None

    def _suspect_files(self, lead: Outcome) -> set[str]:
        """All but those of other parts whose own checks pass."""
        parts = self._assignment.parts
        outcomes = [record.outcome for record in self._records.values()]
        passing = {o.part for o in outcomes} - {o.part for o in outcomes if o.finding}
        cleared = {file for name in passing for file in parts[name].files}
        if own := parts[lead.part].files:
            return self._sources.keys() - cleared | set(own)
        return set(self._sources)

    def _trace(
        self, finding: Finding, steps: list[Message], files: set[str]
    ) -> Trace | None:
        is_safe = finding.code in _SAFE_TO_RERUN and not self._reruns.is_out_of_time
        if not is_safe or finding.kind is Kind.UNFINISHED:
            return None
        diff, until = finding.diff, tuple[str, ...]()
        if diff and diff.actual_at < len(diff.actual):
            until = diff.actual[: diff.actual_at + 1]
        return self._reruns.trace(steps, files, until, hangs=finding.kind is Kind.LIMIT)

    def _explained_by(
        self, run: FailingRun, lead: Outcome, own: Diagnosis | None
    ) -> str:
        """An earlier failure in a function that this run relies on, if still in doubt."""
        for name, earlier in self._found.items():
            is_same_part = self._records[name].outcome.part == lead.part
            # An edit can pass one check by luck, and leave the fault where it was.
            is_proved = len(earlier.mends) > (earlier.evidence is Evidence.EDIT)
            is_open = not (is_proved or earlier.follows)
            stands_alone = (
                own
                and own.evidence is not Evidence.TRACE
                and (
                    own.evidence is Evidence.SLIP
                    or own.place.function != earlier.place.function
                )
            )
            if (
                is_same_part
                and is_open
                and not stands_alone
                and run.entered(earlier.place)
            ):
                return name
        return ""

    def _with_moments(
        self,
        diagnosis: Diagnosis,
        steps: list[Message],
        trace: Trace,
        on_trail: list[int],
        finding: Finding,
    ) -> Diagnosis:
        """Open where the line last ran before the failure showed, or first, in a hang."""
        at = diagnosis.place.file, diagnosis.place.line
        inside = [
            (number, event)
            for number, event in enumerate(trace.events, trace.start)
            if (statement := self._reading.statement(event.at)) and statement.function
        ]
        if finding.kind is Kind.LIMIT and finding.place:
            loop = finding.place.file, finding.place.line
            events = [trace.ran[each] for each in (loop, at) if each in trace.ran]
        else:
            events = [n for n, e in inside if e.at == at and not e.returned]
        events = [n for n in events if not on_trail or n <= on_trail[-1]]
        choices = events or on_trail or [n for n, _ in inside] or [trace.count - 1]
        focus = choices[-1]
        first_call = min(
            (n for line, n in trace.ran.items() if self._reading.place(line).function),
            default=0,
        )
        start = max(focus - _MOMENTS_BEFORE, min(first_call, focus), 0)
        moments = self._reruns.moments(
            steps, trace, range(start, focus + _MOMENTS_AFTER)
        )
        opens_at = max(0, min(focus - start, len(moments) - 1))
        return replace(diagnosis, moments=moments, opens_at=opens_at)
