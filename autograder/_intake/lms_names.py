"""Whose each entry of an LMS download is, and when it was handed in."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder._course.work import MB
from autograder._dates import brightspace_time
from autograder._decoding import decode
from autograder._intake.source_file import squash
from autograder._intake.tree import UNREADABLE, TreeEntry
from autograder._records import Submission

BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?:(?P<id>\d+)_)?assignsubmission_[a-z]+_?(?P<file>.*)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-(?P<task>\d+) - (?P<name>.+?) - "
    r"(?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_CANVAS = [
    re.compile(pattern + r"_(?:(?P<upload>\d+)_|(?=(text|link)\.html$))(?P<file>.+)")
    for pattern in (
        r"(?i)(?P<late>late_)?(?P<name>anon)_(?P<id>[a-z0-9]+)",
        # Long numbers first, so that the 1 of team_1 is not taken for an id.
        r"(?i)(?P<name>.*?)(?P<late>[_-]late)?_(?P<id>\d{3,})(?!_\d\d?_)",
        r"(?i)(?P<name>.*?)(?P<late>[_-]late)?_(?P<id>\d+)",
    )
]
_PERSON = re.compile(r"^[^:\n]+:(.*)\(([^()\n]+)\)\s*$", re.MULTILINE)
_LISTED = re.compile(r"Original filename:(.*)\n[ \t]*Filename:(.*)")
_ISO = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+")


@dataclass(slots=True)
class Attempt:
    who: Submission  # with no assignment or files yet
    entries: list[TreeEntry]
    task: str = ""  # the folder, title or number that it was handed in under


AttemptList = list[Attempt]  # oldest first
_Matches = list[tuple[re.Match[str], TreeEntry]]
_Attempts = Iterator[tuple[str, Attempt]]  # each with what tells its student apart


def read_names(
    entries: list[TreeEntry],
) -> tuple[str, list[AttemptList], list[TreeEntry]]:
    """Return the LMS's name, its students, and the entries that it did not name."""
    lms = []
    students: dict[tuple[str, str, str], dict[str, Attempt]] = {}
    for name, patterns, read in _FORMATS:
        matches = [
            (match, entry)
            for entry in entries
            if (match := _first_match(patterns, entry.name))
        ]
        taken = set()
        for identity, attempt in read(matches):
            taken.add(attempt.who.source)
            attempts = students.setdefault((name, attempt.task, identity), {})
            first = attempts.setdefault(attempt.who.submitted, attempt)
            if first is not attempt:
                first.entries += attempt.entries
                first.who = replace(first.who, late=first.who.late or attempt.who.late)
        entries = [entry for entry in entries if entry.name not in taken]
        lms += [name] if taken else []
    return " and ".join(lms), [_in_order(each) for each in students.values()], entries


def _first_match(patterns: list[re.Pattern[str]], name: str) -> re.Match[str] | None:
    name = unicodedata.normalize("NFC", name[:500])  # macOS stores accents apart
    return next(filter(None, (pattern.fullmatch(name) for pattern in patterns)), None)


def _in_order(attempts: dict[str, Attempt]) -> AttemptList:
    ordered = [attempts[time] for time in sorted(attempts)]
    if odd := [time for time in attempts if time and not _ISO.fullmatch(time)]:
        doubt = f"The date {odd[0]} was not understood."
        for attempt in ordered:
            who = replace(attempt.who, submitted="", notes=(doubt,))
            review = (f"{doubt} The attempts may be out of order.",)
            attempt.who = replace(who, review=review) if len(ordered) > 1 else who
    return ordered


def _key(name: str, number: str) -> str:
    return "_".join(re.findall(r"[\w-]+", f"{name[:60]} {number}"))


def _moodle(matches: _Matches) -> _Attempts:
    for match, entry in matches:
        name, number = match["name"], match["id"] or ""
        ids = {"moodle": number} if number else {"group": name}
        who = Submission(_key(name, number), "", name=name, ids=ids, source=entry.name)
        yield f"{name} {number}", Attempt(who, [replace(entry, name=match["file"])])


