"""The game of Twenty-One."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import cycle, takewhile

import crand
from card import Face, describe
from deck_of_cards import DeckOfCards


def worth(face: int) -> int:
    """Return what a face adds to the total."""
    match face:
        case Face.ACE:
            return 11
        case Face.JACK | Face.QUEEN | Face.KING:
            return 10
        case _:
            return int(face)


def turn(deck: DeckOfCards, player: int) -> Generator[str, None, int]:
    """Yield the lines of a turn, and return its points."""
    yield f"Player {player}:"
    total = 0
    for _ in range(3):
        if total >= 21 or deck.is_empty():
            break
        total += worth((card := deck.draw()).get_face())
        yield f"{describe(card)}   Total: {total}"
    if total > 21:
        yield f"Sorry player {player} -- Busted!"
        return 0
    points = 15 if total == 21 else 10
    yield f"Congratulations player {player}! {points} points awarded!"
    return points


def game(deck: DeckOfCards) -> Iterator[str]:
    """Yield the lines of a game."""
    scores: Counter[int] = Counter({1: 0, 2: 0})
    for player in takewhile(lambda _: not deck.is_empty(), cycle(scores.copy())):
        scores[player] += yield from turn(deck, player)
        yield f"{'':-<19}"
    yield from (f"Player {player} score: {n}" for player, n in scores.items())
    match scores.most_common():
        case [(_, high), (_, low)] if high == low:
            yield "The game is a draw!"
        case [(winner, _), _]:
            yield f"Player {winner} won!"


def play(deck: DeckOfCards) -> None:
    """Play a game, and write all of it at once."""
    sys.stdout.write("\n".join(game(deck)) + "\n")


def main(seed: int = 0) -> None:
    """Play the game that this seed deals."""
    crand.srand(seed=seed)
    play(deck=DeckOfCards())


# Provided: this block reads the command line. Leave it as it is.
if __name__ == "__main__":
    import argparse

    parser = argparse.ArgumentParser(description="Play Twenty-One.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--platform", choices=crand.PLATFORMS, default="linux")
    options = parser.parse_args()
    if not 0 <= options.seed < 2**32:
        parser.error(f"the seed must be from 0 to {2**32 - 1}")
    crand.use(options.platform)
    main(options.seed)
