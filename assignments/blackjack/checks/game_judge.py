"""Name the rule that a hand or game broke, whatever words surround its facts."""

import re
from collections.abc import Iterator

from rules import FOR_FACE_DOWN

from autograder import Fault

_CARD = re.compile(
    r"\b(10|[2-9JQKA])(?:-?([CDHS])\b|-(\?))|(\?)(?:-?(\?)|-([CDHS])\b)", re.IGNORECASE
)
_SHOWING = (
    f"A hand shows its face-up cards in order, and {FOR_FACE_DOWN} each face-down card."
)
_POINTS = "A hand's points are the total value of its face-up cards."
_DEAL = "The game deals from the top of the deck, as shuffle left it."
_RESULT = "The game decides what happens next by each hand's count_all()."


def judge(expected: str, actual: str) -> Iterator[Fault]:
    """For a whole game, or for the one line that shows a hand."""
    is_game = "\n" in expected
    ours, theirs = _facts(expected), _facts(actual)
    for (line, cards, rest), (at, seen, shown) in zip(ours, theirs, strict=False):
        if (cards, rest) == (seen, shown):
            continue
        summary = "The hand shows the wrong cards."
        if is_game and not (cards and seen):
            summary = "The game takes a wrong turn here."
            rule, blame = _RESULT, "HandOfCards.count_all"
        elif cards == seen:
            summary = f"This hand shows {' '.join(rest)} points, but yours says {' '.join(shown) or 'nothing'}."
            rule, blame = _POINTS, "HandOfCards.count"
        elif is_game and _hidden(cards) == _hidden(seen):
            rule, blame = _DEAL, "DeckOfCards.shuffle"
        else:
            rule, blame = _SHOWING, "HandOfCards.value"
        yield Fault(
            rule=rule,
            summary=summary,
            at=blame if is_game else "",
            expected_line=line,
            actual_line=at,
        )
    if len(ours) != len(theirs):
        yield Fault(rule=_RESULT if is_game else _POINTS)


def _hidden(cards: list[str]) -> list[tuple[bool, bool]]:
    """Whether each card's rank is hidden, and whether its suit is."""
    return [(card.startswith("?"), card.endswith("?")) for card in cards]


def _facts(text: str) -> list[tuple[int, list[str], list[str]]]:
    """For each line that has any: its number, its cards, and its numbers or winner."""
    facts = []
    for at, line in enumerate(text.split("\n")):
        cards = ["".join(groups).upper() for groups in _CARD.findall(line)]
        rest = re.findall(r"\d+|\w+ WON|TIE", _CARD.sub("", line))
        if cards or rest:
            facts.append((at, cards, rest))
    return facts
