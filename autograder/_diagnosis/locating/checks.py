"""A submission's public checks, as they stand with the changes found so far."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from autograder._course.assignment import Assignment
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.patches import patched_names
from autograder._diagnosis.locating.reruns import (
    Coverage,
    Record,
    Reruns,
    Trace,
    last_session,
)
from autograder._diagnosis.locating.spectrum import Spectrum
from autograder._diagnosis.reading.program import Program
from autograder._records import Code, Finding, Kind, Outcome

_MOST_OTHERS = 3  # failures that are traced for the sake of another
_MOST_COVERED = 40  # checks that are run again to see what they run
_SAFE_TO_RERUN = (Code.NONE, Code.EXCEPTION, Code.CPU, Code.MEMORY, Code.OUTPUT)


class PublicChecks:
    def __init__(
        self,
        assignment: Assignment,
        sources: Mapping[str, str],
        provided: Mapping[str, bytes],
        records: Mapping[str, Record],
        start: Callable[[], Reruns],
    ) -> None:
        """`records` are of the checks as they ran on the student's code alone.

        `start` loads that code again, and is called only if something must run.
        """
        self.sources = sources
        self.records = {n: r for n, r in records.items() if not r.outcome.hidden}
        self.mended: set[str] = set()  # by the changes that the reruns keep
        self.coverage: dict[str, Coverage] = {}
        self._assignment, self._provided, self._start = assignment, provided, start

    @cached_property
    def program(self) -> Program:
        python = {n: data for n, data in self._provided.items() if n.endswith(".py")}
        given = {name: data.decode(errors="replace") for name, data in python.items()}
        return Program(self.sources, given, patched_names(self._assignment.checks))

    @cached_property
    def reruns(self) -> Reruns:
        return self._start()

    def outcomes(self, part: str) -> dict[str, Outcome]:
        found = (record.outcome for record in self.records.values())
        return {
            each.check: (
                replace(each, finding=None) if each.check in self.mended else each
            )
            for each in found
            if each.part == part
        }

    def failing_run(self, record: Record, finding: Finding) -> FailingRun:
        """Its trace is empty if the run is not worth repeating."""
        files, trace = self._suspect_files(record.outcome.part), None
        if self._is_worth_repeating(finding):
            diff, until = finding.diff, tuple[str, ...]()
            if diff and diff.actual_at < len(diff.actual):
                until = diff.actual[: diff.actual_at + 1]
            hangs = finding.kind is Kind.LIMIT
            trace = self.reruns.trace(last_session(record), files, until, hangs=hangs)
        trace = trace or Trace(files, 0, 0, {}, 0, ())
        return FailingRun(record.outcome, finding, self.program, trace, files)

    def other_failing_runs(self, run: FailingRun) -> Iterator[FailingRun]:
        """The simplest of the part's other failures."""
        failing = self.spectrum(run).failing
        others = [name for name in failing if name != run.outcome.check]
        for name in sorted(others, key=lambda n: len(failing[n].lines))[:_MOST_OTHERS]:
            record = self.reruns.check(name) if self.reruns.kept else self.records[name]
            if finding := record.outcome.finding:
                yield self.failing_run(record, finding)

    def spectrum(self, run: FailingRun) -> Spectrum:
        """Of the checks of its part."""
        outcomes = self.outcomes(run.outcome.part)
        passing: dict[str, Coverage] = {}
        failing: dict[str, Coverage] = {}
        for name in _nearest_first([*outcomes], run.outcome.check)[:_MOST_COVERED]:
            finding = outcomes[name].finding
            if name not in self.coverage and self._is_worth_repeating(finding):
                self.coverage[name] = self._covered_by(name, finding, run.files)
            if name in self.coverage:
                (failing if finding else passing)[name] = self.coverage[name]
        return Spectrum(passing, failing)

    def _covered_by(
        self, name: str, finding: Finding | None, files: Collection[str]
    ) -> Coverage:
        # A failing check's earlier sessions went well, so only its last counts.
        steps = (
            last_session(self.records[name]) if finding else self.records[name].steps
        )
        if name in self.mended:  # it now gets further than those steps
            steps = ()
        hangs = finding is not None and finding.kind is Kind.LIMIT
        return self.reruns.coverage(name, steps, files, hangs=hangs)

    def _is_worth_repeating(self, finding: Finding | None) -> bool:
        if finding and finding.kind is Kind.UNFINISHED:
            return False
        is_safe = finding is None or finding.code in _SAFE_TO_RERUN
        return is_safe and not self.reruns.is_out_of_time

    def _suspect_files(self, part: str) -> set[str]:
        """All but those of other parts whose own checks pass."""
        parts = self._assignment.parts
        if not parts[part].files:
            return set(self.sources)
        cleared = {
            file
            for name in parts
            if (outcomes := self.outcomes(name).values())
            and not any(each.finding for each in outcomes)
            for file in parts[name].files
        }
        return self.sources.keys() - cleared | set(parts[part].files)


def _nearest_first(names: list[str], name: str) -> list[str]:
    at = names.index(name)
    return [each for _, each in sorted(enumerate(names), key=lambda p: abs(p[0] - at))]
