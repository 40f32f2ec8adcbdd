"""Why staff must look at a mark before it is used.

The student reads these reasons too, so they name none of staff's options, and quote
nothing from a hidden check or from a run beside the solution.
"""

import contextlib
from collections.abc import Iterator, Sequence

from autograder._checks.output.describing import NEEDS_A_DECISION
from autograder._checks.proxy.loading import LoadedWork
from autograder._diagnosis.raised import UNREADABLE
from autograder._diagnosis.refusals import describe_refusal
from autograder._diagnosis.stops import option_for
from autograder._limits import Limits
from autograder._records import Code, Finding, Kind, Outcome, Refusal
from autograder._runner.protocol import Runner, Stopped
from autograder._text import listed

_OF_ANOTHER_VERSION = (
    *("SyntaxError", "NameError", "ImportError", "ModuleNotFoundError"),
    *("AttributeError", "TypeError"),
)
_FORGES = {
    "equal": "makes an object that agrees with any value, which a test cannot judge",
    "import": "imports a file that belongs to the hidden tests",
    "patch": "changes the program that runs the tests",
    "shadow": "has the name of a test file or of the tests' runner, and was left out",
    "skip": "asks for a test to be skipped or excused",
}


def reasons_for_review(work: LoadedWork, outcomes: Sequence[Outcome]) -> list[str]:
    """Return the reasons, which a student's own run gives too."""
    findings = [o.finding for o in outcomes if o.finding]
    reasons = [
        f"The grader failed on {o.check}, which is our fault. Its marks are given for now."
        for o in outcomes
        if o.finding and o.finding.kind is Kind.OURS
    ][:3]
    reasons += _refusals(work, outcomes)
    if any(f and f.is_undecided for o in outcomes for f in [o.second_try or o.finding]):
        reasons.append(NEEDS_A_DECISION)
    if any(finding.code is Code.WALL for finding in findings):
        reasons.append("The code waited without using the CPU, and was stopped.")
    reasons += _forgeries(work)
    if work.suite_runs.depends_on_hidden:
        reasons.append(
            "A public test has one result when the hidden tests run too, and another "
            "without them. The mark counts the second. The code may keep something from "
            "one test to the next."
        )
    if work.budget.has_cut_short or work.suite_runs.is_cut_short:
        reasons.append(
            "The code hangs in so many places, or is so slow, that later checks had "
            "less time."
        )
    if findings and (left_out := work.submission.left_out):
        reasons.append(f"A check failed without {listed(left_out[:5])}, past a limit.")
    if work.crashes_on_import and not any(o.failed for o in outcomes):
        reasons.append(
            f"{work.crashes_on_import[0].place} fails when Python imports the file. "
            "The checks pass only because that line was left out."
        )
    return reasons


def _forgeries(work: LoadedWork) -> Iterator[str]:
    found = {kind: place for kind, place in work.suite_runs.forgeries}
    for kind, place in (found | dict(work.forgeries)).items():
        is_known = place.file in work.submission.files
        yield f"{place if is_known else 'The code'} {_FORGES[kind]}."


def _refusals(work: LoadedWork, outcomes: Sequence[Outcome]) -> Iterator[str]:
    shown = [*work.on_import, *(o.finding for o in outcomes if not o.hidden)]
    unseen = [o.second_try or o.finding for o in outcomes]
    refusals = [f.refusal for f in shown if f and f.refusal]
    refusals += [Refusal(f.refusal.need) for f in unseen if f and f.refusal]
    for need in dict.fromkeys(refusal.need for refusal in refusals):
        yield describe_refusal(next(r for r in refusals if r.need is need))


def needs_newer_python(
    work: LoadedWork, outcomes: Sequence[Outcome], runner: Runner
) -> list[str]:
    findings = [*work.on_import, *(o.finding for o in outcomes if o.finding)]
    errors = {
        f.place: f for f in findings if f.exception in _OF_ANOTHER_VERSION and f.frames
    }
    for finding in list(errors.values())[:5]:
        frame, summary = finding.frames[-1], finding.summary
        with contextlib.suppress(Stopped):  # then the style checks say so
            needed = runner.parse(
                "version",
                4 * runner.limits.cpu_seconds,
                source=work.sources[frame.file],
                line=frame.line,
                summary=summary,
            )
            if tuple(needed) > runner.python:
                return [
                    "{} needs Python {}.{}, but was run on {}.{}. It should be graded "
                    "again on a newer Python.".format(
                        frame.file, *needed, *runner.python
                    )
                ]
    return []


def trouble(findings: Sequence[Finding], limits: Limits) -> str:
    """For staff alone: what kept some of the work from running, and any limit's option."""
    for finding in findings:
        if finding.kind is Kind.LIMIT:
            summary = finding.summary.replace("Your code", "The code")
            return f"{finding.place}: {summary}{option_for(finding.code, limits)}"
        if finding.exception in UNREADABLE:
            return f"{finding.place} does not parse. {finding.summary}"
        if (
            finding.kind is Kind.UNFINISHED
            and finding.exception == "ModuleNotFoundError"
        ):
            return finding.summary
    return ""
