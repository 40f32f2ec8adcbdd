"""Mark submissions, one after another, with checks that pytest has collected once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import pytest

from autograder._checks.plugin import CHECK, Bench
from autograder._course.assignment import Part
from autograder._diagnosis.explain import UNREADABLE
from autograder._errors import UserError
from autograder._records import Finding, Kind, Outcome, Place, Result, Submission
from autograder._scoring.points import score, waits_for
from autograder._scoring.quick_pass import Precedents
from autograder._text import listed


class Scorer:
    def __init__(self, bench: Bench, items: Sequence[pytest.Item]) -> None:
        self.bench = bench
        self._assignment = bench.assignment
        self._items = {item.name: item for item in items}
        self._reference = self._assignment.read_solution(self._assignment.files)
        self._precedents = Precedents()

    def record(self, *, public: bool) -> None:
        """Run the reference, to learn what the hidden (and public) checks expect."""
        goldens = self.bench.goldens
        if public:
            goldens.public.clear()
        self._precedents = Precedents()
        self.bench.take(self._reference)
        for name, item in self._items.items():
            goldens.recording = public or item.stash[CHECK].hidden
            if finding := self._run(name).finding:
                raise self._reference_fails(item, finding)
            if not self.bench.read_source:
                self._precedents.learn(name, self.bench.program, self.bench.outcome)
        goldens.recording = False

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
        self.bench.take(submission.files)
        program = self.bench.program
        first = self._run_all(self._items)
        best = dict(first)
        for part in assignment.parts.values():
            if part.needs and not part.alone:
                self._try_again(part, best)
        settled = list(best.values())
        for index, outcome in enumerate(settled):
            if assignment.parts[outcome.part].alone:
                settled[index] = replace(
                    outcome, waits_for=waits_for(outcome, settled, assignment)
                )
        parts, outcomes = score(assignment, settled)
        public = [o.finding for o in first.values() if o.finding and not o.hidden]
        return Result(
            submission,
            assignment.title,
            assignment.points,
            parts,
            outcomes,
            notes=program.notes,
            review=self._review(outcomes, program.on_import),
            trouble=_trouble(public),
        )

    def _run_all(self, names: Iterable[str]) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for _, group in groupby(names, lambda n: self._items[n].stash[CHECK].part):
            batch = list(group)
            passed = self._precedents.follow(batch, self.bench.program)
            outcomes |= {name: passed.get(name) or self._run(name) for name in batch}
        return outcomes

    def _run(self, name: str) -> Outcome:
        item = self._items[name]
        run = item.config.hook.pytest_runtest_protocol
        run(item=item, nextitem=None)
        allowance = self.bench.allowance
        if _is_blocked(self.bench.outcome.finding) and not allowance.is_blocked:
            run(item=item, nextitem=None)  # it used no CPU: was the machine at fault?
            allowance.is_blocked = _is_blocked(self.bench.outcome.finding)
        return self.bench.outcome

    def _try_again(self, part: Part, best: dict[str, Outcome]) -> None:
        """Give the part's failed checks a second try, on the reference's other parts."""
        needed = [self._assignment.parts[name] for name in part.needs]
        faulty = [
            p
            for p in needed
            if any(o.part == p.name and o.finding for o in best.values())
        ]
        suspects = [file for p in faulty for file in p.files]
        titles = tuple(p.title for p in faulty or needed)
        # First replace as little as possible, in case it relies on helpers of its own.
        for others, keep_helpers in ((faulty, True), (needed, False)):
            # A slip is charged once anyway, so it is tried again only to place it.
            failing = [
                name
                for name, o in best.items()
                if o.part == part.name and (o.failed or (o.finding and keep_helpers))
            ]
            files = {file for p in others for file in p.files} - set(part.files)
            if failing and files:
                reference = {file: self._reference[file] for file in sorted(files)}
                self.bench.swap(reference, keep_helpers=keep_helpers)
                for name, second in self._run_all(failing).items():
                    best[name] = _better(best[name], second, titles, suspects, part)

    def _review(
        self, outcomes: Sequence[Outcome], on_import: Sequence[Finding]
    ) -> tuple[str, ...]:
        # The student reads these too, so they quote nothing from a hidden check.
        reasons = [
            f"The grader failed on {o.check}, which is our fault. Its marks are given for now."
            for o in outcomes
            if o.finding and o.finding.kind is Kind.OURS
        ][:3]
        if self.bench.allowance.is_blocked:
            reasons.append(
                "The code waited without using the CPU, twice, and was stopped."
            )
        if self.bench.allowance.used_up:
            reasons.append(
                "The code is so slow that later checks had less time (--cpu-seconds)."
            )
        reasons += [
            f"{finding.place} imports a package that the grader does not have."
            for finding in on_import
            if finding.exception == "ModuleNotFoundError"
        ]
        return tuple(reasons)


def _better(
    own: Outcome,
    second: Outcome,
    titles: tuple[str, ...],
    suspects: Sequence[str],
    part: Part,
) -> Outcome:
    """Keep the better outcome, but nothing that the run beside the reference said."""
    if second.finding is None:
        return replace(second, beside=titles)
    if second.finding.kind is Kind.OURS:
        return own
    # A fault that shows in a faulty part's file says nothing about this part.
    elsewhere = own.finding and own.finding.place and own.finding.place.file in suspects
    if _cost(second) > _cost(own) or (_cost(second) == _cost(own) and not elsewhere):
        return own
    summary = f"Even beside a working {listed(titles)}, this does not hold: {own.title}"
    place = Place(part.files[0]) if part.files else None
    finding = Finding(second.finding.kind, summary, own.hint, place)
    return replace(second, finding=finding, beside=titles, second_try=second.finding)


def _cost(outcome: Outcome) -> int:
    if outcome.failed:
        return 3 if outcome.cap is None else 4
    return 2 if outcome.finding and outcome.finding.kind is Kind.WORDING else 1


def _is_blocked(finding: Finding | None) -> bool:
    return finding is not None and finding.code == "wall"


def _trouble(findings: Sequence[Finding]) -> str:
    for finding in findings:
        if finding.kind is Kind.LIMIT:
            return (
                f"{finding.place}: {finding.summary.replace('Your code', 'The code')}"
            )
        if finding.exception in UNREADABLE:
            return f"{finding.place} does not parse. {finding.summary}"
        if (
            finding.kind is Kind.UNFINISHED
            and finding.exception == "ModuleNotFoundError"
        ):
            return finding.summary
    return ""
