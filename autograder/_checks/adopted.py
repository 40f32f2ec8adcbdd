"""Run one test of an adopted unittest or pytest suite, beside the student's code."""

import re
import textwrap
from pathlib import Path

from autograder._checks.check import HIDDEN
from autograder._checks.check_run import CheckRun
from autograder._checks.failure import Failure
from autograder._course.assignment import ADOPTED
from autograder._files import read_folder
from autograder._records import Finding, Kind
from autograder._runner.protocol import Message
from autograder._text import clip

_MOST_LINES = 14


def run_adopted_test(run: CheckRun, name: str, seconds: float) -> None:
    step: Message = {"job": "test", "arguments": [name], "limit": seconds}
    if run.check.hidden:  # so they are not in the folder while any public check runs
        step["files"] = _hidden_files(run.work.assignment.checks)
    with run.session.unnoted():
        answer = run.session.send(step, name)
    match answer:
        case ("passed", _, _):
            return
        case ("failed", str(message), str(lines)):
            raise Failure(_failed(run, message, lines))
    summary = "The test was skipped, or ended without a verdict."
    raise Failure(Finding(Kind.WRONG, summary))


def _hidden_files(checks: Path) -> dict[str, str]:
    return {n: data.hex() for n, data in read_folder(checks / HIDDEN / ADOPTED).items()}


def _failed(run: CheckRun, message: str, source: str) -> Finding:
    lines = textwrap.dedent(source).splitlines()
    if len(lines) > _MOST_LINES:
        lines[1 : 2 - _MOST_LINES] = ["    ..."]
    called = reversed(re.findall(r"(\w+)\(", source))
    place = next(filter(None, map(run.sources.find, called)), None)
    first, _, rest = message.strip().partition("\n")
    picture = "\n".join(
        clip(line) for line in ["The test, up to where it failed:", *lines]
    )
    return Finding(
        Kind.WRONG,
        (
            f"This does not hold: {run.check.title} ({clip(first)})"
            if first
            else run.check.title
        ),
        place=place,
        picture=f"{picture}\n\n{clip(rest, 600)}".strip() if lines else "",
    )
