"""Draw blocks as plain text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from autograder._feedback.blocks.kinds import (
    Block,
    Command,
    Heading,
    Items,
    Paragraph,
    Preformatted,
    Progress,
    Session,
    Source,
    Steps,
    Values,
    Words,
)
from autograder._records import Diff
from autograder._text import clip, differing_span, number, printable

WIDTH = 88
_BAR = 10
_CONTEXT = 3
_MOST_SOURCE = 12  # lines


class Line(NamedTuple):
    text: str
    style: str = ""  # "bold", "green" or "red", for a terminal that has them


def as_text(blocks: Iterable[Block], width: int = WIDTH) -> list[str]:
    return [line.text for line in styled_lines(blocks, width)]


def styled_lines(blocks: Iterable[Block], width: int = WIDTH) -> list[Line]:
    lines: list[Line] = []
    for block in blocks:
        if lines and not _is_joined(block):
            lines.append(Line(""))
        lines += (Line(x) if isinstance(x, str) else x for x in _draw(block, width))
    return lines


def _is_joined(block: Block) -> bool:
    if isinstance(block, Paragraph | Preformatted):
        return block.joined
    return isinstance(block, Items | Source | Progress | Steps)


def _draw(block: Block, width: int) -> Iterator[str | Line]:
    match block:
        case Heading(text):
            yield Line(f"== {text} ==", "bold")
        case Paragraph(words, "label"):  # an editor makes a link of an unbroken place
            yield plain(words)
        case Paragraph(words):
            yield from wrap(plain(words), width=width)
        case Items(items, bullets):
            for item in items:
                text = f"- {plain(item)}" if bullets else plain(item)
                yield from wrap(text, "  ", width, hang="  ")
        case Preformatted(text):
            yield from textwrap.indent(text, "    ").split("\n")
        case Source():
            yield from _source(block)
        case Session(lines):
            yield "To see it, run python in your folder and type:"
            yield from (f"    {line}" for line in lines)
        case Command():
            yield "To replay it, run:"
            yield from textwrap.indent(command_text(block), "    ").split("\n")
        case Values(expected, actual):
            yield from _pair(expected, actual)
        case Diff():
            yield from _diff(block)
        case Progress():
            yield from progress_lines(block, width)


def plain(words: Words) -> str:
    return words if isinstance(words, str) else "".join(map(str, words))


def command_text(block: Command) -> str:
    if not block.typed:
        return block.command
    typed = ", ".join(answer or "(nothing)" for answer in block.typed)
    return f"{block.command}\nand type, one to a line: {typed}"


def progress_lines(block: Progress, width: int) -> Iterator[str]:
    longest = max((len(row.title) for row in block.rows), default=0)
    for row in block.rows:
        filled = int(_BAR * row.score / row.points) if row.points else _BAR
        marks = f"{number(row.score):>3} of {number(row.points)}"
        line = f"  {row.title:{longest}}  [{'#' * filled:.<{_BAR}}] {marks}"
        if row.waits_for:
            line = f"{line:{longest + 28}}waits for {row.waits_for}"
        yield line
        yield from wrap(row.note, "      ", width)


def _source(block: Source) -> Iterator[str]:
    shown = [n for n in block.marked if block.lines.get(n)][:_MOST_SOURCE]
    digits = len(str(max(shown, default=0)))
    for at in shown:
        yield f"    {at:{digits}} | {clip(block.lines[at].expandtabs(4), 120)}"
        if 0 < block.column <= 120:
            yield f"    {'':{digits}} | {caret(block.lines[at], block.column)}"
    if shown and shown[-1] < block.marked[-1]:
        yield f"    {'':{digits}} | ... and so on, to line {block.marked[-1]}"


def caret(line: str, column: int) -> str:
    return " " * len(printable(line[: column - 1].expandtabs(4))) + "^"


def _pair(expected: str, actual: str) -> Iterator[Line]:
    yield Line(f"    expected  {expected}", "green")
    yield Line(f"    yours     {actual}", "red")


def _diff(diff: Diff) -> Iterator[str | Line]:
    for line in diff.actual[: diff.actual_at][-_CONTEXT:]:
        yield f"              {clip(line, 100)}"
    ours, yours = differing_lines(diff)
    yield from _pair("".join(ours), "".join(yours))
    yield f"              {' ' * len(yours[0])}{'^' * max(1, len(yours[1]))}"


def differing_lines(diff: Diff) -> Sequence[tuple[str, str, str]]:
    """The expected and the actual line, each cut in three around the difference."""
    ours = "".join(diff.expected[diff.expected_at :][:1]).expandtabs()
    theirs = printable("".join(diff.actual[diff.actual_at :][:1])).expandtabs()
    ours, theirs = "" if diff.is_extra else ours, "" if diff.is_missing else theirs
    if not (ours + theirs).isascii() and len(" ".join(ours.split())) == len(
        " ".join(theirs.split())
    ):
        # They might look alike, so spell out what only one has, if it is not ASCII.
        odd = {ord(c): ascii(c)[1:-1] for c in {*ours} ^ {*theirs} if not c.isascii()}
        ours, theirs = ours.translate(odd), theirs.translate(odd)
    return [_in_three(ours, theirs), _in_three(theirs, ours)]


def _in_three(line: str, other: str) -> tuple[str, str, str]:
    if not line:
        return "", "(nothing)", ""
    start, end = differing_span(line, other)
    before = line[:start] if start < 50 else "..." + line[start - 40 : start]
    return before, clip(line[start:end], 70), clip(line[end:], 40)


def wrap(text: str, indent: str = "", width: int = WIDTH, hang: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent + hang,
        break_on_hyphens=False,
        break_long_words=False,
    )
