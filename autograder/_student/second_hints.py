"""What a student is shown when the same failure keeps coming back."""

import re
from collections.abc import Iterator
from typing import Any

from autograder._course.assignment import Assignment, SecondHint
from autograder._diagnosis.causes import causes
from autograder._feedback.blocks.kinds import Block, Heading, Paragraph, Preformatted
from autograder._records import SLIPS, Code, Kind, Result
from autograder._student.last_run import times_shown

_FROM_RUN = 3

_UNREADABLE = SecondHint(
    "Python reports where it gave up, and the slip is often a line earlier. Compare that "
    "line and the one above it with this shape.",
    "def greet(name):            a colon ends each def, if, else, for and while\n"
    '    if name == "":          what belongs to it is four spaces further in\n'
    '        print("Who?")       each bracket and quote is closed\n'
    "    return name             and a line that lines up with the if is outside it",
)
_UNKNOWN_NAME = SecondHint(
    "A name exists only after a line has given it a value. Find that line for this name. "
    "Compare the spellings letter by letter, and check that it runs first.",
    "count = 0         in a function: only that function has it, until it returns\n"
    "self.count = 0    in a method: every method has it, as self.count\n"
    "import math       at the top of a file: only that file has it, as math",
)
_ENDLESS = SecondHint(
    "Write down the loop's condition, and its variables after each pass, as here. Every "
    "way through the loop must bring the end nearer.",
    "while left > 0      pass   1   2   3\n"
    "                    left   2   1   0     it ends\n"
    "                    left   3   3   3     it never ends",
)
_BY_HAND = SecondHint(
    "Work through the failing example on paper, from the brief alone, and write down each "
    "value as it changes. Then compare yours with the program's steps. The first that "
    "differs is where to look."
)
# These say nothing about the rule that a check is for, so its author's hint would mislead.
_FOR_EXCEPTION = {
    **dict.fromkeys(("SyntaxError", "IndentationError", "TabError"), _UNREADABLE),
    **dict.fromkeys(("NameError", "UnboundLocalError"), _UNKNOWN_NAME),
}


def second_hint(
    result: Result, record: dict[str, Any], assignment: Assignment
) -> SecondHint | None:
    """Return a hint for the first failure, if one is due: the author's, or a general one.

    `record` is what `since_last_run` returned for this result.
    """
    if times_shown(record, result) < _FROM_RUN:
        return None
    cause = causes(result)[0]
    finding, check = cause.finding, cause.outcomes[0].check
    if finding.kind in (Kind.UNFINISHED, Kind.OURS, *SLIPS):
        return None
    if finding.exception in _FOR_EXCEPTION:
        return _FOR_EXCEPTION[finding.exception]
    for word in re.findall(r"\w+", check.partition("[")[0]):
        if word in assignment.second_hints:
            return assignment.second_hints[word]
    if finding.code in (Code.CPU, Code.OUTPUT):
        return _ENDLESS
    return _BY_HAND if finding.diagnosis and finding.diagnosis.moments else None


def needs_the_steps(hint: SecondHint | None) -> bool:
    """Whether the hint sends the student to the failing run's steps."""
    return hint is _BY_HAND


def hint_blocks(hint: SecondHint) -> Iterator[Block]:
    yield Heading("A second hint")
    yield Paragraph(hint.text, joined=True)
    if hint.picture:
        yield Preformatted(hint.picture)
