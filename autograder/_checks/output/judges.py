"""What an author's own judge of a transcript is given, and what it answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Fault:
    """A broken rule, as a judge finds it in a transcript."""

    rule: str  # the same words each time, since failures are grouped by them
    summary: str = ""  # what the program did instead
    topic: str = ""  # for checks that are about one topic only
    expected_line: int | None = None  # where it shows, counting from 0
    actual_line: int | None = None
    at: str = ""  # the function to blame, if not the one that printed the line
    by_line_end: bool = False  # blame the print that ended the line


# Given the expected and the actual text, a judge yields the faults in order. If it
# yields none, the facts are right and only the wording differs.
Judge = Callable[[str, str], Iterable[Fault]]


def up_to_topic(faults: Iterable[Fault], topic: str) -> list[Fault]:
    """The faults as far as the first on this topic. With no topic, only the first."""
    found = []
    for fault in faults:
        found.append(fault)
        if topic in ("", fault.topic):
            break
    return found
