"""Find the first step at which a wrong shuffle leaves the brief."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from parameters import DIRECTION, EMPTY_PILE, MOVES

Move = tuple[str, int, int]  # a card's face, its source and its target


class Difference(NamedTuple):
    summary: str
    expected: str = ""
    actual: str = ""
    picture: str = ""


def first_difference(
    faces: list[str], numbers: Iterable[int], dealt: list[list[str]], moves: list[Move]
) -> Difference | None:
    """Compare what a shuffle did with what the brief asks, for these random numbers."""
    piles = [faces[number::4] for number in range(4)]
    for number, (wanted, got) in enumerate(zip(piles, dealt, strict=True)):
        if wanted != got:
            summary = (
                f"The cards are dealt wrongly: pile {number} is the first that differs."
            )
            return Difference(summary, " ".join(wanted), " ".join(got))
    supply = iter(numbers)
    for count, made in zip_longest(range(MOVES), moves[:MOVES]):
        source, target, used = _piles_picked(piles, supply)
        wanted_move = piles[source][0], source, target
        if made is None:
            summary = f"shuffle stopped after {count} moves, and not {MOVES}."
            return Difference(summary) if count else None  # none may have been seen
        if made != wanted_move:
            return Difference(
                f"The dealing is right, and move {count + 1} is the first that differs.",
                _in_words(wanted_move),
                _in_words(made),
                "\n".join(_state(piles, used)),
            )
        piles[target].append(piles[source].pop(0))
    return Difference(
        f"The dealing and the first {MOVES} moves are right. Look at what comes after "
        "them: one move too many, or the order in which the cards go back."
    )


def _piles_picked(
    piles: Sequence[list[str]], supply: Iterator[int]
) -> tuple[int, int, list[int]]:
    """Return the next move's source and target, and the numbers that it uses up."""
    used = [next(supply)]
    while EMPTY_PILE == "pick again" and not piles[used[-1] % 4]:
        used.append(next(supply))
    source = next(n % 4 for n in range(used[-1], used[-1] + 4) if piles[n % 4])
    used.append(next(supply))
    distance = 1 + used[-1] % 3
    target = source + distance if DIRECTION == "forwards" else source - distance
    return source, target % 4, used


def _in_words(move: Move) -> str:
    return "{} goes from pile {} to pile {}".format(*move)


def _state(piles: Sequence[list[str]], used: list[int]) -> Iterator[str]:
    yield "Before that move, front card first:"
    for number, pile in enumerate(piles):
        cards = pile if len(pile) <= 6 else chain(pile[:4], ["..."], pile[-1:])
        yield f"  pile {number}: {' '.join(cards) or '(empty)'}"
    yield f"For that move, rand() should be called {len(used)} times. It gives:"
    yield f"  {', '.join(map(str, used))}"
