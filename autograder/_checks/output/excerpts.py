"""Show where two texts part, and find the line of code that printed it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from autograder._records import Diff, Place
from autograder._runner.replies import Piece
from autograder._text import clip, differing_span

_CONTEXT = 8


def first_unequal_rows(
    expected: str, actual: str, key: Callable[[str], Sequence[object]]
) -> tuple[int, int]:
    """Lines whose key is empty are passed over."""

    def numbered(text: str) -> Iterator[tuple[int, Sequence[object] | None]]:
        lines = text.split("\n")
        yield from ((n, key(s)) for n, s in enumerate(lines) if key(s))
        yield len(lines), None

    pairs = zip(numbered(expected), numbered(actual), strict=False)
    return next(((i, j) for (i, a), (j, b) in pairs if a != b), (0, 0))


def diff_at(expected: str, actual: str, rows: tuple[int, int]) -> Diff:
    def around(text: str, at: int) -> tuple[tuple[str, ...], int]:
        lines = text.split("\n")
        before = [line for line in lines[:at] if line.strip()][-_CONTEXT:]
        after = [line for line in lines[at:] if line.strip()][:_CONTEXT]
        return tuple(clip(line.rstrip(), 1000) for line in before + after), len(before)

    (left, left_at), (right, right_at) = map(around, (expected, actual), rows)
    return Diff(left, right, left_at, right_at)


def printed_by(
    pieces: Sequence[Piece], expected: str, rows: tuple[int, int], by_end: bool = False
) -> Place | None:
    """The line of code that printed the first wrong word, or else the last word."""
    ours, theirs = rows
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
