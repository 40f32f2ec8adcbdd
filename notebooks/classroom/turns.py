"""Read the turns and the winner out of what a game of Twenty-One printed."""

import re
from typing import NamedTuple

from .problems import FolderError

_UNREADABLE = (
    "This game's turns and winner cannot be read from what it printed. "
    "Run pytest in its folder to see where the wording differs from the brief."
)


class Turn(NamedTuple):
    """How many cards a player drew, and the points that they earned."""

    cards: int
    points: int


class Game(NamedTuple):
    """The turns in order, and the winner: 1, 2, or 0 for a draw."""

    turns: list[Turn]
    winner: int


class Draw(NamedTuple):
    """A card such as "10-H", and the turn's total with it."""

    card: str
    total: int


def read_draws(printed: str) -> list[list[Draw]]:
    """Return the cards of each turn of a transcript that is worded as the brief asks."""
    turns = []
    for turn in _turn_texts(printed):
        found = re.findall(r"(\d+|[ajqk])\w* of (\w)\w* ?total:? ?(\d+)", turn)
        if len(found) != turn.count("total"):
            raise FolderError(_UNREADABLE)
        turns.append([Draw(f"{r}-{s}".upper(), int(total)) for r, s, total in found])
    return turns


def _turn_texts(printed: str) -> list[str]:
    return re.split(r"player [12] ?:", " ".join(printed.lower().split()))[1:]


def read_game(printed: str) -> Game:
    """Read a transcript that is worded as the brief asks."""
    words = " ".join(printed.lower().split())
    turns = []
    for turn in _turn_texts(printed):
        points = re.search(r"(\d+) points", turn)
        turns.append(Turn(turn.count("total"), int(points[1]) if points else 0))
    ending = re.search(r"player ([12]) won|is a draw", words)
    if ending is None or not turns or not all(turn.cards for turn in turns):
        raise FolderError(_UNREADABLE)
    return Game(turns, int(ending[1] or 0))
