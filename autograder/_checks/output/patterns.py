"""Write a line so that the same difference reads alike in every case and program."""

import re
from collections.abc import Sequence

from autograder._checks.output.alignment import Pair
from autograder._checks.output.context import Context
from autograder._checks.output.lines import Line
from autograder._checks.output.tokens import Token
from autograder._records import Change
from autograder._text import clip

ANYTHING = "…"
_LONGEST = 100  # characters of a line that are kept


def pattern(line: Line | None, pair: Pair, change: Change, context: Context) -> str:
    """The line, without what changes from one case to the next."""
    if line is None:
        return ""
    if change is Change.DRAWING:
        return clip(line.text, _LONGEST)
    if not line.has_text:
        return clip(line.tidy, _LONGEST)
    ours, theirs = pair
    spans = [(t.start, t.end, _number_pattern(t, change)) for t in line.tokens.all]
    spans = [span for span in spans if span[2]]
    if change is not Change.ANSWER:
        data = context.data_in(line, theirs or line) if not line.is_prompt else []
        spans += [(start, end, ANYTHING) for start, end in data]
    if ours and theirs and not context.cases.are_varied and not ours.is_prompt:
        spans += [(t.start, t.end, ANYTHING) for t in _shared_words(line, ours, theirs)]
    return clip(_replaced(line.text, spans), _LONGEST)


def _number_pattern(token: Token, change: Change) -> str:
    """What to write for a number, keeping its form where that is what differs."""
    if token.kind != "number":
        return ""
    if change not in (Change.NUMBER_FORMAT, Change.ROUNDING):
        return ANYTHING
    whole, point, places = token.text.lstrip("-").partition(".")
    start = "0" if len(whole) > 1 and whole[0] == "0" else ""
    comma = ",nnn" if "," in whole else ""
    return (
        f"{start}n{comma}{point}{'n' * len(places) if len(places) < 7 else 'nnnnnn…'}"
    )


def _shared_words(line: Line, ours: Line, theirs: Line) -> list[Token]:
    """Where nothing shows which words vary, as in a game, it may be any that both have."""
    both = {t.text for t in ours.tokens.all} & {t.text for t in theirs.tokens.all}
    if ours.key == theirs.key and len(both) == len({*ours.key}):
        return [t for t in line.tokens.all if t.kind == "word" and len(ours.key) > 3]
    return [t for t in line.tokens.all if t.kind == "word" and t.text in both]


def _replaced(text: str, spans: Sequence[tuple[int, int, str]]) -> str:
    parts, at = [], 0
    for start, end, pattern in sorted(spans):
        if start >= at:
            parts += [text[at:start], pattern]
        at = max(at, end)
    whole = " ".join("".join([*parts, text[at:]]).split())
    return re.sub(f"{ANYTHING}(,? ?{ANYTHING})+", ANYTHING, whole)
