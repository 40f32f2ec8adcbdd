"""Run a folder's own four-pile shuffle, stopped after any number of moves."""

import ast
from typing import Any

from .folders import Folder
from .problems import FolderError

_BRIEF_MOVES = 1000


class _SetMoves(ast.NodeTransformer):
    """Replace the number 1000, whether named, in the loop or in a helper file."""

    def __init__(self, moves: int) -> None:
        self._moves = moves

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        if node.value == _BRIEF_MOVES:
            node.value = self._moves
        return node


def four_pile(game: Folder, moves: int, times: int, seed: int = 1) -> list[list[int]]:
    """Shuffle `times` new decks. Cards are numbered 0 to 51 by where they began."""
    if moves != _BRIEF_MOVES and _numbers_used(game, 10) - _numbers_used(game, 5) != 10:
        raise FolderError(
            "This shuffle cannot be stopped early. That needs the number of moves "
            "written as 1000, and two calls of rand() in a move."
        )
    game = game.edited(_SetMoves(moves))
    new = _faces(game.deck_of_cards.DeckOfCards())
    number = {face: place for place, face in enumerate(new)}
    if len(new) != 52 or len(number) != 52:
        raise FolderError("str() of a new deck should name 52 different cards.")
    game.crand.srand(seed)
    orders = []
    for _ in range(times):
        deck = game.deck_of_cards.DeckOfCards()
        deck.shuffle()
        faces = _faces(deck)
        if sorted(faces) != sorted(new):
            raise FolderError(
                f"shuffle() lost or repeated cards: {len(set(faces))} different ones "
                "are left of 52. Check that every pile goes back, once."
            )
        orders.append([number[face] for face in faces])
    return orders


def _faces(deck: Any) -> list[str]:
    return str(deck).split()


def _numbers_used(game: Folder, moves: int) -> int:
    """Count calls of rand(). It is two a move until a pile of 13 can have run out."""
    game = game.edited(_SetMoves(moves))
    rand, calls = game.crand.rand, 0

    def counted() -> int:
        nonlocal calls
        calls += 1
        return int(rand())

    game.crand.rand = counted
    game.deck_of_cards.DeckOfCards().shuffle()
    return calls
