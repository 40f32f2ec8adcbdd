"""Tell whether two texts differ only in layout, and name the difference."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, groupby

from autograder._runner.replies import Piece

Words = tuple[str, ...]
_EXTRA = "extra output, such as a left-over debug print"
_NUMBER = re.compile(r"\d+")
ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Words, signed numbers, and symbols that are not punctuation, as a lone ? is not.
_WORD = re.compile(r"[^\W\d_]+|(?<![^\s(\[=:,])-\d+|\d+|(?<![\w)])\?|[+#<>/%$@&^\\]")


def tidy(text: str) -> list[str]:
    """Blank lines, runs of spaces and line ends never count."""
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


@lru_cache(maxsize=4096)
def _short_words(line: str) -> Words:
    return tuple(_WORD.findall(ESCAPE_CODE.sub("", line).casefold()))


def words(line: str) -> Words:
    return (_short_words if len(line) < 200 else _short_words.__wrapped__)(line)


def shapes(text: str) -> set[object]:
    """What the lines of a right answer look like, whatever their numbers."""
    found: set[object] = set()
    for line in tidy(text):
        if line_words := words(line):
            found.add(_NUMBER.sub("0", line))
            if len(line_words) > 2:
                found.add(_shape(line_words))
    return found


def _shape(line_words: Words) -> Words:
    return tuple("0" if word[-1].isdigit() else word for word in line_words)


def layout_difference(
    expected: str, pieces: Sequence[Piece], answers: set[object] | None
) -> str:
    """Name the difference if it is only one of layout, else return nothing.

    Extra output is taken for debugging unless it has the shape of an answer, so that
    printing every possible answer never passes. `answers` is None when the facts are
    already known to be right.
    """
    wanted, known = _study(expected)
    actual = "".join(piece.text for piece in pieces)
    if _all_words(actual) == wanted:
        return _name(tidy(expected), tidy(actual))
    known = known | (answers or set())

    def is_answer(text: str) -> bool:
        near = len(words(text)) == len(wanted) and (
            sum(a != b for a, b in zip(words(text), wanted, strict=True)) == 1
        )
        return answers is not None and (near or not known.isdisjoint(shapes(text)))

    reached = {0}  # how far into the wanted words the output so far can get
    for found, is_needed in _fragments(pieces, is_answer):
        size = len(found)
        ends = {at + size for at in reached if wanted[at : at + size] == found}
        reached = ends if is_needed else ends | reached
        if not reached:
            break
    return _EXTRA if len(wanted) in reached else ""


@lru_cache(maxsize=256)
def _study(expected: str) -> tuple[Words, set[object]]:
    return _all_words(expected), shapes(expected)


def _all_words(text: str) -> Words:
    return tuple(chain.from_iterable(map(words, text.split("\n"))))


def _fragments(
    pieces: Sequence[Piece], is_answer: Callable[[str], bool]
) -> Iterator[tuple[Words, bool]]:
    """The words that each print put on each line, and whether they have to count.

    A debug print can land in the middle of a proper line, so lines are too coarse.
    """
    lines = "".join(piece.text for piece in pieces).split("\n")
    answer_at = cache(lambda row: is_answer(lines[row]))
    row = 0
    for piece in pieces:
        texts = piece.text.split("\n")
        parts = [(at, text) for at, text in enumerate(texts, row) if words(text)]
        row += len(texts) - 1
        # A print that runs through the numbers cannot have the right one picked out.
        for _, group in groupby(parts, lambda part: _shape(words(part[1]))):
            run = list(group)
            found = tuple(word for _, text in run for word in words(text))
            yield found, any(answer_at(at) or is_answer(text) for at, text in run)


def _name(expected: list[str], actual: list[str]) -> str:
    pairs = zip([*expected, ""], [*actual, ""], strict=False)
    ours, theirs = next((a, b) for a, b in pairs if a != b)
    if ours.casefold() == theirs.casefold():
        return "capital letters"
    if not words(ours) and ours or not words(theirs) and theirs:
        return "a line of dashes or other marks"
    return "punctuation" if words(ours) == words(theirs) else "line breaks"
