"""Give a check the verdict of one test of an adopted suite."""

from dataclasses import replace

from autograder._checks.check_run import CheckRun
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork
from autograder._diagnosis.failed_tests import FailedTest, explain
from autograder._records import Code, Finding, Kind, Place
from autograder._runner.child.messages import Assertion, Step
from autograder._runner.protocol import Stopped
from autograder._runner.replies import TestResult, read_test
from autograder._text import number, plural

_STARTS = {"EOFError": "asks for input", "SystemExit": "ends the program"}
_MOST_TRIALS_ALONE = 4
_CARRIED_OVER = (
    "This test passes by itself, and fails after the tests before it. Something that "
    "they did is still there: look for a list or other value that is shared, as one in "
    "a class's body, a default argument or a global is."
)


def run_adopted_test(run: CheckRun, name: str, seconds: float) -> None:
    work, hidden = run.work, run.check.hidden
    step = work.suite_runs.step(name, hidden=hidden, in_order=name in work.in_order)
    run.session.steps.append(step)
    if work.is_rerun:
        result = _run_again(work, step)
    else:
        result = work.suite_runs.result(name, hidden=hidden)
    if result and result.stopped and seconds > result.stopped.seconds:
        # The check has worked out its limit, which the suite could not know.
        longer = work.suite_runs.step(name, hidden=hidden, in_order=True)
        result = _run_again(work, longer | {"limit": seconds})
    weight = work.tests.weights.get(name)
    if result and result.score and result.score != weight:
        run.score = result.score * (run.check.points / weight if weight else 1)
    if result and result.verdict == "passed":
        return
    finding = _explained(run, name, result)
    if result and _passes_alone(run, name, result, step):
        work.in_order.add(name)
        run.session.steps[-1] = work.suite_runs.step(name, hidden=False, in_order=True)
        finding = replace(finding, rule=_CARRIED_OVER)
    raise Failure(finding)


def _run_again(work: LoadedWork, step: Step) -> TestResult | None:
    reply, _ = work.run(step)
    if reply.raised:
        return TestResult("failed", raised=reply.raised, refusal=reply.refusal)
    try:
        return work.suite_runs.judged(step["test"]["only"][-1], read_test(reply.value))
    except Stopped:  # it gave no report
        return None


def _passes_alone(run: CheckRun, name: str, result: TestResult, step: Step) -> bool:
    work, runs = run.work, run.work.suite_runs
    if work.is_rerun or work.submission.marks_only or run.check.hidden:
        return False
    is_unwritten = result.raised and result.raised.type == "NotImplementedError"
    if result.stopped or is_unwritten or runs.is_unloaded(name, hidden=False):
        return False
    if runs.trials_alone >= _MOST_TRIALS_ALONE:
        return False
    runs.trials_alone += 1
    try:
        alone = _run_again(work, step)
    except Failure:
        return False
    return alone is not None and alone.verdict == "passed"


def _explained(run: CheckRun, name: str, result: TestResult | None) -> Finding:
    work = run.work
    if result is None:
        return Finding(Kind.WRONG, "The test did not run.")
    refusal = work.worth_review(result.refusal)
    if result.stopped:
        finding = work.explain_stop(result.stopped)
        if finding.code is Code.CPU:
            return _too_slow(finding, result.stopped.seconds)
        return finding
    if result.raised:
        finding = work.explain_error(result.raised, refusal)
        if work.is_rerun or not work.suite_runs.is_unloaded(
            name, hidden=run.check.hidden
        ):
            return finding
        return _on_import(finding)
    if result.failed and result.failed["assertion"] == "timeout":
        return _too_slow(Finding(Kind.LIMIT, "", code=Code.CPU), 0)
    if result.failed:
        failed = _failed_test(result.failed, work.assignment.keeps_tests)
        return replace(explain(failed, run.check.title), refusal=refusal)
    summary = f"This does not hold: {run.check.title}"
    if result.verdict == "skipped":
        summary = "The test was skipped, so it gives no marks."
    elif result.score:
        summary = (
            f"The test gives {plural(run.score, 'mark')} of {number(run.check.points)}."
        )
    return Finding(Kind.WRONG, summary, refusal=refusal)


def _failed_test(facts: Assertion, keeps_source: bool) -> FailedTest:
    if keeps_source and facts["assertion"] == "doctest":
        got, wanted = (" ".join(each.split()) or "nothing" for each in facts["values"])
        return FailedTest(text=f"an example gave {got}, and should give {wanted}")
    return FailedTest(
        assertion=facts["assertion"],
        values=tuple(facts["values"]),
        statement="" if keeps_source else facts["statement"],
        lines="" if keeps_source else facts["lines"],
        message=facts["message"],
        text=facts["text"],
    )


def _too_slow(finding: Finding, seconds: float) -> Finding:
    """Nobody can tell from outside whether it would have ended."""
    limit = plural(seconds, "second") if seconds else "the time that the test allows"
    return replace(
        finding,
        summary=f"Your code was too slow: it had not finished after {limit}.",
        rule="Does it do much more work than it needs to? Does each loop reach its end?",
    )


def _on_import(finding: Finding) -> Finding:
    """Name a top-level line that starts the program before any test can begin."""
    does = _STARTS.get(finding.exception)
    top = [frame for frame in finding.frames if frame.function == "<module>"]
    if not (does and top):
        return finding
    summary = f"This line runs when the tests import {top[-1].file}, and {does}."
    rule = (
        'Move it under `if __name__ == "__main__":`, so that it runs only when you run '
        "this file yourself."
    )
    place = Place(top[-1].file, top[-1].line)
    clues = replace(finding.clues, is_placed=True)
    return replace(
        finding, summary=summary, rule=rule, place=place, frames=(), clues=clues
    )
