"""What is kept of one result, to compare it with the rest of the class."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from autograder._diagnosis.causes import Cause, causes
from autograder._records import SLIPS, Diff, Kind, Place, Result, Sign
from autograder._text import clip

# Kinds of file that a browser will not run as a page.
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pages|png|jpe?g|gif)$", re.IGNORECASE)
_MOST_DOCUMENTS = 20


class SharedMistake(NamedTuple):
    """What students share when they have made the same mistake."""

    part: str
    function: str
    heading: str  # true of them all
    code: str


class OwnMistake(NamedTuple):
    shared: SharedMistake
    symptom: str
    hint: str
    place: Place | None
    checks: tuple[str, ...]  # those that it made fail


class CheckLabel(NamedTuple):
    title: str
    part: str
    hidden: bool


@dataclass(frozen=True, slots=True)
class ReportRow:
    page: str = ""  # like blackjack/ada; empty for a student who handed in nothing
    title: str = ""  # the assignment's
    mistakes: tuple[OwnMistake, ...] = ()
    ran: tuple[CheckLabel, ...] = ()
    failed: tuple[CheckLabel, ...] = ()
    documents: tuple[tuple[str, str], ...] = ()  # each one's name, and path in staff/


def report_row(result: Result, page: str, data_files: Iterable[str] = ()) -> ReportRow:
    titles = {part.part: part.title for part in result.parts}
    checks = [
        (CheckLabel(o.title, titles[o.part], o.hidden), o) for o in result.outcomes
    ]
    mistakes: dict[SharedMistake, OwnMistake] = {}
    for cause in causes(result, "revealed"):
        own = _mistake(cause, titles[cause.outcomes[0].part])
        if first := mistakes.get(own.shared):
            own = first._replace(checks=first.checks + own.checks)
        mistakes[own.shared] = own
    documents = [m for name in data_files if (m := _DOCUMENT.search(name))]
    return ReportRow(
        page,
        intern(result.title),
        tuple(mistakes.values()),
        # Checks with one title count a student once.
        _shared(tuple(dict.fromkeys(check for check, _ in checks))),
        _shared(tuple(dict.fromkeys(check for check, o in checks if o.failed))),
        tuple(
            (match.string, f"{page}.{n}{match[0].lower()}")
            for n, match in enumerate(documents[:_MOST_DOCUMENTS], 1)
        ),
    )


@lru_cache(maxsize=512)  # most of a class has the same few
def _shared(checks: tuple[CheckLabel, ...]) -> tuple[CheckLabel, ...]:
    return checks


def _mistake(cause: Cause, part: str) -> OwnMistake:
    finding = cause.finding
    symptom = finding.summary
    if finding.kind is Kind.UNFINISHED:
        symptom = f"{part}: {symptom}"
    elif finding.kind is Kind.WRONG and finding.diff and not finding.rule:
        symptom = _wrong_line(finding.diff)
    says = finding.diagnosis.says if finding.diagnosis else ""
    shared = (intern(clip(text, 300)) for text in _shared_by_all(cause, part))
    return OwnMistake(
        SharedMistake(*shared),
        intern(clip(symptom)),
        intern(clip(finding.rule or says, 300)),
        finding.place,
        tuple(intern(outcome.check) for outcome in cause.outcomes),
    )


def _shared_by_all(cause: Cause, part: str) -> SharedMistake:
    """Its heading is made of facts alone, so it is true of everyone who gets the same."""
    finding, title = cause.finding, cause.outcomes[0].title
    function = finding.place.function if finding.place else ""
    code = finding.exception or finding.code.value
    if finding.kind is Kind.UNFINISHED:
        # One group, or every unwritten function would be a mistake of its own.
        return SharedMistake("", "", "Unfinished work", finding.kind.value)
    if finding.diagnosis and finding.diagnosis.label:  # it shows in many ways
        return SharedMistake(part, "", finding.diagnosis.label, "")
    if finding.clues.sign is Sign.LACKS_SELF:  # in whichever method runs first
        return SharedMistake(part, "", "A field or method is named without self.", "")
    if finding.kind in SLIPS:
        return SharedMistake("", "", f"The {finding.kind} of the output differs.", code)
    if finding.kind is Kind.LIMIT:
        heading = "The code had to be stopped."
    elif finding.kind is not Kind.WRONG:
        heading = f"The code raises {code}." if finding.exception else finding.summary
    elif finding.is_undecided:
        heading = f"Staff must decide: {finding.summary}"
    elif finding.rule and finding.rule != cause.outcomes[0].hint:
        heading = f"A rule is broken: {finding.rule}"
    elif finding.diff and not finding.rule:
        heading = _wrong_line(finding.diff)
    else:  # a hint is advice, and need not be what this student got wrong
        heading = f"This check fails: {title}"
    return SharedMistake(part, function, heading, code)


def _wrong_line(diff: Diff) -> str:
    """Different faults fail the same case, but seldom with the same line."""
    expected, actual = (
        "".join(lines[at:][:1]).strip()
        for lines, at in (
            (diff.expected, diff.expected_at),
            (diff.actual, diff.actual_at),
        )
    )
    if not expected:
        return f'The output goes on, with "{clip(actual, 60)}".'
    if not actual or actual in diff.expected[diff.expected_at + 1 :]:
        return f'The output lacks "{clip(expected, 60)}".'
    return f'The output has "{clip(actual, 60)}" for "{clip(expected, 60)}".'
