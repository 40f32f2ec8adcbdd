"""Require our verdicts and points to be those of a suite's own runner."""

import math
from collections import defaultdict
from collections.abc import Mapping

from autograder._authoring.adopting.plain_runs import PlainRun, PlainTest
from autograder._checks.proxy.loading import LoadedWork
from autograder._diagnosis.refusals import describe_refusal
from autograder._errors import UserError
from autograder._records import Need
from autograder._runner.replies import TestResult
from autograder._runner.suites import SuiteRun
from autograder._text import clip, number

_INSTEAD = (
    " A test may run `python FILE` with subprocess, if it gives all the input before it "
    "reads any output. For anything else, call the function, or write CASE.in files."
)


def require_same(
    work: LoadedWork,
    ours: SuiteRun,
    keys: Mapping[str, str],
    theirs: PlainRun,
    runner: str,
    subject: str,
) -> None:
    """`keys` has the runner's own name for each test that is to be compared."""

    def differs(
        name: str, here: str, there: str, result: TestResult | None
    ) -> UserError:
        return UserError(
            f"{name} {here} here, but {there} under {runner}, on {subject}."
            + (_why(work, result) if result else "")
        )

    if work.is_solution:
        for name, result in (ours.unloaded | ours.stops).items():
            raise differs(name or "The suite", "fails", "passes", result)
    plain: dict[str, list[PlainTest]] = defaultdict(list)
    for test in theirs.tests:
        plain[test.key].append(test)
    for name, key in keys.items():
        found = ours.result(name)
        if not plain[key] and theirs.crashed:  # which gives no mark to compare with
            continue
        test = plain[key].pop(0) if plain[key] else PlainTest(key, "failed")
        is_passed = found is not None and found.verdict == "passed"
        if is_passed != (test.verdict == "passed"):
            words = ("passes", "does not") if is_passed else ("fails", "passes")
            raise differs(name, *words, found)
        score = (found and found.score) or 0
        if theirs.gradescope and not math.isclose(score, test.score, abs_tol=1e-9):
            raise differs(name, f"gives {number(score)}", number(test.score), None)
    for test in (each for rest in plain.values() for each in rest if work.is_solution):
        raise differs(test.key, "is not found", "runs", None)


def _why(work: LoadedWork, result: TestResult) -> str:
    why = ""
    if result.stopped:
        why = work.explain_stop(result.stopped).summary.replace("Your code", "It")
    elif result.raised:
        place = f" ({result.raised.frames[-1]})" if result.raised.frames else ""
        why = f"{result.raised.type}: {result.raised.message}{place}"
    elif result.failed:
        why = clip(result.failed["text"], 400)
    if refusal := result.refusal:
        why += f"\n{describe_refusal(refusal)}"
    runs_scripts = any(
        b"subprocess" in data for data in work.tests.public_files.values()
    )
    if (refusal and refusal.need is Need.PROCESS) or (runs_scripts and not refusal):
        why += _INSTEAD
    return f" {why}" if why else ""
