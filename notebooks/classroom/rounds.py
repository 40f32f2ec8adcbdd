"""Watch the provided Blackjack program play, and answer its questions for it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from .folders import Folder

# Given the player's count and the dealer's visible count, is it a hit?
Strategy = Callable[[int, int], bool]

_WINNINGS = {"THE PLAYER WON!": 1, "IT IS A TIE!": 0, "THE DEALER WON!": -1}


@dataclass
class Round:
    """The two hands as last shown, and the result, which is empty until the end."""

    player: Any = None
    dealer: Any = None
    result: str = ""


class _Undecided(Exception):
    """The game has asked a question that the class has not answered yet."""


def replay(game: Folder, seed: int, hits: Iterable[bool]) -> Round:
    """Play the game of `blackjack.py --seed`, as far as these answers go."""
    answers = list(hits)

    def next_answer(mine: int, dealers: int) -> bool:
        if not answers:
            raise _Undecided
        return answers.pop(0)

    return _watch(game, game.blackjack.main, seed, next_answer)


def winnings(game: Folder, strategy: Strategy, decks: Iterable[str]) -> list[int]:
    """Play one game on each deck: 1 for a win, 0 for a tie and -1 for a loss."""
    stack, play = game.stacked_deck.StackedDeck, game.blackjack.play
    return [_WINNINGS[_watch(game, play, stack(d), strategy).result] for d in decks]


def _watch(
    game: Folder, program: Callable[[Any], None], argument: object, strategy: Strategy
) -> Round:
    seen = Round()

    def show(player: Any, dealer: Any) -> None:
        seen.player, seen.dealer = player, dealer

    def ask() -> bool:
        return strategy(seen.player.count(), seen.dealer.count())

    def note(line: str = "") -> None:
        if line in _WINNINGS:
            seen.result = line

    stand_ins = {"show": show, "wants_a_card": ask, "print": note}
    with patch.dict(vars(game.blackjack), stand_ins), suppress(_Undecided):
        program(argument)
    return seen
