"""Run one test of an adopted unittest or pytest suite, beside the student's code."""

import re
import textwrap
from dataclasses import replace

from autograder._checks.check_run import CheckRun
from autograder._checks.proxy.failure import Failure
from autograder._records import Finding, Kind, Place
from autograder._runner.child.messages import Step
from autograder._text import clip

_MOST_LINES = 14
_STARTS = {"EOFError": "asks for input", "SystemExit": "ends the program"}


def run_adopted_test(run: CheckRun, name: str, seconds: float) -> None:
    step: Step = {"job": "test", "arguments": [name], "limit": seconds}
    step["hidden"] = run.check.hidden
    try:
        with run.session.unnoted():
            answer = run.session.send(step, name)
    except Failure as failure:
        raise _on_import(run, step, failure.finding) or failure from None
    match answer:
        case ("passed", _, _):
            return
        case ("failed", str(message), str(lines)):
            raise Failure(_failed(run, message, lines))
    summary = "The test was skipped, or ended without a verdict."
    raise Failure(Finding(Kind.WRONG, summary))


def _on_import(run: CheckRun, step: Step, finding: Finding) -> Failure | None:
    """Name a top-level line that starts the program before any test can begin."""
    does = _STARTS.get(finding.exception)
    top = [frame for frame in finding.frames if frame.function == "<module>"]
    if not (does and top):
        return None
    # A test may run a file on purpose, so see whether merely loading the tests does it.
    file = step["arguments"][0].partition("::")[0]
    if not run.work.run(step | {"job": "tests", "arguments": [file], "fresh": True})[1]:
        return None
    summary = f"This line runs when the tests import {top[-1].file}, and {does}."
    rule = (
        'Move it under `if __name__ == "__main__":`, so that it runs only when you run '
        "this file yourself."
    )
    place = Place(top[-1].file, top[-1].line)
    return Failure(replace(finding, summary=summary, rule=rule, place=place, frames=()))


def _failed(run: CheckRun, message: str, source: str) -> Finding:
    lines = textwrap.dedent(source).splitlines()
    if len(lines) > _MOST_LINES:
        lines[1 : 2 - _MOST_LINES] = ["    ..."]
    called = reversed(re.findall(r"(\w+)\(", source))
    place = next(filter(None, map(run.sources.find, called)), None)
    first, _, rest = message.strip().partition("\n")
    if first.endswith(":") and rest and lines:  # it only heads the details
        first, rest = "", message
    details = clip(textwrap.dedent(rest).strip("\n"), 600)
    picture = "\n".join(
        clip(line) for line in ["The test, up to where it failed:", *lines]
    )
    return Finding(
        Kind.WRONG,
        f"This does not hold: {run.check.title}" + f" ({clip(first)})" * bool(first),
        place=place,
        picture=f"{picture}\n\n{details}".strip() if lines else "",
    )
