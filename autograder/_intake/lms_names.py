"""Whose each entry of an LMS download is, and when it was handed in."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import log
from statistics import median

from autograder._course.work import MB
from autograder._dates import brightspace_time
from autograder._decoding import decode
from autograder._intake.gradescope_export import METADATA, submitters
from autograder._intake.source_file import squash
from autograder._intake.tree import UNREADABLE, TreeEntry
from autograder._records import Submission

BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
MOODLE = re.compile(
    r"(?P<name>.*?)_(?:(?P<id>\d+)_)?assignsubmission_[a-z]+_?(?P<file>.*)"
)
_MONTH = r"[^\W\d_]{3,9}\.?"
BRIGHTSPACE = [
    re.compile(r"(?P<id>\d+)-(?P<task>\d+) - (?P<name>.+?)" + rest)
    for rest in (
        # Sites differ in all that lies between the two numbers and the date.
        rf"(?: ?- |_)(?P<time>(?:{_MONTH} \d\d?|\d\d? {_MONTH}),? \d{{4}},? "
        r"\d\d?[:_.]?\d\d(?: ?[AaPp][Mm])?)(?:(?: ?- |_)(?P<file>.+))?",
        r" - (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*)(?: - (?P<file>.+))?",
    )
]
_CANVAS = [
    re.compile(pattern + r"_(?:(?P<upload>\d+)_|(?=(text|link)\.html$))(?P<file>.+)")
    for pattern in (
        r"(?i)(?P<late>late_)?(?P<name>anon)_(?P<id>[a-z0-9]+)",
        # Long numbers first, so that the 1 of team_1 is not taken for an id.
        r"(?i)(?P<name>.*?)(?P<late>[_-]late)?_(?P<id>\d{3,})(?!_\d\d?_)",
        r"(?i)(?P<name>.*?)(?P<late>[_-]late)?_(?P<id>\d+)",
    )
]
CANVAS_ANONYMOUS = _CANVAS[0]
# The kinds of file that feedback can be written as, the best to read first.
FEEDBACK_KINDS = (".html", ".htm", ".zip", ".txt", ".py", ".md", ".ipynb")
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
    if any(entry.name == METADATA for entry in entries):
        return _gradescope(entries)
    for name, patterns, read in _FORMATS:
        matches = [
            (match, entry)
            for entry in entries
            if (match := first_match(patterns, entry.name))
        ]
        taken = set()
        for identity, attempt in read(matches, entries):
            taken.add(attempt.who.source)
            attempts = students.setdefault((name, attempt.task, identity), {})
            first = attempts.setdefault(attempt.who.submitted, attempt)
            if first is not attempt:
                first.entries += attempt.entries
                late = first.who.late or attempt.who.late
                if name == "Canvas":  # feedback goes back under one of these names
                    first.who = min(first.who, attempt.who, key=_feedback_rank)
                first.who = replace(first.who, late=late)
        entries = [entry for entry in entries if entry.name not in taken]
        lms += [name] if taken else []
    return " and ".join(lms), [_in_order(each) for each in students.values()], entries


def _feedback_rank(who: Submission) -> int:
    """Return where the kind of its file is in FEEDBACK_KINDS. Typed text comes last."""
    match = first_match(_CANVAS, who.source)
    name = who.source.lower() if match and match["upload"] else ""
    ranks = (rank for rank, kind in enumerate(FEEDBACK_KINDS) if name.endswith(kind))
    return next(ranks, len(FEEDBACK_KINDS))


def _gradescope(
    entries: list[TreeEntry],
) -> tuple[str, list[AttemptList], list[TreeEntry]]:
    students = [
        [Attempt(who, [entry if entry.open else replace(entry, name="")])]
        for who, entry in submitters(entries)
    ]
    taken = {METADATA, *(student[0].who.source for student in students)}
    return "Gradescope", students, [e for e in entries if e.name not in taken]


def first_match(patterns: list[re.Pattern[str]], name: str) -> re.Match[str] | None:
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


def _moodle(matches: _Matches, entries: list[TreeEntry]) -> _Attempts:
    for match, entry in matches:
        name, number = match["name"], match["id"] or ""
        ids = {"moodle": number} if number else {"group": name}
        who = Submission(_key(name, number), "", name=name, ids=ids, source=entry.name)
        yield f"{name} {number}", Attempt(who, [replace(entry, name=match["file"])])


def _brightspace(matches: _Matches, entries: list[TreeEntry]) -> _Attempts:
    for match, entry in matches:
        words = [word for word in re.split("[ _]+", match["name"]) if word != "-"]
        numbered = [word for word in words if re.search(r"\d", word) and len(word) > 3]
        who = Submission(
            _key(match["name"], match["id"]),
            "",
            name=" ".join(word for word in words if word not in numbered),
            ids={"brightspace": match["id"]}
            | ({"given id": numbered[0]} if numbered else {}),
            submitted=brightspace_time(match["time"]) or match["time"],
            source=entry.name,
        )
        upload = replace(entry, name=match["file"] or "")
        yield match["id"], Attempt(who, [upload], match["task"])


def _short_ids(matches: _Matches) -> _Matches:
    """Tell marshcy_57_990021_2026_card.py, of user 57, from team_1_4821_990017_card.py."""
    readings = [
        (_CANVAS[-1].fullmatch(match.string) or match, match, entry)
        for match, entry in matches
        if match.re is not CANVAS_ANONYMOUS
    ]
    sure = [
        int(match["upload"])
        for short, match, _ in readings
        if match["upload"] and (short["id"] == match["id"] or match["late"])
    ]
    usual = log(median(sure) + 1) if sure else 0

    def is_short(short: re.Match[str], long: re.Match[str]) -> bool:
        if short["upload"] != long["id"] or not long["upload"] or long["late"]:
            return False
        if not sure:
            return not re.search("team|group", short["name"])
        # The files of one assignment get their numbers at about the same time.
        one, other = (abs(log(int(m["upload"]) + 1) - usual) for m in (short, long))
        return one < other

    return [pair for pair in matches if pair[0].re is CANVAS_ANONYMOUS] + [
        (short if is_short(short, long) else long, entry)
        for short, long, entry in readings
    ]


def _canvas(matches: _Matches, entries: list[TreeEntry]) -> _Attempts:
    matches = _short_ids(matches)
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


def _blackboard(matches: _Matches, entries: list[TreeEntry]) -> _Attempts:
    """Each name starts <title>_<username>, and either may have underscores itself."""
    receipts = {
        (match["head"], match["time"]): _Receipt(entry)
        for match, entry in matches
        if not match["file"]
    }
    counts = Counter((m["head"], m["time"]) for m, _ in matches if m["file"])
    named = {entry.name for _, entry in matches}
    loose = {entry.name: entry for entry in entries if entry.name not in named}
    claims = Counter(name for receipt in receipts.values() for name in receipt.files)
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
        # Now and then a file is stored without the prefix, and only the receipt has it.
        listed = receipt.files if receipt else {}
        unprefixed = [name for name in listed if name in loose and claims[name] == 1]
        if len(listed) > counts[head, time] + len(unprefixed):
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
        for stored in () if match["file"] else unprefixed:
            upload = replace(loose[stored], name=listed[stored])
            yield head, Attempt(replace(who, source=stored), [upload], title[:-1])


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
    ("Moodle", [MOODLE], _moodle),
    ("Brightspace", BRIGHTSPACE, _brightspace),
    ("Canvas", _CANVAS, _canvas),
)
