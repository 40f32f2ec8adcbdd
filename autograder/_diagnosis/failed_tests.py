"""Put the failure of an adopted test in a sentence."""

from dataclasses import dataclass

from autograder._records import Finding, Kind
from autograder._text import clip


@dataclass(frozen=True)
class FailedTest:
    """What a runner saw when one of a test's assertions failed."""

    # "assert", "raises", "doctest", a unittest method such as "assertEqual", or "".
    assertion: str = ""
    # The repr of each side of an `assert`, or of each of the method's arguments.
    # For a doctest: what the example gave, and what it should give.
    values: tuple[str, ...] = ()
    statement: str = ""  # the source of the statement that failed
    lines: str = ""  # the source of the test, up to there
    message: str = ""  # the author's own words
    text: str = ""  # the runner's own words


def explain(failed: FailedTest, title: str) -> Finding:
    summary = f"This does not hold: {title} ({clip(failed.message or failed.text)})"
    return Finding(Kind.WRONG, summary, picture=failed.lines)
