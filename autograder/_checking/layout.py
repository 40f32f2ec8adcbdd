"""Tell whether two texts differ only in layout, and name the difference."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from autograder._sandbox.replies import Piece

Words = tuple[str, ...]
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Words, signed numbers, and symbols that are not punctuation, as a lone ? is not.
_WORD = re.compile(r"[^\W\d_]+|(?<![^\s(\[=:,])-\d+|\d+|(?<![\w)])\?|[+#<>/%$@&^\\]")
_MOST_PLACES = 30


def tidy(text: str) -> list[str]:
    """Blank lines, runs of spaces and line ends never count."""
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


@lru_cache(maxsize=4096)
def _short_words(line: str) -> Words:
    return tuple(_WORD.findall(_COLOUR.sub("", line).casefold()))


def words(line: str) -> Words:
    return (_short_words if len(line) < 200 else _short_words.__wrapped__)(line)


def shapes(text: str) -> set[object]:
    """What the lines of a right answer look like, whatever their numbers."""
    found: set[object] = set()
    for line in tidy(text):
        if line_words := words(line):
            found.add(re.sub(r"\d+", "0", line))
            if len(line_words) > 2:
                found.add(tuple("0" if w[-1].isdigit() else w for w in line_words))
    return found


def layout_difference(
    expected: str, pieces: Sequence[Piece], answers: set[object]
) -> str:
    """Name the difference if it is only one of layout, else return nothing.

    An extra line is taken for debugging unless it has the shape of an answer, so that
    printing every possible answer never passes.
    """
    wanted = tuple(word for line in tidy(expected) for word in words(line))
    actual = "".join(piece.text for piece in pieces)
    if tuple(word for line in tidy(actual) for word in words(line)) == wanted:
        return _name(tidy(expected), tidy(actual))
    answers = answers | shapes(expected)

    def is_debugging(line: str) -> bool:
        near = len(words(line)) == len(wanted) and (
            sum(a != b for a, b in zip(words(line), wanted, strict=True)) == 1
        )
        return not near and answers.isdisjoint(shapes(line))

    for places in _suspects(pieces, wanted):
        kept = "".join(p.text for p in pieces if (p.file, p.line) not in places)
        gone = "".join(p.text for p in pieces if (p.file, p.line) in places)
        reached = {0}  # how far into the wanted words the lines so far can get
        for line in tidy(kept):
            found = words(line)
            ends = {
                at + len(found)
                for at in reached
                if wanted[at : at + len(found)] == found
            }
            reached = ends | reached if is_debugging(line) else ends
            if not reached:
                break
        if len(wanted) in reached and all(map(is_debugging, tidy(gone))):
            return "extra output, such as a left-over debug print"
    return ""


def _suspects(pieces: Sequence[Piece], wanted: Words) -> Iterable[set[tuple[str, int]]]:
    """Prints that may be debugging. They can land in the middle of a proper line."""
    yield set()
    vocabulary = set(wanted)
    mid_line = {
        (piece.file, piece.line)
        for before, piece in zip(pieces, pieces[1:], strict=False)
        if not before.text.endswith("\n")
    }
    foreign = {
        (piece.file, piece.line)
        for piece in pieces
        if (piece.file, piece.line) in mid_line
        and not vocabulary.issuperset(words(piece.text))
    }
    if foreign:
        yield foreign
    for place in sorted(mid_line - foreign)[:_MOST_PLACES]:
        yield foreign | {place}


def _name(expected: list[str], actual: list[str]) -> str:
    pairs = zip([*expected, ""], [*actual, ""], strict=False)
    ours, theirs = next((a, b) for a, b in pairs if a != b)
    if ours.casefold() == theirs.casefold():
        return "capital letters"
    if not words(ours) and ours or not words(theirs) and theirs:
        return "a line of dashes or other marks"
    return "punctuation" if words(ours) == words(theirs) else "line breaks"
