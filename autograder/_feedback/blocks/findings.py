"""The blocks that explain a finding, a cause, and the marks of each part."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from autograder._diagnosis.causes import Cause
from autograder._diagnosis.placing import marked_lines
from autograder._feedback.blocks.kinds import (
    Block,
    Command,
    Heading,
    Items,
    Paragraph,
    PartRow,
    Preformatted,
    Progress,
    Session,
    Source,
    Values,
    Words,
)
from autograder._feedback.blocks.text import differing_lines
from autograder._records import Evidence, Finding, Kind, Place, Result
from autograder._text import clip, plural

_CONTEXT = 2
_MOST_LINES = 30  # of a function


def progress_block(result: Result) -> Progress:
    """A row for each part that had a check run."""
    rows = []
    for part in result.parts:
        if own := [o for o in result.outcomes if o.part == part.part]:
            waits_for = next((o.waits_for for o in own if o.waits_for), "")
            rows.append(
                PartRow(part.title, part.score, part.points, waits_for, part.note)
            )
    return Progress(rows)


def heading(cause: Cause, first: bool) -> tuple[str, str]:
    """What to do about a cause, and the marks that fixing it brings."""
    advice = "Fix this first" if first else "Then this"
    if cause.finding.kind is Kind.OURS:
        advice = "Our fault, not yours: please tell your instructor"
    elif first and cause.finding.exception == "NotImplementedError":
        advice = "Write this next"
    marks = plural(cause.worth, "mark")
    if not cause.is_all_one_fault:
        marks = f"up to {marks}"
    return advice, f"{plural(len(cause.at_stake), 'check')}, {marks}"


def cause_blocks(cause: Cause, files: Mapping[str, str], *, first: bool) -> list[Block]:
    title = Heading("{} ({})".format(*heading(cause, first)))
    return [title, *finding_blocks(cause.finding, files)]


def cause_in_brief(cause: Cause) -> Words:
    finding, place = cause.finding, cause.finding.place
    summary = finding.summary
    if finding.diff and not finding.replay and finding.kind is Kind.WRONG:
        summary += f" Expected: {''.join(differing_lines(finding.diff)[0]).strip()}"
    where = (Place(place.file, place.line), ": ") if place else ()
    return (*where, clip(summary, 120))


def finding_blocks(finding: Finding, files: Mapping[str, str]) -> Iterator[Block]:
    yield Paragraph(finding.summary, "summary", joined=True)
    if finding.rule:
        yield Paragraph(f"Hint: {finding.rule}", joined=True)
    yield from _place_blocks(finding, files)
    can_replay = finding.kind is not Kind.UNFINISHED
    if finding.session and can_replay:
        yield Session(finding.session)
    if finding.expected or finding.actual:
        yield Values(finding.expected, finding.actual)
    if finding.diff:
        yield finding.diff
    if finding.picture:
        yield Preformatted(finding.picture)
    if finding.replay and can_replay:
        yield Command(finding.replay, finding.typed)


def _place_blocks(finding: Finding, files: Mapping[str, str]) -> Iterator[Block]:
    place, diagnosis = finding.place, finding.diagnosis
    if place:
        marked = marked_lines(finding, files)
        yield Paragraph(_lead(finding, place, marked), "label")
        if marked:
            column = diagnosis.column if diagnosis else 0
            yield Source(_excerpt(files[place.file], marked), marked, column)
    if diagnosis and diagnosis.says:
        yield Paragraph(diagnosis.says, "says", joined=bool(place))
    if diagnosis and diagnosis.edit:
        yield Paragraph("For staff: the change that passed", "label")
        yield Preformatted(diagnosis.edit, joined=True)
    if calls := callers(finding):
        yield Items(calls, bullets=False)


def _lead(finding: Finding, place: Place, marked: range) -> Words:
    if len(marked) > 1:
        start = Place(place.file, place.line)
        return f"Look through all of `{place.function}`, from ", start, ":"
    is_print = finding.diagnosis and finding.diagnosis.evidence is Evidence.PRINT
    return "Printed by " if is_print else "Look at ", place, ":" if place.line else ""


def callers(finding: Finding) -> Sequence[Words]:
    """The few calls that led to a finding's place, or where it failed, if elsewhere."""
    if not finding.frames:
        return []
    *outer, last = finding.frames
    place = finding.place or Place("")
    if (place.file, place.line) != (last.file, last.line):
        return [("Python stopped at ", last)] if finding.diagnosis else []
    return [("called from ", frame) for frame in outer[::-1] if frame != last][:4]


def _excerpt(source: str, marked: range) -> dict[int, str]:
    """A function's lines, or one line and its neighbours."""
    lines = source.split("\n")
    numbers = marked[:_MOST_LINES]
    if len(marked) == 1:
        later = takewhile(str.strip, lines[marked.start : marked.start + _CONTEXT])
        numbers = range(max(1, marked.start - _CONTEXT), marked.stop + len([*later]))
    return {number: lines[number - 1].rstrip() for number in numbers}
