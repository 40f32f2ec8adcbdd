"""Runs beside the student's code, to look at what a plain call cannot show.

It only observes. The checks, in another process, do all the judging.
"""

import builtins
import gc
import importlib
import sys
from collections import deque
from typing import Any

_MOST_CARDS = 200
_MOST_MOVES = 2000
_CONTAINERS = (list, tuple, deque, dict, set)
noise: list[Any] = []  # the file, line, function and text of the first hushed print


def recurses(subject: Any, uses: list[str], depth: int) -> bool:
    """Whether one of these lines, with the subject for {}, makes calls this deep."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(depth)
    try:
        for code in uses:
            eval(code.format("subject"), {"subject": subject})
    except Exception as error:
        return isinstance(error, RecursionError)
    finally:
        sys.setrecursionlimit(limit)
    return False


def cards(deck: Any) -> list[Any] | None:
    """Draw until the deck refuses. Return the cards, or None if draw is broken."""
    drawn: list[Any] = []
    while len(drawn) < _MOST_CARDS:
        try:
            card = deck.draw()
        except Exception:
            if drawn or deck.is_empty():  # how it refuses has a check of its own
                return drawn
            raise
        if not hasattr(card, "face"):
            return drawn or None
        drawn.append(card)
    return None


def faces(deck: Any) -> list[str] | None:
    drawn = cards(deck)
    return drawn and [str(card.face) for card in drawn]


def shuffle_steps(deck: Any, queue: type[Any]) -> tuple[str, str] | None:
    """Shuffle, and return the piles as they were dealt and then each move, as text.

    Piles are numbered as they get their first card. None means that the shuffle does
    not deal onto four queues, so that its moves cannot be followed.
    """
    real = queue.enqueue
    piles: list[Any] = []
    dealt: list[list[str]] = []
    lies_in: dict[str, int] = {}
    moves: list[str] = []

    def enqueue(self: Any, card: Any) -> Any:
        face = str(getattr(card, "face", ""))
        number = next((n for n, pile in enumerate(piles) if pile is self), len(piles))
        if face not in lies_in:
            if number == len(piles):
                piles.append(self)
                dealt.append([])
            dealt[number].append(face)
        elif number < len(piles) and len(moves) < _MOST_MOVES:
            moves.append(f"{face} {lies_in[face]} {number}")
        lies_in[face] = number
        return real(self, card)

    queue.enqueue = enqueue
    try:
        deck.shuffle()
    finally:
        queue.enqueue = real
    if len(piles) != 4:
        return None
    return ",".join(map(" ".join, dealt)), ",".join(moves)


def hush() -> None:
    """Until the check restarts, note what the classes print instead of printing it."""
    real = print

    def note(*values: object, **options: Any) -> None:
        caller = sys._getframe(1)
        file = caller.f_code.co_filename
        if (
            file == "blackjack.py"
            or options.get("file")
            or sys.stdout is not sys.__stdout__
        ):
            real(*values, **options)
        elif (text := " ".join(map(str, values)).strip()) and not noise:
            noise.extend([file, caller.f_lineno, caller.f_code.co_qualname, text[:60]])

    vars(builtins)["print"] = note


def holders(subject: Any, module: str, name: str) -> dict[str, Any]:
    """How many cards or items it holds inside that class, and in Python's containers."""
    kind = getattr(importlib.import_module(module), name)
    inside, everywhere, outside, seen = set(), set(), {}, set()
    fields = [
        v for v in vars(type(subject)).values() if isinstance(v, (kind, *_CONTAINERS))
    ]
    todo = [(thing, False, "") for thing in (subject, *fields)]
    while todo:
        thing, is_inside, container = todo.pop()
        if type(thing).__name__ == "Card" or (
            type(thing) is str and thing.endswith(" item")
        ):
            everywhere.add(id(thing))
            if is_inside:
                inside.add(id(thing))
            if container:
                outside[id(thing)] = container
        elif (id(thing), is_inside, container) not in seen and not callable(thing):
            seen.add((id(thing), is_inside, container))
            parts = gc.get_referents(thing)
            if isinstance(thing, _CONTAINERS):
                container = container or ("" if is_inside else type(thing).__name__)
            elif hasattr(thing, "__dict__"):
                fields = vars(thing)
                parts = [*(p for p in parts if p is not fields), *fields.values()]
            if isinstance(thing, kind):
                is_inside = True
                parts += [
                    v
                    for v in vars(type(thing)).values()
                    if isinstance(v, _CONTAINERS) or type(v).__module__ != "builtins"
                ]
            todo += [(part, is_inside, container) for part in parts]
    return {
        "inside": len(inside),
        "elsewhere": len(everywhere - inside),
        "containers": sorted(set(outside.values())),
    }
