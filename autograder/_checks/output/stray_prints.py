"""Tell whether output is the expected one with prints added, even in the middle of lines."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, groupby

from autograder._checks.output.numbers import NUMBER
from autograder._checks.output.tokens import tidy, tokens
from autograder._runner.replies import Piece

Words = tuple[str, ...]
_NUMBERS = re.compile(NUMBER)


def shapes(text: str) -> set[object]:
    """What the lines of a right answer look like, whatever their numbers."""
    found: set[object] = set()
    for line in tidy(text):
        if shape := tokens(line).shape:
            found.add(_NUMBERS.sub("0", line))
            if len(shape) > 2 and tokens(line).words:
                found.add(shape)
    return found


def stray_prints(
    expected: str, pieces: Sequence[Piece], answers: Collection[object] | None
) -> list[str] | None:
    """The prints without which the words are the expected ones. None if there are none such.

    A print that has the shape of an answer is never stray, so that printing every
    possible answer does not pass. `answers` is None when the facts are known to be right.
    """
    wanted, known = _study(expected)
    if _all_words("".join(piece.text for piece in pieces)) == wanted:
        return []

    def is_answer(text: str) -> bool:
        if answers is None:
            return False
        words = tokens(text).key
        is_near = len(words) == len(wanted) and (
            sum(a != b for a, b in zip(words, wanted, strict=True)) == 1
        )
        return is_near or any(s in known or s in answers for s in shapes(text))

    # How far into the wanted words the output so far can get, and by leaving out what.
    reached: dict[int, tuple[str, ...]] = {0: ()}
    for text, is_needed in _fragments(pieces, is_answer):
        found = _all_words(text)
        size = len(found)
        ends = {
            at + size: left
            for at, left in reached.items()
            if wanted[at : at + size] == found
        }
        skipped = {
            at: (*left, text)[:20] for at, left in reached.items() if not is_needed
        }
        if not (reached := skipped | ends):
            break
    return list(reached[len(wanted)]) if len(wanted) in reached else None


@lru_cache(maxsize=256)
def _study(expected: str) -> tuple[Words, set[object]]:
    return _all_words(expected), shapes(expected)


def _all_words(text: str) -> Words:
    return tuple(chain.from_iterable(tokens(line).key for line in text.split("\n")))


def _fragments(
    pieces: Sequence[Piece], is_answer: Callable[[str], bool]
) -> Iterator[tuple[str, bool]]:
    """What each print put on each line, and whether that has to count."""
    lines = "".join(piece.text for piece in pieces).split("\n")
    answer_at = cache(lambda row: is_answer(lines[row]))
    row = 0
    for piece in pieces:
        texts = piece.text.split("\n")
        parts = [(at, text) for at, text in enumerate(texts, row) if tokens(text).key]
        row += len(texts) - 1
        # A print that runs through the numbers cannot have the right one picked out.
        for _, group in groupby(parts, lambda part: tokens(part[1]).shape):
            run = list(group)
            is_needed = any(answer_at(at) or is_answer(text) for at, text in run)
            yield "\n".join(text for _, text in run), is_needed
