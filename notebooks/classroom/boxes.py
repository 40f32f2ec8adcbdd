"""Draw a chain of nodes as boxes and arrows."""

from typing import Any

from .chains import follow
from .pictures import BLUE, INK, RED, Picture, shape, svg, text

_STEP, _BOX, _TOP, _MIDDLE, _BOTTOM = 124, 88, 100, 122, 144
_MOST = 7


def draw_links(thing: Any, caption: str = "") -> Picture:
    """Draw a node, list, queue, deck or hand as it is now. Faults are in red."""
    chain = follow(thing)
    # A place in the row holds a node, the number of nodes left out, or None.
    row = _shortened(chain.nodes)
    if not row or row[-1].next is None:
        row.append(None)
    first_stray = len(row)
    row += _shortened(chain.strays)
    if chain.strays and row[-1].next is None:
        row.append(None)
    lefts = [20 + place * _STEP for place in range(len(row))]
    left_of = {id(item): x for item, x in zip(row[::-1], lefts[::-1], strict=True)}

    parts = [text(10, 24, caption, text_anchor="start", font_family="monospace")]
    for place, (item, x) in enumerate(zip(row, lefts, strict=True)):
        colour = INK if place < first_stray else RED
        if item is None or isinstance(item, int):
            words = "None" if item is None else f"{item} more"
            parts.append(text(x + 36, _MIDDLE + 7, words, fill=colour, font_size=18))
            if item is not None:
                parts.append(_arrow(f"M{x + 80} {_MIDDLE}H{x + _STEP - 4}", colour))
        else:
            onward = row[place + 1 : place + 2]
            if onward and (onward[0] is item.next or isinstance(onward[0], int)):
                link = _arrow(f"M{x + 76} {_MIDDLE}H{x + _STEP - 4}", colour)
            elif id(item.next) in left_of:
                back = left_of[id(item.next)] + 14
                link = _arrow(f"M{x + 76} {_MIDDLE}V168H{back}V{_BOTTOM + 4}", RED)
            else:
                link = text(x + _BOX + 14, _MIDDLE + 7, "?", fill=RED)
            parts += [_box(x, item, colour), link]

    for (name, node), shift in zip(chain.pointers.items(), (12, 62), strict=False):
        colour = RED if name == "tail" and chain.fault else BLUE
        # A pointer with nothing in the row to point at is listed after the row.
        if id(node) in left_of:
            x = left_of[id(node)] + shift
            parts += [text(x, 58, name, fill=colour), _arrow(f"M{x} 66V96", colour)]
        else:
            parts.append(text(lefts[-1] + _STEP + shift, 58, f"{name}?", fill=RED))
    parts.append(text(10, 196, chain.fault, text_anchor="start", fill=RED))

    width = max(lefts[-1] + _STEP + 100, 13 * len(caption), 11 * len(chain.fault))
    items = " -> ".join(_label(item) for item in row[:first_stray])
    description = "\n".join(filter(None, [caption, items, chain.fault]))
    return svg(width, 206 if chain.fault else 156, [_HEADS, *parts], description)


def _shortened(nodes: list[Any]) -> list[Any]:
    if len(nodes) <= _MOST:
        return list(nodes)
    return [*nodes[:3], len(nodes) - 5, *nodes[-2:]]


def _label(item: Any) -> str:
    if item is None or isinstance(item, int):
        return "None" if item is None else f"{item} more"
    words = str(item.data)
    return words if len(words) <= 5 else words[:4] + "…"


def _box(x: int, node: Any, colour: str) -> str:
    fill = "#e8f0fb" if colour == INK else "#fde8e8"
    return (
        shape(
            "rect", x=x, y=_TOP, width=_BOX, height=44, rx=5, fill=fill, stroke=colour
        )
        + shape("path", d=f"M{x + 64} {_TOP}V{_BOTTOM}", stroke=colour)
        + shape("circle", cx=x + 76, cy=_MIDDLE, r=4, fill=colour)
        + text(x + 32, _MIDDLE + 7, _label(node), fill=colour)
    )


def _arrow(path: str, colour: str) -> str:
    head = f"url({colour})"
    return shape(
        "path", d=path, fill="none", stroke=colour, stroke_width=2, marker_end=head
    )


# One arrowhead for each colour, named after it so that `url(#c62828)` finds it.
_HEADS = "".join(
    shape(
        "marker",
        shape("path", d="M0 0L6 3L0 6z", fill=colour),
        id=colour[1:],
        markerWidth=6,
        markerHeight=6,
        refX=5,
        refY=3,
        orient="auto",
    )
    for colour in (INK, RED, BLUE)
)
