"""Draw the cards of either assignment as playing cards."""

from collections.abc import Iterable, Mapping
from typing import Any

from .pictures import BLUE, INK, RED, Picture, shape, svg, text

FACE_DOWN = "?-?"
_RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
_SUITS = {"Clubs": "C", "Diamonds": "D", "Hearts": "H", "Spades": "S"}
_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_WIDTH, _HEIGHT, _GAP, _CAPTION = 84, 120, 8, 34


def draw_cards(cards: Iterable[Any]) -> Picture:
    """Draw a row of `Card` objects, or of names such as "10-H" and "?-?"."""
    return draw_rows({"": cards})


def draw_rows(rows: Mapping[str, Iterable[Any]]) -> Picture:
    """Draw rows of cards, each under its caption."""
    parts, described = [], []
    width = y = _GAP
    for caption, cards in rows.items():
        names = [_name(card) for card in cards]
        if caption:
            parts.append(text(_GAP, y + 24, caption, text_anchor="start"))
            y += _CAPTION
        # A long row overlaps like a fan, leaving each corner in sight.
        step = _WIDTH + _GAP if len(names) <= 9 else 68 if len(names) <= 13 else 30
        for place, name in enumerate(names):
            move = f"translate({_GAP + place * step} {y})"
            parts.append(shape("g", _card(name), transform=move))
        width = max(width, (len(names) - 1) * step + _WIDTH, 12 * len(caption))
        y += (_HEIGHT if names else 0) + _GAP
        described.append(" ".join([caption, *names]).strip())
    return svg(width + 2 * _GAP, y, parts, "\n".join(described))


def _name(card: Any) -> str:
    if isinstance(card, str):
        return card
    if not hasattr(card, "get_face"):
        return str(card.face) if card.face_up else FACE_DOWN
    face, suit = card.get_face(), card.get_suit()
    if face in range(1, 14) and suit in list(_SUITS):
        return f"{_RANKS[int(face) - 1]}-{_SUITS[suit]}"
    return f"{face!r}-{suit!r}"


def _card(name: str) -> str:
    blank = shape("rect", width=_WIDTH, height=_HEIGHT, rx=8, fill="white", stroke=INK)
    if name == FACE_DOWN:
        return blank + shape("rect", x=6, y=6, width=72, height=108, rx=5, fill=BLUE)
    rank, _, suit = name.rpartition("-")
    if rank not in _RANKS or suit not in _SYMBOLS:
        words = text(42, 30, "no such", font_size=14) + text(
            42, 46, "card", font_size=14
        )
        words += text(42, 76, rank[:9], font_size=14) + text(
            42, 96, suit[:9], font_size=14
        )
        return blank + shape("g", words, fill=RED)
    symbol = _SYMBOLS[suit]
    face = (
        text(16, 23, rank) + text(16, 42, symbol) + text(42, 88, symbol, font_size=54)
    )
    return blank + shape("g", face, fill=RED if suit in "DH" else INK)
