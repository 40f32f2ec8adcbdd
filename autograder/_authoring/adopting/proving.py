"""Try an adopted assignment on wrong programs, beside the suite's own runner."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from autograder._authoring.adopting.comparing import require_same
from autograder._authoring.adopting.plain_runs import run_plainly
from autograder._authoring.adopting.survey import Sources, Survey
from autograder._course.assignment import Assignment
from autograder._course.mutants import Mutant, mutate
from autograder._limits import Options
from autograder._records import Submission
from autograder._runner.child.messages import Suite
from autograder._runner.suites import run_suite
from autograder._scoring.collection import with_scorer
from autograder._scoring.scorer import Scorer

_MUTANTS = 10
_COMPARED = 3  # of them, since a process of the runner is slow


@dataclass
class Proof:
    compared: int = 0  # mutants that the original runner has run too
    tried: int = 0
    missed: list[Mutant] = field(default_factory=list)  # those that lose no mark


def prove(
    assignment: Assignment, sources: Sources, found: Survey, starter: Mapping[str, str]
) -> Proof:
    """Raise UserError, which names the test, if the two runners disagree."""

    def run(scorer: Scorer) -> Proof:
        scorer.record(public=False)  # which the solution must pass, as finally laid out
        prover = _Prover(scorer, sources, found)
        prover.fails(starter, "the starter", compare=True)
        proof = Proof()
        for mutant in some_mutants(sources.own, _MUTANTS):
            files = {**sources.own, mutant.change[0]: mutant.source}
            before = prover.comparisons
            subject = f"the solution with this change: {mutant}"
            if not prover.fails(files, subject, compare=proof.compared < _COMPARED):
                proof.missed.append(mutant)
            proof.compared += prover.comparisons - before
            proof.tried += 1
        return proof

    return with_scorer(assignment, Options(), run)


def some_mutants(own: Mapping[str, str], count: int) -> list[Mutant]:
    """Return the same ones every time, on as many different lines as can be."""
    every = [m for f, text in own.items() for m in mutate(f, text, everywhere=True)]
    # A test that imports a file never reaches its main block.
    ends = {
        f: text.partition("\nif __name__")[0].count("\n") + 1 for f, text in own.items()
    }
    every = [m for m in every if m.line <= ends[m.change[0]]]
    random.Random(0).shuffle(every)
    one_a_line = list({(m.change[0], m.line): m for m in every}.values())
    return list(dict.fromkeys([*one_a_line, *every]))[:count]


class _Prover:
    def __init__(self, scorer: Scorer, sources: Sources, found: Survey) -> None:
        self.comparisons = 0
        self._scorer, self._sources, self._found = scorer, sources, found

    def fails(self, files: Mapping[str, str], subject: str, *, compare: bool) -> bool:
        """Return whether this version of the work fails any test or case."""
        work = Submission("trial", self._sources.name, dict(files), marks_only=True)
        if self._found.runner and self._fails_suite(work, subject, compare):
            return True
        if not self._found.cases or subject == "the starter":
            return False
        return any(outcome.finding for outcome in self._scorer.mark(work).outcomes)

    def _fails_suite(self, submission: Submission, subject: str, compare: bool) -> bool:
        runner, sources = self._found.runner, self._sources
        work = self._scorer.driver.load(submission)
        if not (runner and (suite := work.tests.whole or work.tests.public)):
            return False
        is_whole = bool(work.tests.whole)
        ours = run_suite(
            work.program.runner, cast(Suite, suite), hidden=is_whole, most_stops=1
        )
        results = [
            work.suite_runs.judged(name, ours.result(name)) for name in suite["only"]
        ]
        # What the sandbox had to stop or refuse is not safe to run outside it.
        is_safe = not ours.stops and not any(
            r.refusal or (r.failed and r.failed["assertion"] == "timeout")
            for r in results
            if r
        )
        if compare and is_safe:
            files: dict[str, str | bytes] = {
                **sources.provided,
                **sources.suite,
                **submission.files,
            }
            theirs = run_plainly(runner.settings, runner.script, files)
            keys = {name: self._found.keys[name] for name in suite["only"]}
            if subject == "the starter" and "docstrings" in suite:
                # The runner takes a starter's own examples, and we take the solution's.
                keys = {n: key for n, key in keys.items() if n.count("::") > 1}
            require_same(work, ours, keys, theirs, runner.name, subject)
            self.comparisons += 1
        return not all(result and result.verdict == "passed" for result in results)
