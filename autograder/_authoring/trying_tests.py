"""Try an instructor's own tests on their solution, as a student's would run."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork
from autograder._diagnosis.refusals import describe_refusal
from autograder._errors import UserError
from autograder._records import Need
from autograder._runner.child.messages import Step
from autograder._runner.replies import Reply
from autograder._runner.suites import run_suite
from autograder._text import clip

_LONGEST = 60  # seconds for the solution
ROOM = 10  # times as long as the solution took


@dataclass(frozen=True)
class FoundTest:
    name: str  # as pytest would call it, or the case's file
    title: str
    call: str  # the line of a check that runs it
    weight: float | None = None
    hidden: bool = False
    skipped: bool = False
    output: str = ""  # of a case
    # The files that a case writes, with their text if it is compared.
    written: Mapping[str, str | None] = field(default_factory=dict)


def is_test_file(name: str) -> bool:
    return bool(re.fullmatch(r"(.*/)?(tests?(_\w+|[A-Z\d]\w*)?|\w+_tests?)\.py", name))


def is_hidden(name: str) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(hidden|secret|private)(?![a-z])", name))


def try_tests(work: LoadedWork) -> Iterator[FoundTest]:
    suite: Any = {**(work.tests.public or {}), "survey": True}
    run = run_suite(work.program.runner, suite)
    for name, test in (run.unloaded | run.tests).items():
        if test.verdict == "failed":
            why = test.raised.message if test.raised else ""
            raise UserError(f"The solution fails {name}. {why}")
        facts = test.facts or {}
        longer = time_argument(ROOM * facts.get("seconds", 0))
        words = re.sub(r"^test_?", "", name.rpartition("::")[2]).replace("_", " ")
        yield FoundTest(
            name,
            facts.get("title") or words[:1].upper() + words[1:] + ".",
            f"student.run_test({name!r}{longer})",
            facts.get("weight"),
            facts.get("visibility", "visible") != "visible"
            or is_hidden(name.partition("::")[0]),
            test.verdict == "skipped",
        )


def time_argument(seconds: float) -> str:
    """The argument that allows this long, if the usual limit does not."""
    return f", seconds={math.ceil(seconds)}" if seconds > 1 else ""


def solution_step(work: LoadedWork, step: Step, name: str) -> Reply:
    try:
        reply, finding = work.run(step | {"fresh": True, "limit": _LONGEST})
    except Failure as stop:
        raise UserError(f"The solution fails {name}. {stop.finding.summary}") from None
    if finding:
        raise solution_fails(
            name, f"{finding.summary} ({finding.place or name})", reply
        )
    return reply


def solution_fails(name: str, why: str, reply: Reply) -> UserError:
    message = f"The solution fails {name}. {clip(why, 600)}"
    if refusal := reply.refusal:
        message += f"\n{describe_refusal(refusal)}"
        if refusal.need is Need.PROCESS:
            message += " To test a script, use CASE.in files or runpy.run_path."
    return UserError(message)
