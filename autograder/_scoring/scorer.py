"""Mark submissions, one after another, with checks that pytest has collected once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import pytest

from autograder._checks.api.check_plugin import CHECK, CheckRecord
from autograder._checks.goldens import SCRIPTS, Goldens
from autograder._checks.proxy.loading import LoadedWork
from autograder._course.assignment import Assignment
from autograder._course.starters import provided_bytes
from autograder._errors import UserError
from autograder._records import Finding, Result, Submission
from autograder._runner.protocol import Runner
from autograder._scoring.driver import Driver
from autograder._scoring.quick_pass import Known, QuickPass
from autograder._scoring.second_tries import Outcomes, with_second_tries
from autograder._scoring.student_tests.faults import faulty_versions
from autograder._scoring.student_tests.marking import StudentTests


@dataclass(frozen=True)
class SolutionAnswers:
    """All that marking learns from running the solution."""

    public_goldens: dict[str, str]
    hidden_goldens: dict[str, str]
    quick_pass: Known


class Scorer:
    def __init__(
        self,
        assignment: Assignment,
        items: Sequence[pytest.Item],
        runner: Runner,
        goldens: Goldens,
        tests_runner: Runner,  # apart, since its children have pytest loaded
    ) -> None:
        self._assignment = assignment
        self._goldens = goldens
        self._tests_runner = tests_runner
        self.driver = Driver(
            assignment, items, runner, goldens, provided_bytes(assignment)
        )
        self._items = self.driver.items
        self._solution = assignment.read_solution(assignment.files)
        self._quick_pass = QuickPass(runner)

    def record(self, *, public: bool) -> dict[str, str]:
        """Run the solution, to learn what the hidden (and public) checks expect.

        Return the public goldens.
        """
        goldens, files = self._goldens, self._assignment.files
        public = public or bool(self._assignment.variant)  # it comes with no goldens
        goldens.hidden.clear()
        if public:
            goldens.public.clear()
        work = self._load_solution()
        records = []
        for name, item in self._items.items():
            goldens.recording = public or item.stash[CHECK].hidden
            records.append(self.driver.run(name, work))
            if finding := records[-1].outcome.finding:
                raise self._solution_fails(item, finding)
        goldens.recording = False
        if public and (scripts := _only_run(records, files)):
            goldens.public[SCRIPTS] = "".join(f"{name}\n" for name in scripts)
        # An untouched starter must fail, and a test's verdict comes from its suite.
        is_open = not self._assignment.stubs_digest
        self._quick_pass.learn(r for r in records if is_open and not r.tests)
        if self._assignment.student_tests:
            _ = self.student_tests  # so that a lack of faulty versions shows now
        return goldens.public

    @property
    def answers(self) -> SolutionAnswers:
        """What record() learnt. Setting this takes the place of calling it."""
        goldens = self._goldens
        return SolutionAnswers(goldens.public, goldens.hidden, self._quick_pass.known)

    @answers.setter
    def answers(self, answers: SolutionAnswers) -> None:
        self._goldens.public = answers.public_goldens
        self._goldens.hidden = answers.hidden_goldens
        self._quick_pass.known = answers.quick_pass

    def solution_passes(self, checks: Collection[str]) -> bool:
        work = self._load_solution()
        names = (name for name in self._items if name in checks)
        return not any(self.driver.run(name, work).outcome.finding for name in names)

    def _load_solution(self) -> LoadedWork:
        return self.driver.load(Submission("", "", self._solution, is_solution=True))

    def _solution_fails(self, item: pytest.Item, finding: Finding) -> UserError:
        message = f"{item.path}: the solution fails {item.name}. {finding.summary}"
        if finding.place:
            message += f" ({finding.place})"
        if finding.expected:
            message += f" Expected {finding.expected}, got {finding.actual}."
        if finding.diff:
            message += f" If you changed it, run: grade build {self._assignment.name}"
        return UserError(message)

    def mark(self, submission: Submission) -> Result:
        driver = self.driver
        work = driver.load(submission)

        def run_beside(
            names: Sequence[str], files: Sequence[str], lends: bool
        ) -> Outcomes:
            solution = {file: self._solution[file] for file in files}
            swapped = driver.loader.load_beside(work, solution, lends_helpers=lends)
            return _outcomes(self._run_all(names, swapped))

        records = self._run_all(self._items, work)
        best = with_second_tries(self._assignment, _outcomes(records), run_beside)
        result = driver.result(work, records, list(best.values()))
        result = driver.diagnosed(result, work, records)
        if self._assignment.student_tests:
            return self.student_tests.added_to(result)
        return result

    @cached_property
    def student_tests(self) -> StudentTests:
        faults = faulty_versions(self._assignment, self.driver)
        return StudentTests(self._assignment, faults, self._tests_runner)

    def _run_all(
        self, names: Iterable[str], work: LoadedWork
    ) -> dict[str, CheckRecord]:
        records: dict[str, CheckRecord] = {}
        is_orderly = not work.on_import
        for _, group in groupby(names, lambda n: self._items[n].stash[CHECK].part):
            batch, passed = list(group), None
            if is_orderly and not work.budget.hung_in:
                passed = self._quick_pass.attempt(batch)
                is_orderly = passed is not None
            for name in batch:
                if outcome := (passed or {}).get(name):
                    records[name] = CheckRecord(outcome, (), read_source=False)
                else:
                    records[name] = self.driver.run(name, work)
        return records


def _outcomes(records: Mapping[str, CheckRecord]) -> Outcomes:
    return {name: record.outcome for name, record in records.items()}


def _only_run(records: Sequence[CheckRecord], files: Sequence[str]) -> list[str]:
    steps = [step for record in records for step in record.steps]
    run = {step["script"][0] for step in steps if "script" in step}
    imported = {step["code"].split()[1] for step in steps if step.get("importing")}
    return [f for f in files if f in run and f.removesuffix(".py") not in imported]
