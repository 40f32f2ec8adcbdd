"""What trying an instructor's tests and cases on their solution have in common."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork
from autograder._diagnosis.refusals import describe_refusal
from autograder._errors import UserError
from autograder._records import Need
from autograder._runner.child.messages import Step
from autograder._runner.replies import Reply
from autograder._text import clip

LONGEST = 120  # seconds for the solution
ROOM = 5  # times as much CPU time as the solution took, at least
_LIMITS = (1, 10, 100, 600)
_HIDING_WORD = re.compile(
    r"(?i)hidden|(?<![a-z])(tests?)?(secret|private)(tests?|cases?)?(?![a-z])"
)


@dataclass(frozen=True)
class FoundTest:
    name: str  # as pytest would call it, or the case's file
    title: str
    call: str  # the line of a check that runs it
    weight: float | None = None
    hidden: bool = False
    visibility: str = ""  # of its result, in Gradescope's words
    hint: str = ""
    skipped: bool = False
    output: str = ""  # of a case
    # The files that a case writes, with their text if it is compared.
    written: Mapping[str, str | None] = field(default_factory=dict)


def is_hidden(name: str, solution: Iterable[str] = ()) -> bool:
    """Whether a file's name says so, but for the part that names the solution's file."""
    for file in solution:  # such as secret_code.py, which test_secret_code.py tests
        if _HIDING_WORD.search(stem := PurePosixPath(file).stem):
            name = name.replace(stem, "", 1)
    return bool(_HIDING_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))


def limit_for(seconds: float) -> int:
    """The steps are far apart, so that two measurements of one test give one limit."""
    return next((limit for limit in _LIMITS if seconds <= limit), _LIMITS[-1])


def time_argument(seconds: float) -> str:
    """The argument that allows this long, if the usual limit does not."""
    return f", seconds={limit_for(seconds)}" if seconds > 1 else ""


def solution_step(work: LoadedWork, step: Step, name: str) -> Reply:
    try:
        reply, finding = work.run(step | {"fresh": True, "limit": LONGEST})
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
