"""Read the turns and the winner out of what a game of Twenty-One printed."""

import re
from typing import NamedTuple

from .problems import FolderError


class Turn(NamedTuple):
    """How many cards a player drew, and the points that they earned."""

    cards: int
    points: int


class Game(NamedTuple):
    """The turns in order, and the winner: 1, 2, or 0 for a draw."""

    turns: list[Turn]
    winner: int


def read_game(printed: str) -> Game:
    """Read a transcript that is worded as the brief asks."""
    words = " ".join(printed.lower().split())
    turns = []
    for turn in re.split(r"player [12] ?:", words)[1:]:
        points = re.search(r"(\d+) points", turn)
        turns.append(Turn(turn.count("total"), int(points[1]) if points else 0))
    ending = re.search(r"player ([12]) won|is a draw", words)
    if ending is None or not turns or not all(turn.cards for turn in turns):
        raise FolderError(
            "This game's turns and winner cannot be read from what it printed. "
            "Run pytest in its folder to see where the wording differs from the brief."
        )
    return Game(turns, int(ending[1] or 0))
