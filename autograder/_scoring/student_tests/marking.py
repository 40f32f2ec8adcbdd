"""Mark a student's tests.

They run beside the solution. So of all that they print, raise or are called, only this
leaves here: which tests did not pass, and which faulty versions they caught.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder._course.assignment import OWN_TESTS, STUDENT_TESTS, Assignment
from autograder._course.starters import provided_bytes
from autograder._course.work import listing
from autograder._records import Finding, Kind, Outcome, PartMark, Result, Submission
from autograder._runner.protocol import Runner
from autograder._scoring.student_tests.faults import FaultyVersion
from autograder._scoring.student_tests.reading import (
    extra_files,
    name_as_written,
    names_of_test_files,
    places_that_peek,
)
from autograder._scoring.student_tests.running import (
    TooSlow,
    Trials,
    has_failure,
    with_verdict,
)

_MOST_ATTEMPTS = 5
_UNSTEADY = (
    "The tests that were handed in give different results on the same code, so it is "
    "not certain which faults they catch."
)
_TOO_SLOW = "The tests that were handed in take too long, so they have no marks yet."


@dataclass
class _Verdicts:
    counted: list[str] = field(default_factory=list)  # tests that pass on the solution
    wrong: list[str] = field(default_factory=list)
    unloaded: list[str] = field(default_factory=list)  # files
    skipped: list[str] = field(default_factory=list)
    caught: list[FaultyVersion] = field(default_factory=list)
    review: str = ""


class StudentTests:
    def __init__(
        self, assignment: Assignment, faults: Sequence[FaultyVersion], runner: Runner
    ) -> None:
        self._assignment, self._faults, self._runner = assignment, faults, runner
        self._solution = assignment.read_solution(assignment.files)
        self._provided = provided_bytes(assignment)

    def added_to(self, result: Result) -> Result:
        """Return the same result, with this part as well."""
        work, points = result.submission, self._assignment.student_tests
        verdicts = self._try(work)
        outcomes = list(self._outcomes(verdicts))
        earned = round(points * len(verdicts.caught) / len(self._faults), 2)
        note = " ".join(_left_out(verdicts, work.files))
        return replace(
            result,
            parts=(
                *result.parts,
                PartMark(STUDENT_TESTS, "Your tests", earned, points, note),
            ),
            outcomes=(*result.outcomes, *outcomes),
            review=(*result.review, *filter(None, [verdicts.review])),
        )

    def _try(self, work: Submission) -> _Verdicts:
        extras = extra_files(work.files, self._assignment)
        if not (files := names_of_test_files(work.files, self._assignment)):
            return _Verdicts()
        for place in places_that_peek(extras):
            reason = f"{place} looks inside the tested code, so the tests were not run."
            return _Verdicts(review=reason)
        theirs = {name: text.encode() for name, text in extras.items()} | work.data
        beside = {n: data for n, data in theirs.items() if n not in self._solution}
        trials = Trials(self._assignment, self._runner, beside | self._provided, files)
        try:
            return self._judge(trials, files)
        except TooSlow:
            return _Verdicts(review=_TOO_SLOW)

    def _judge(self, trials: Trials, files: list[str]) -> _Verdicts:
        first = trials.on_secret(self._solution)
        if first.is_cut_short:
            raise TooSlow
        verdicts = _Verdicts(
            with_verdict(first, "passed"),
            with_verdict(first, "failed"),
            [file for file in files if {file, ""} & first.unloaded.keys()],
            with_verdict(first, "skipped"),
        )
        # The solution is tried before and after the faults, in just the same way. So a
        # test that fails by chance, or once a wrong one is left out, earns nothing.
        for _ in range(_MOST_ATTEMPTS):
            if not verdicts.counted:
                return verdicts
            if self._still_pass(trials, verdicts):
                caught = [f for f in self._faults if self._catch(trials, verdicts, f)]
                if not caught or self._still_pass(trials, verdicts):
                    return replace(verdicts, caught=caught)
                verdicts.review = _UNSTEADY
        return replace(verdicts, counted=[], review=_UNSTEADY)

    def _still_pass(self, trials: Trials, verdicts: _Verdicts) -> bool:
        """Run the counted tests on the solution. One that fails stops being counted."""
        run = trials.on_secret(self._solution, verdicts.counted)
        for test in set(with_verdict(run, "failed")) & set(verdicts.counted):
            verdicts.counted.remove(test)
            verdicts.wrong.append(test)
        return not has_failure(run)

    def _catch(self, trials: Trials, verdicts: _Verdicts, fault: FaultyVersion) -> bool:
        """Return whether the tests fail on it twice, since once may be by chance."""
        version = self._solution | {fault.file: fault.source}
        first = trials.on_secret(version, verdicts.counted)
        if not has_failure(first):
            return False
        again = trials.on_secret(version, verdicts.counted)
        is_caught = has_failure(again)
        is_same = with_verdict(first, "failed") == with_verdict(again, "failed")
        if not (is_caught and is_same):
            verdicts.review = _UNSTEADY
        return is_caught

    def _outcomes(self, verdicts: _Verdicts) -> Iterator[Outcome]:
        points = self._assignment.student_tests / len(self._faults)
        for number, fault in enumerate(self._faults, 1):
            title = f"Your tests catch faulty version {number}."
            outcome = Outcome(
                f"{STUDENT_TESTS}[{number}]", title, STUDENT_TESTS, points, 0
            )
            if fault in verdicts.caught:
                yield replace(outcome, score=points)
            elif verdicts.counted:
                summary = f"Your tests all pass on a faulty version of {fault.file}."
                shown = Finding(Kind.WRONG, summary, fault.hint)
                named = replace(shown, summary=f"{summary} Its fault: {fault.name}")
                yield replace(outcome, finding=shown, second_try=named)
            else:
                yield replace(outcome, finding=_nothing_counts(verdicts))


def _nothing_counts(verdicts: _Verdicts) -> Finding:
    if verdicts.review:
        return Finding(Kind.UNFINISHED, verdicts.review)
    if verdicts.wrong or verdicts.unloaded:
        summary = "None of your tests passes on a correct program, so none can count."
        return Finding(Kind.UNFINISHED, summary, "Test only what the brief promises.")
    rule = f"Write them in {OWN_TESTS}, as functions whose names start with test."
    return Finding(Kind.UNFINISHED, "You have handed in no tests that run.", rule)


def _left_out(verdicts: _Verdicts, files: Mapping[str, str]) -> Iterator[str]:
    if verdicts.unloaded:
        yield f"Left out, since importing it fails: {listing(verdicts.unloaded)}."
    for tests, why in (
        (verdicts.wrong, "failing on a correct program"),
        (verdicts.skipped, "being skipped"),
    ):
        if names := sorted({name_as_written(test, files) for test in tests}):
            yield f"Left out for {why}: {', '.join(names)}."
