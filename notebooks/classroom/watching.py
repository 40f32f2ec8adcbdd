"""Twenty-One, one card at a time."""

from itertools import accumulate

from .cards import FACE_DOWN, draw_rows
from .controls import Panel, button
from .folders import Folder
from .pictures import Picture
from .transcripts import transcript
from .turns import read_draws, read_game


class Watch(Panel):
    """Shows what the folder's game printed, so a student's wrong total shows too."""

    def __init__(self, game: Folder, seed: int) -> None:
        self._game = game
        self._seed = seed
        self._drawn = 0
        self._turn_ends: list[int] = []  # how many cards have been drawn by each
        self.back = button("Back", lambda: self._go_to(self._drawn - 1))
        self.next_card = button(
            "Next card", lambda: self._go_to(self._drawn + 1), "primary"
        )
        self.next_turn = button("Next turn", self._finish_turn)
        self.deal = button("New game", self._deal)
        controls = [self.back, self.next_card, self.next_turn, self.deal]
        super().__init__(self._table, controls)

    def _go_to(self, drawn: int) -> None:
        self._drawn = max(0, min(drawn, self._turn_ends[-1]))
        self.redraw()

    def _finish_turn(self) -> None:
        later = (end for end in self._turn_ends if end > self._drawn)
        self._go_to(next(later, self._drawn))

    def _deal(self) -> None:
        self._seed = (self._seed + 1) % 2**32
        self._go_to(0)

    def _table(self) -> Picture:
        printed = transcript(self._game.twenty_one.main, self._seed)
        game, turns = read_game(printed), read_draws(printed)
        self._turn_ends = list(accumulate(map(len, turns)))
        left = self._turn_ends[-1] - self._drawn
        self.back.disabled = self._drawn == 0
        self.next_card.disabled = self.next_turn.disabled = left == 0

        # Each player's latest turn stays on the table.
        scores, news, hands = [0, 0], ["to play", "to play"], [[FACE_DOWN], [FACE_DOWN]]
        for number, (draws, end) in enumerate(zip(turns, self._turn_ends, strict=True)):
            seen = draws[: max(0, self._drawn - (end - len(draws)))]
            if not seen:
                break
            player, points = number % 2, game.turns[number].points
            hands[player] = [draw.card for draw in seen]
            news[player] = f"total {seen[-1].total}"
            if seen == draws:
                scores[player] += points
                news[player] += f", {points} points" if points else ", bust"

        result = f"player {game.winner} won" if game.winner else "a draw"
        status = f"{left} {'card' if left == 1 else 'cards'} left" if left else result
        rows = {
            f"Player {p + 1}, score {scores[p]}: {news[p]}": hands[p] for p in (0, 1)
        }
        return draw_rows(rows | {f"Seed {self._seed}: {status}": []})
