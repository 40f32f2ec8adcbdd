"""Find the lines in which spaces are part of the answer."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import groupby

from autograder._checks.output.lines import Line

_RULE = re.compile(r"\s*[-=_~*#.+─━═][-=_~*#.+─━═ ]{2,}")
_DASHES = re.compile(r"[-=_─━═ ]+")


class Art(Enum):
    RULE = "a line of dashes or the like, between lines of text"
    PICTURE = "a row of a drawing"
    FIGURE = "a row of numbers or letters that make a shape, which may be only a table"


def art_in(lines: Sequence[Line]) -> dict[int, Art]:
    """What each line is, by its row. Ordinary text is left out."""
    results = [line for line in lines if not line.is_prompt]
    has_text = any(line.has_text for line in results)
    found: dict[int, Art] = {}
    for (has_no_words, _), group in groupby(
        results, lambda line: (is_wordless(line), line.answers_before)
    ):
        if has_no_words:
            found |= _art_in_run(list(group), has_text)
    return found


def is_wordless(line: Line) -> bool:
    """A letter by itself or repeated, as X or ooo, can be part of a drawing."""
    return all(len(set(word)) == 1 for word in line.tokens.words)


def _art_in_run(run: Sequence[Line], is_among_text: bool) -> dict[int, Art]:
    drawn = [line for line in run if _is_drawn(line)]
    are_rules = is_among_text and all(_DASHES.fullmatch(line.text) for line in drawn)
    if len(drawn) > 1 and not are_rules:
        return {line.row: Art.PICTURE for line in run}
    found = {}
    for line in run:
        if not line.has_text:
            is_rule = is_among_text and _RULE.fullmatch(line.text)
            found[line.row] = Art.RULE if is_rule else Art.PICTURE
    rows = [line for line in run if line.has_text]
    widths = {len(line.text.split()) for line in rows}
    if len(rows) > 2 and (len(widths) > 1 or _is_staggered(rows)):
        found |= {line.row: Art.FIGURE for line in rows}
    return found


def _is_drawn(line: Line) -> bool:
    text = line.text.strip()
    return not line.tokens.numbers and not (len(text) <= 2 and text[0].isalpha())


def _is_staggered(rows: Sequence[Line]) -> bool:
    """Whether both edges move, which they do not in a column that is lined up."""
    indents = {len(line.text) - len(line.text.lstrip()) for line in rows}
    return len(indents) > 1 and len({len(line.text) for line in rows}) > 1


def has_drawing(lines: Sequence[Line]) -> bool:
    return any(art is not Art.RULE for art in art_in(lines).values())
