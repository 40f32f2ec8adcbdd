"""Run checks on one piece of work, and make a Result of what they find.

`grade`, a student's `pytest` and the page all go through this, so they cannot disagree.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pytest
from _pytest import assertion
from _pytest.runner import runtestprotocol

from autograder._checks.api.check_plugin import CHECK, SUBJECT, CheckRecord
from autograder._checks.api.style import Style
from autograder._checks.goldens import Goldens
from autograder._checks.proxy.loading import LoadedWork, Loader
from autograder._course.assignment import Assignment
from autograder._records import Outcome, Result, Submission
from autograder._runner.protocol import Runner
from autograder._scoring.diagnosing import diagnosed
from autograder._scoring.needs_review import (
    needs_newer_python,
    reasons_for_review,
    trouble,
)
from autograder._scoring.points import score, waits_for

Records = Mapping[str, CheckRecord]  # by check
# Without this, a failed `assert` would not tell the checks what it compared.
_explaining_asserts = contextmanager(assertion.pytest_runtest_protocol)


class Driver:
    def __init__(
        self,
        assignment: Assignment,
        items: Iterable[pytest.Item],
        runner: Runner,
        goldens: Goldens,
        provided: Mapping[str, bytes],
    ) -> None:
        self.items = {item.name: item for item in items}
        self.runner = runner
        has_hidden = any(item.stash[CHECK].hidden for item in self.items.values())
        self.loader = Loader(assignment, runner, provided, with_hidden=has_hidden)
        self._assignment = assignment
        self._goldens = goldens
        self._provided = provided
        self._style: Style | None = None
        self._passes: dict[str, CheckRecord] = {}  # of checks that only run one test

    def load(self, submission: Submission) -> LoadedWork:
        """Put this work in the runner, for the checks that follow."""
        unrepaired: Collection[str] = self._goldens.scripts
        if submission.is_solution:  # a line of it that fails on import must show
            unrepaired = self._assignment.files
        work = self.loader.load(submission, unrepaired=unrepaired)
        self._style = Style(self._assignment, work.sources, self.runner, self._goldens)
        return work

    def prepare(self, name: str, work: LoadedWork) -> pytest.Item:
        """Return the check's item, ready for pytest to run on this work."""
        assert self._style, "load() comes first"
        self.items[name].stash[SUBJECT] = work, self._style
        return self.items[name]

    def run(self, name: str, work: LoadedWork) -> CheckRecord:
        """Run a check. If it only reports an adopted test that passed, reuse its record."""
        if (known := self._passes.get(name)) and _passes_again(known, work):
            return known
        item = self.prepare(name, work)
        with _explaining_asserts(item):
            # A log would grow with the class.
            reports = runtestprotocol(item, log=False)
        records: list[CheckRecord] = [r.record for r in reports if r.record]
        record = records[-1]
        only_reports_a_test = (
            len(record.tests) == len(record.steps) == 1 and not record.read_source
        )
        if only_reports_a_test and not (record.outcome.finding or record.outcome.score):
            self._passes.setdefault(name, record)
        return record

    def result(
        self,
        work: LoadedWork,
        records: Records,
        best: Sequence[Outcome] | None = None,
    ) -> Result:
        """Return the marks, and any reasons for review.

        `records` are of the checks as they ran on this work alone. `best` has the
        outcomes to count in their place, if there have been second tries.
        """
        assignment = self._assignment
        first = [record.outcome for record in records.values()]
        found = first if best is None else best

        def with_blocker(outcome: Outcome) -> Outcome:
            """After a second try, a failure is known to be the part's own."""
            if best is not None and not assignment.parts[outcome.part].alone:
                return outcome
            return replace(outcome, waits_for=waits_for(outcome, found, assignment))

        parts, outcomes = score(assignment, list(map(with_blocker, found)))
        public = [o.finding for o in first if o.finding and not o.hidden]
        return Result(
            work.submission,
            assignment.title,
            assignment.points,
            parts,
            outcomes,
            notes=work.notes,
            review=(
                *needs_newer_python(work, outcomes, self.runner),
                *reasons_for_review(work, outcomes),
            ),
            trouble=trouble(public, work.limits),
        )

    def diagnosed(self, result: Result, work: LoadedWork, records: Records) -> Result:
        """Return the same result, with the place to fix for its first few causes."""
        outcomes = (record.outcome for record in records.values())
        has_failure = any(o.finding and not o.hidden for o in outcomes)
        if work.submission.marks_only or not has_failure:
            return result

        def run_again(name: str, edited: LoadedWork) -> CheckRecord:
            return self.run(name, replace(edited, is_rerun=True))

        return diagnosed(result, work, records, self._provided, self.runner, run_again)


def _passes_again(record: CheckRecord, work: LoadedWork) -> bool:
    """A check that knows only one test's verdict need not run to be told the same."""
    if work.is_rerun or work.is_untouched:
        return False
    (test,) = record.tests
    result = work.suite_runs.result(test, hidden=record.outcome.hidden)
    is_full = result is not None and result.score in (
        None,
        work.tests.weights.get(test, 0),
    )
    return result is not None and result.verdict == "passed" and is_full