def _brightspace(matches: _Matches) -> _Attempts:
    for match, entry in matches:
        who = Submission(
            _key(match["name"], match["id"]),
            "",
            name=match["name"],
            ids={"brightspace": match["id"]},
            submitted=brightspace_time(match["time"]) or match["time"],
            source=entry.name,
        )
        upload = replace(entry, name=match["file"] or "")
        yield match["id"], Attempt(who, [upload], match["task"])


def _canvas(matches: _Matches) -> _Attempts:
    # Canvas makes no folders, and gives each file its own number. Without these two
    # tests, cs_101_2026_ann and cs_101_2026_bob would be one student.
    uploads = {(m["id"], m["upload"]) for m, entry in matches if not entry.scan}
    whole = [m for m, e in matches if e.open and m["file"].endswith((".zip", ".ipynb"))]
    if len(uploads) == 1 and len(whole) > 1:
        return
    for match, entry in matches:
        name, number = match["name"], match["id"]
        if (number, match["upload"]) in uploads:
            who = Submission(
                _key(name, number),
                "",
                name="" if name == "anon" else name,
                ids={} if name == "anon" else {"canvas": number},
                late=bool(match["late"]),
                source=entry.name,
            )
            yield f"{name} {number}", Attempt(who, [replace(entry, name=match["file"])])


def _blackboard(matches: _Matches) -> _Attempts:
    """Each name starts <title>_<username>, and either may have underscores itself."""
    receipts = {
        (match["head"], match["time"]): _Receipt(entry)
        for match, entry in matches
        if not match["file"]
    }
    counts = Counter((m["head"], m["time"]) for m, _ in matches if m["file"])
    people = {
        head: receipt
        for (head, _), receipt in receipts.items()
        if receipt.username and squash(head).endswith(squash(receipt.username))
    }
    titles = {head[: -len(r.username)] for head, r in people.items()}
    titles = {title for title in titles if title.endswith("_")}
    if not titles and len(heads := {match["head"] for match, _ in matches}) > 1:
        titles = {os.path.commonprefix(list(heads)).rpartition("_")[0] + "_"}
    for match, entry in matches:
        head, time = match["head"], match["time"]
        fitting = (title for title in titles if head.startswith(title))
        title = max(fitting, key=len, default=head.rpartition("_")[0] + "_")
        person, receipt = people.get(head), receipts.get((head, time))
        username = person.username if person else head.removeprefix(title)
        review = []
        if receipt and receipt.username and not person:
            review.append(
                f"The receipt names {receipt.name} ({receipt.username}), but the files "
                f"are under {username}. This may be a group's work."
            )
        if not (person or head.startswith(tuple(titles))) and head.count("_") > 1:
            review.append(f"No receipt says which part of {head} is the username.")
        if receipt and len(receipt.files) > counts[head, time]:
            review.append("The receipt lists a file that is not in the download.")
        who = Submission(
            username,
            "",
            name=person.name if person else "",
            ids={"username": username},
            submitted="{}-{}-{}T{}:{}:{}".format(*time.split("-")),
            source=entry.name,
            review=tuple(review),
        )
        name = receipt and receipt.files.get(entry.name) or match["file"]
        uploads = [replace(entry, name=name)] if name else []
        yield head, Attempt(who, uploads, title[:-1])


class _Receipt:
    def __init__(self, entry: TreeEntry) -> None:
        text = ""
        with suppress(*UNREADABLE):  # without a receipt, the file names will do
            text = decode(entry.read(MB))
        person = _PERSON.search(text[:500].partition("\nAssignment:")[0])
        self.name = " ".join(person[1].split()) if person else ""
        self.username = person[2].strip() if person else ""
        # A student's comment can imitate the list of files, but comes before it.
        listed = _LISTED.findall(text.rpartition("\nFiles:")[2])
        self.files = {
            stored.strip(): re.split(r"[/\\]", original.strip())[-1]
            for original, stored in listed
        }


_FORMATS = (
    ("Blackboard", [BLACKBOARD], _blackboard),
    ("Moodle", [_MOODLE], _moodle),
    ("Brightspace", [_BRIGHTSPACE], _brightspace),
    ("Canvas", _CANVAS, _canvas),
)
