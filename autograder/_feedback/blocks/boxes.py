"""Draw a moment's variables and objects as boxes and arrows, in SVG.

The boxes stand in one column, so that the drawing fits a phone.
"""

from collections.abc import Sequence
from html import escape

from autograder._records import Box
from autograder._text import clip

_WIDTH, _ROW, _GAP, _LANE = 250, 18, 8, 12
_LANES = 6
_CHARACTERS = 31  # in a row


def draw(boxes: Sequence[Box], function: str) -> str:
    tops = [1]
    for box in boxes:
        tops.append(tops[-1] + _ROW * (len(box.rows) + 1) + _GAP)
    parts, arrows = [], 0
    for number, (box, top) in enumerate(zip(boxes, tops, strict=False)):
        height = _ROW * (len(box.rows) + 1)
        title = box.title if number else f"variables of {function}"
        parts.append(f'<rect x="1" y="{top}" width="{_WIDTH}" height="{height}"/>')
        parts.append(f'<text x="7" y="{top + 13}" class="type">{_text(title)}</text>')
        for index, (name, value) in enumerate(box.rows, 1):
            middle = top + _ROW * index + _ROW // 2
            row = name if isinstance(value, int) else f"{name} = {value}"
            if name in box.changed:
                size = f'width="{_WIDTH}" height="{_ROW}"'
                y = top + _ROW * index
                parts.append(f'<rect class="changed" x="1" y="{y}" {size}/>')
            parts.append(f'<text x="7" y="{middle + 4}">{_text(row)}</text>')
            if isinstance(value, int):
                start = min(16 + 8 * len(name), _WIDTH)
                parts.append(_arrow(start, middle, tops[value] + _ROW // 2, arrows))
                arrows += 1
    whole = _WIDTH + _LANE * (_LANES + 2), tops[-1] - _GAP + 1
    return (
        '<svg viewBox="0 0 {0} {1}" width="{0}" role="img" '.format(*whole)
        + f'aria-label="{escape("; ".join(in_words(boxes)))}">{"".join(parts)}</svg>'
    )


def in_words(boxes: Sequence[Box]) -> list[str]:
    """The same, as a line for each box."""

    def row(box: Box, name: str, value: str | int) -> str:
        text = f"{name} = {value}"
        if isinstance(value, int):
            text = f"{name} -> {boxes[value].title} {value}"
        return f"{text} (changed)" if name in box.changed else text

    def rows(box: Box) -> str:
        return ", ".join(row(box, name, value) for name, value in box.rows)

    return [
        f"{box.title} {number}: {rows(box)}" if number else rows(box)
        for number, box in enumerate(boxes)
        if box.rows
    ]


def _arrow(x: int, start: int, end: int, count: int) -> str:
    lane = _WIDTH + _LANE * (count % _LANES + 1) + 4
    head = "m7 -4l-7 4l7 4"
    return f'<path d="M{x} {start}H{lane}V{end}H{_WIDTH + 2}{head}"/>'


def _text(text: str) -> str:
    return escape(clip(text, _CHARACTERS))
