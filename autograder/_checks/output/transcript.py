"""Compare what a program printed with what it should have, as a fair marker would."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from autograder._checks.output.layout import ESCAPE_CODE, layout_difference, tidy, words
from autograder._records import Diff, Finding, Kind, Place
from autograder._runner.replies import Piece
from autograder._text import clip, differing_span

_CONTEXT = 8
_MOST_EXTRA_LINES = 5000  # more is a runaway loop, and slow to look through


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


def compare(
    expected: str,
    pieces: Sequence[Piece],
    answers: Callable[[], set[object]],
    judge: Judge | None,
    topic: str = "",
) -> tuple[Finding | None, list[Fault]]:
    """Return the first difference that counts, and the faults up to one on the topic."""
    actual = "".join(piece.text for piece in pieces)
    if "\x1b" in actual and "\x1b" not in expected:  # colours are free
        pieces = [p._replace(text=ESCAPE_CODE.sub("", p.text)) for p in pieces]
        actual = "".join(piece.text for piece in pieces)
    if actual == expected or (theirs := tidy(actual)) == (ours := tidy(expected)):
        return None, []
    faults: list[Fault] = []
    lines = _first_difference(expected, actual, words)
    layout = ""
    if len(theirs) > len(ours) + _MOST_EXTRA_LINES:
        judge = None
    else:
        layout = layout_difference(expected, pieces, answers())
    if judge and not layout and not (faults := _up_to(topic, judge(expected, actual))):
        # With the facts right, even a line that looks like an answer may be debugging.
        layout = layout_difference(expected, pieces, None)
    if layout:
        kind, summary = Kind.LAYOUT, f"Only the layout differs: {layout}."
        rule = "Print just what the brief shows. Blank lines and extra spaces are free."
        lines = _first_difference(expected, actual, str.split)
    elif judge and not faults:
        kind = Kind.WORDING
        summary = "The facts are right, but the wording is your own."
        rule = "Use the brief's words exactly."
        if actual.count("None") > expected.count("None"):
            rule += " None appears when you print a call that returns nothing."
    else:
        first = faults[0] if faults else Fault(rule="")
        if first.expected_line is not None and first.actual_line is not None:
            lines = first.expected_line, first.actual_line
        kind, rule = Kind.WRONG, first.rule
        summary = first.summary or _plain_summary(expected, actual, *lines)
    diff = _diff(expected, actual, *lines)
    place = _printed_by(
        pieces, expected, *lines, any(f.by_line_end for f in faults[:1])
    )
    return Finding(kind, summary, rule, place, diff=diff), faults


def compare_strictly(expected: str, pieces: Sequence[Piece]) -> Finding | None:
    """Only blank lines, and the spaces within and after a line, are free."""

    def key(line: str) -> list[str]:
        line = ESCAPE_CODE.sub("", line).expandtabs().rstrip()
        return [line.removesuffix(line.lstrip()), *line.split()] if line else []

    actual = "".join(piece.text for piece in pieces)
    ours, theirs = (
        [*filter(None, map(key, t.split("\n")))] for t in (expected, actual)
    )
    if ours == theirs:
        return None
    lines = _first_difference(expected, actual, key)
    place = _printed_by(pieces, expected, *lines, False)
    summary = _plain_summary(expected, actual, *lines)
    return Finding(Kind.WRONG, summary, "", place, diff=_diff(expected, actual, *lines))


def _up_to(topic: str, faults: Iterable[Fault]) -> list[Fault]:
    found = []
    for fault in faults:
        found.append(fault)
        if topic in ("", fault.topic):
            break
    return found


def _first_difference(
    expected: str, actual: str, key: Callable[[str], Sequence[str]]
) -> tuple[int, int]:
    def numbered(text: str) -> Iterator[tuple[int, Sequence[str] | None]]:
        lines = text.split("\n")
        yield from ((n, key(s)) for n, s in enumerate(lines) if key(s))
        yield len(lines), None

    pairs = zip(numbered(expected), numbered(actual), strict=False)
    return next(((i, j) for (i, a), (j, b) in pairs if a != b), (0, 0))


def _plain_summary(expected: str, actual: str, ours: int, theirs: int) -> str:
    if not actual.strip():
        return "There is no text at all."
    if theirs > actual.count("\n"):
        return "Your output stops too soon."
    if ours > expected.count("\n"):
        return "Your output goes on after it should have ended."
    if "\n" not in expected:
        return "The text differs."
    return f"Line {theirs + 1} of your output differs."


def _diff(expected: str, actual: str, ours: int, theirs: int) -> Diff:
    def around(text: str, at: int) -> tuple[tuple[str, ...], int]:
        lines = text.split("\n")
        before = [line for line in lines[:at] if line.strip()][-_CONTEXT:]
        after = [line for line in lines[at:] if line.strip()][:_CONTEXT]
        return tuple(clip(line.rstrip(), 1000) for line in before + after), len(before)

    (left, left_at), (right, right_at) = around(expected, ours), around(actual, theirs)
    return Diff(left, right, left_at, right_at)


def _printed_by(
    pieces: Sequence[Piece], expected: str, ours: int, theirs: int, by_end: bool
) -> Place | None:
    """The line of code that printed the first wrong word, or else the last word."""
    lines = "".join(piece.text for piece in pieces).split("\n")
    offset = sum(len(line) + 1 for line in lines[:theirs])
    if theirs < len(lines):
        wanted = "".join(expected.split("\n")[ours : ours + 1])
        line = lines[theirs]
        start = differing_span(line, wanted)[0]
        # Another print may have added to a word that was right.
        word = "".join(wanted[differing_span(wanted, line)[0] :].split()[:1])
        if line.startswith(word, start):
            start += len(word)
        offset += len(line) if by_end else start
    ends = accumulate(len(piece.text) for piece in pieces)
    found = next((p for p, end in zip(pieces, ends, strict=True) if end > offset), None)
    found = found or (pieces[-1] if pieces else None)
    return Place(found.file, found.line) if found and found.file else None
