"""Blackjack with Hit and Stand buttons."""

from .cards import draw_rows
from .controls import Panel, button
from .folders import Folder
from .pictures import Picture
from .rounds import replay


class Table(Panel):
    """Each press replays the seed's game with one more answer, so nothing blocks."""

    def __init__(self, game: Folder, seed: int) -> None:
        self._game = game
        self._seed = seed
        self._hits: list[bool] = []
        self.hit = button("Hit", lambda: self._answer(True), "success")
        self.stand = button("Stand", lambda: self._answer(False), "danger")
        self.deal = button("New game", self._deal)
        super().__init__(self._hands, [self.hit, self.stand, self.deal])

    def _answer(self, hit: bool) -> None:
        self._hits.append(hit)
        self.redraw()

    def _deal(self) -> None:
        self._seed = (self._seed + 1) % 2**32
        self._hits = []
        self.redraw()

    def _hands(self) -> Picture:
        now = replay(self._game, self._seed, self._hits)
        self.hit.disabled = self.stand.disabled = bool(now.result)
        return draw_rows(
            {
                f"Dealer: {now.dealer.count()} points": now.dealer.value().split(),
                f"Player: {now.player.count()} points": now.player.value().split(),
                f"Seed {self._seed}: {now.result or 'hit or stand?'}": [],
            }
        )
