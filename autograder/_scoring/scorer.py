"""Mark submissions, one after another, with checks that pytest has collected once."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import pytest

from autograder._checks.api.check_plugin import CHECK, SUBJECT, CheckRecord
from autograder._checks.api.style import Style
from autograder._checks.goldens import SCRIPTS, Goldens
from autograder._checks.proxy.loading import LoadedWork, Loader
from autograder._course.assignment import Assignment
from autograder._course.starters import provided_bytes
from autograder._errors import UserError
from autograder._records import Finding, Result, Submission
from autograder._runner.protocol import Runner
from autograder._scoring.diagnosing import diagnosed
from autograder._scoring.holds import needs_newer_python, reasons_to_hold, trouble
from autograder._scoring.points import score, waits_for
from autograder._scoring.quick_pass import Known, QuickPass
from autograder._scoring.second_tries import Outcomes, with_second_tries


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
    ) -> None:
        self._assignment = assignment
        self._items = {item.name: item for item in items}
        self._runner = runner
        self._goldens = goldens
        self._provided = provided_bytes(assignment)
        self._loader = Loader(assignment, runner, self._provided)
        self._reference = assignment.read_solution(assignment.files)
        self._quick_pass = QuickPass(runner)
        self.recorded: list[CheckRecord] = []  # of the solution

    def record(self, *, public: bool) -> dict[str, str]:
        """Run the reference, to learn what the hidden (and public) checks expect.

        Return the public goldens.
        """
        goldens, files = self._goldens, self._assignment.files
        public = public or bool(self._assignment.variant)  # it comes with no goldens
        goldens.hidden.clear()
        if public:
            goldens.public.clear()
        work = self._load_solution()
        style, records = self._style(work), []
        for name, item in self._items.items():
            goldens.recording = public or item.stash[CHECK].hidden
            records.append(self._run(name, work, style))
            if finding := records[-1].outcome.finding:
                raise self._reference_fails(item, finding)
        goldens.recording = False
        if public and (scripts := _only_run(records, files)):
            goldens.public[SCRIPTS] = "".join(f"{name}\n" for name in scripts)
        self._quick_pass.learn(records)
        self.recorded = records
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
        style = self._style(work)
        names = (name for name in self._items if name in checks)
        return not any(self._run(name, work, style).outcome.finding for name in names)

    def _load_solution(self) -> LoadedWork:
        """It is never repaired: a line that fails on import must show."""
        solution = Submission("", "", self._reference, is_solution=True)
        return self._loader.load(solution, unrepaired=self._assignment.files)

    def _reference_fails(self, item: pytest.Item, finding: Finding) -> UserError:
        message = f"{item.path}: the reference fails {item.name}. {finding.summary}"
        if finding.place:
            message += f" ({finding.place})"
        if finding.expected:
            message += f" Expected {finding.expected}, got {finding.actual}."
        if finding.diff:
            message += f" If you changed it, run: grade build {self._assignment.name}"
        return UserError(message)

    def mark(self, submission: Submission) -> Result:
        assignment = self._assignment
        work = self._loader.load(submission, unrepaired=self._goldens.scripts)
        style = self._style(work)

        def run_beside(
            names: Sequence[str], files: Sequence[str], lends: bool
        ) -> Outcomes:
            reference = {file: self._reference[file] for file in files}
            swapped = self._loader.load_beside(work, reference, lends_helpers=lends)
            return _outcomes(self._run_all(names, swapped, style))

        records = self._run_all(self._items, work, style)
        first = _outcomes(records)
        best = list(with_second_tries(assignment, first, run_beside).values())
        parts, outcomes = score(
            assignment,
            [
                (
                    replace(o, waits_for=waits_for(o, best, assignment))
                    if assignment.parts[o.part].alone
                    else o
                )
                for o in best
            ],
        )
        review = needs_newer_python(work, outcomes, self._runner)
        public = [o.finding for o in first.values() if o.finding and not o.hidden]
        result = Result(
            submission,
            assignment.title,
            assignment.points,
            parts,
            outcomes,
            notes=work.notes,
            review=(*review, *reasons_to_hold(work, outcomes)),
            trouble=trouble(public, work.limits),
        )
        if public and not submission.marks_only:
            result = diagnosed(
                result,
                work,
                records,
                self._provided,
                self._runner,
                lambda name, edited: self._run(name, edited, style),
            )
        return result

    def findings(
        self, submission: Submission, parts: Sequence[str]
    ) -> Iterator[Finding]:
        """Yield what these parts' checks find. A check runs only when more is asked for."""
        work = self._loader.load(submission, unrepaired=self._goldens.scripts)
        style = self._style(work)
        for part in parts:
            for name, item in self._items.items():
                if item.stash[CHECK].part == part and (
                    finding := self._run(name, work, style).outcome.finding
                ):
                    yield finding

    def _style(self, work: LoadedWork) -> Style:
        return Style(self._assignment, work.sources, self._runner, self._goldens)

    def _run_all(
        self, names: Iterable[str], work: LoadedWork, style: Style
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
                    records[name] = self._run(name, work, style)
        return records

    def _run(self, name: str, work: LoadedWork, style: Style) -> CheckRecord:
        item = self._items[name]
        item.stash[SUBJECT] = work, style
        reports = item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        records: list[CheckRecord] = [r.record for r in reports if r.record]
        return records[-1]


def _outcomes(records: Mapping[str, CheckRecord]) -> Outcomes:
    return {name: record.outcome for name, record in records.items()}


def _only_run(records: Sequence[CheckRecord], files: Sequence[str]) -> list[str]:
    steps = [step for record in records for step in record.steps]
    run = {step["script"][0] for step in steps if "script" in step}
    imported = {step["code"].split()[1] for step in steps if step.get("importing")}
    return [f for f in files if f in run and f.removesuffix(".py") not in imported]
