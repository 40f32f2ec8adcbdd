"""Find the variants that a program behaves like, without marking it as each of them.

The steps of the published public checks are sent once to each variant's solution, and
once to the program. Wherever two solutions answer differently, the program's answer is
nearer to one of them. Its own wording and its other faults are as far from both, so
they cancel out. This only chooses what is worth marking: it never decides a mark.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

from autograder._checks.api.check_plugin import CHECK, CheckRecord
from autograder._checks.goldens import Goldens
from autograder._checks.proxy.loading import Loader
from autograder._course.assignment import Assignment
from autograder._course.schema import load_parameters
from autograder._course.starters import provided_bytes
from autograder._limits import Options
from autograder._records import Kind, Result, Submission
from autograder._runner.child.messages import Request
from autograder._runner.protocol import Runner, Stopped
from autograder._scoring.collection import with_scorer
from autograder._scoring.scorer import Scorer
from autograder._variants.copies import varied_solution
from autograder._variants.drawing import Variant

_MOST_RIVALS = 2
_WORD = re.compile(r"\d+|[^\W\d]+|[^\w\s]")
_Words = dict[object, int]  # how often each occurs
_Answers = dict[str, _Words | None]  # by check; None if the program had to be stopped


class Resemblance:
    def __init__(
        self,
        assignment: Assignment,
        variants: Sequence[Variant],
        options: Options,
        runner: Runner,
    ) -> None:
        self._assignment, self._runner = assignment, runner
        self._loader = Loader(assignment, runner, provided_bytes(assignment))
        self._scripts = Goldens(assignment).scripts
        parameters = load_parameters(assignment)
        self._solutions = {
            each.number: varied_solution(assignment, parameters, each.values)
            for each in variants
        }
        run = partial(_run_solution, assignment, self._varied_parts())
        checks = with_scorer(assignment, options, run)
        self._expected = {
            number: self._answers(Submission("", "", files, is_solution=True), checks)
            for number, files in self._solutions.items()
        }
        self._checks = [check for check in checks if self._tells_apart(check)]

    def _varied_parts(self) -> set[str]:
        """The parts that have a varied file, or stand on one, or have none."""
        first, *others = self._solutions.values()
        varied = {n for files in others for n in files if files[n] != first.get(n)}
        parts = self._assignment.parts
        return {
            name
            for name, part in parts.items()
            if not part.files
            or any(varied.intersection(parts[n].files) for n in (name, *part.needs))
        }

    def _tells_apart(self, check: CheckRecord) -> bool:
        first, *others = (each[check.outcome.check] for each in self._expected.values())
        return any(answer != first for answer in others)

    def rivals(self, result: Result) -> set[int]:
        """The numbers of the variants that this work may fit better than its own."""
        own = result.submission.variant
        hung = {
            outcome.check
            for outcome in result.outcomes
            if outcome.finding and outcome.finding.kind is Kind.LIMIT
        }
        checks = [check for check in self._checks if check.outcome.check not in hung]
        others = self._expected.keys() - {own}
        # What these steps cannot tell apart, only marking can.
        found = {n for n in others if self._expected[n] == self._expected[own]}
        for work, its_checks in self._versions(result, checks):
            given = self._answers(work, its_checks)
            if None in given.values():
                return others
            leaning = {n: self._leaning(given, own, n) for n in sorted(others)}
            nearest = sorted(leaning, key=lambda n: -leaning[n])[:_MOST_RIVALS]
            found |= {number for number in nearest if leaning[number] > 0}
        return found

    def _versions(
        self, result: Result, checks: list[CheckRecord]
    ) -> Iterator[tuple[Submission, list[CheckRecord]]]:
        """The work as it is, and then each part as a second try would run it."""
        work, parts = result.submission, self._assignment.parts
        yield work, checks
        faulty = {outcome.part for outcome in result.outcomes if outcome.failed}
        for part in parts.values():
            lent = {
                file: self._solutions[work.variant][file]
                for need in faulty.intersection(part.needs)
                for file in parts[need].files
                if file not in part.files
            }
            own = [check for check in checks if check.outcome.part == part.name]
            if lent and own and part.name in faulty and not part.alone:
                yield replace(work, files=work.files | lent), own

    def _leaning(self, given: _Answers, own: int, other: int) -> float:
        """Above 0 if the answers are nearer to the other's. Each check adds -1 to 1."""
        total = 0.0
        for check, answer in given.items():
            ours, theirs = self._expected[own][check], self._expected[other][check]
            if answer and ours and theirs:
                total += _leaning_between(answer, ours, theirs)
        return total

    def _answers(self, work: Submission, checks: Sequence[CheckRecord]) -> _Answers:
        if not checks:
            return {}
        self._loader.load(work, unrepaired=self._scripts)
        names = [check.outcome.check for check in checks]
        request: Request = {
            "checks": [(check.steps, True, check.asked_about) for check in checks],
            "fresh": True,
        }
        with suppress(Stopped):
            seconds = 2 * self._runner.limits.cpu_seconds
            match self._runner.ask(request, seconds).message:
                case {"answers": list(answers)} if len(answers) == len(names):
                    return dict(zip(names, map(_words, answers), strict=True))
        self._runner.restart()
        return dict.fromkeys(names)


def _run_solution(
    assignment: Assignment, parts: set[str], scorer: Scorer
) -> list[CheckRecord]:
    """The record of each public check of these parts, with the steps that it sends."""
    driver, files = scorer.driver, assignment.read_solution(assignment.files)
    work = driver.load(Submission("", "", files, is_solution=True))
    records = (
        driver.run(name, work)
        for name, item in driver.items.items()
        if item.stash[CHECK].part in parts and not item.stash[CHECK].hidden
    )
    return [record for record in records if record.steps]


def _words(answer: object) -> _Words:
    """Each word, and each pair of neighbours so that their order counts too."""
    words = _WORD.findall(str(answer).lower())
    return dict(Counter([*words, *pairwise(words)]))


def _leaning_between(answer: _Words, ours: _Words, theirs: _Words) -> float:
    """From -1 for our answer to 1 for theirs. Only the words where they differ count."""
    if answer == ours:  # as most are, and this is much quicker
        return 0 if ours == theirs else -1
    nearer_by = distance = 0
    for word in {word for word, _ in ours.items() ^ theirs.items()}:
        given, one, other = answer.get(word, 0), ours.get(word, 0), theirs.get(word, 0)
        nearer_by += abs(given - one) - abs(given - other)
        distance += abs(one - other)
    return nearer_by / distance if distance else 0
