"""What is kept of one result, to compare it with the rest of the class."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from autograder._diagnosis.causes import Cause, causes
from autograder._records import SLIPS, Kind, Place, Result
from autograder._text import clip

# Away from the code and the diff these say nothing, so the check's title stands in.
_VAGUE = ("This does not hold", "The text differs", "Line ")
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
    shape: str = ""  # the same for code that differs only in layout and comments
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
    is_starter = not result.score and any(m.code == Kind.UNFINISHED for m in mistakes)
    return ReportRow(
        page,
        intern(result.title),
        tuple(mistakes.values()),
        # Checks with one title count a student once.
        _shared(tuple(dict.fromkeys(check for check, _ in checks))),
        _shared(tuple(dict.fromkeys(check for check, o in checks if o.failed))),
        "" if is_starter else _shape(result.submission.files),
        tuple(
            (match.string, f"{page}.{n}{match[0].lower()}")
            for n, match in enumerate(documents[:_MOST_DOCUMENTS], 1)
        ),
    )


@lru_cache(maxsize=512)  # most of a class has the same few
def _shared(checks: tuple[CheckLabel, ...]) -> tuple[CheckLabel, ...]:
    return checks


def _mistake(cause: Cause, part: str) -> OwnMistake:
    finding, title = cause.finding, cause.outcomes[0].title
    function = finding.place.function if finding.place else ""
    symptom, heading = finding.summary, finding.rule
    says = finding.diagnosis.says if finding.diagnosis else ""
    code = finding.exception or finding.code.value
    if finding.kind is Kind.UNFINISHED:
        # One group, or every stub of the starter would be a mistake of its own.
        symptom = f"{part}: {symptom}"
        part, function, heading, code = "", "", "Unfinished work", finding.kind.value
    elif finding.kind is Kind.WRONG:
        heading = heading or title
        if symptom.startswith(_VAGUE):
            symptom = f"This does not hold: {title}"
        heading = f"A rule is broken: {heading}"
    elif finding.kind in SLIPS:
        part, function, heading = "", "", f"The {finding.kind} of the output differs."
    elif (
        re.search(r"\bself\.", f"{finding.rule} {says}")
        and code in _SIGNS_OF_A_MISSING_SELF
    ):
        # It shows in whichever method runs next, and as any of several errors.
        function, heading, code = "", "A field is named wrongly, or lacks its self.", ""
    elif finding.kind is Kind.LIMIT:
        heading = "The code had to be stopped."
    else:
        heading = f"The code raises {code}." if finding.exception else symptom
    words = (intern(clip(text, 300)) for text in (part, function, heading, code))
    return OwnMistake(
        SharedMistake(*words),
        intern(clip(symptom)),
        intern(clip(finding.rule or says, 300)),
        finding.place,
        tuple(intern(outcome.check) for outcome in cause.outcomes),
    )


_SIGNS_OF_A_MISSING_SELF = ("NameError", "UnboundLocalError", "AttributeError")


def _shape(files: Mapping[str, str]) -> str:
    # Parsing would take longer than all the rest of publishing.
    code = "".join(
        re.sub("#.*", "", "\n".join(files[n] for n in sorted(files))).split()
    )
    code = re.sub(r",(?=[)\]}])|[\\;]", "", code.replace("'", '"'))
    return code and hashlib.sha256(code.encode(errors="replace")).hexdigest()[:16]
