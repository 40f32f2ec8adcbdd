"""A wrong shuffle is told the first step that differs from the brief."""

import re
from dataclasses import replace
from itertools import product

import pytest
from kit import ASSIGNMENTS, mark, python, reference, write

from autograder._course.schema import load_parameters
from autograder._variants.brief import brief_bytes
from autograder._variants.copies import varied_solution

BLACKJACK = ASSIGNMENTS["blackjack"]
FAULTS = {
    "target": (
        "source + 1 + crand.rand() % (PILES - 1)",
        "source + 1 + 0 * crand.rand()",
    ),
    "blocks": ("position % PILES", "position // 13"),
    "gathering": ("for pile in piles:", "for pile in piles[::-1]:"),
    "empty": (
        "    source = crand.rand() % PILES\n            target",
        "    source = (source + 1) % PILES\n            target",
    ),
}


@pytest.mark.exhaustive
def test_it_is_told_of_the_dealing_the_move_or_the_gathering():
    works = {
        n: reference("blackjack", "deck_of_cards.py", *e) for n, e in FAULTS.items()
    }
    first = {
        name: next(o.finding for o in result.outcomes if o.finding)
        for name, result in mark("blackjack", works, marks_only=works).items()
    }
    assert "move 2 is the first that differs" in first["target"].summary
    assert first["target"].expected == "3-C goes from pile 1 to pile 3"
    assert first["target"].actual == "3-C goes from pile 1 to pile 2"
    assert "dealt wrongly: pile 0" in first["blocks"].summary
    assert "first 1000 moves are right" in first["gathering"].summary
    assert "(empty)" in first["empty"].picture


FOLLOW = """
import crand, deck_of_cards, linked_queue, moves, probes
deck = deck_of_cards.DeckOfCards()
for _ in range(45): deck.draw()
faces = str(deck).split()
crand.srand(1); numbers = [crand.rand() for _ in range(9000)]; crand.srand(1)
dealt, made = ([n.split() for n in t.split(",")] for t in probes.shuffle_steps(deck, linked_queue.Queue))
print(moves.first_difference(faces, numbers, dealt, [(f, int(a), int(b)) for f, a, b in made]).summary)

deck = deck_of_cards.DeckOfCards()
for _ in range(46): deck.draw()
letters = dict(zip(str(deck).split(), "abcdef"))
deck_of_cards.MOVES, crand.rand = 3, iter({numbers}).__next__
deck.shuffle()
print(*map(letters.get, str(deck).split()))
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "rules",
    [*product(("forwards", "backwards"), ("pick again", "next pile"))],
    ids="-".join,
)
def test_the_worked_shuffle_and_the_moves_expected_are_the_solutions(rules, tmp_path):
    gather = "first to last" if rules[0] == "forwards" else "last to first"
    chosen = {"DIRECTION": rules[0], "EMPTY_PILE": rules[1], "GATHER": gather}
    values = BLACKJACK.values | chosen
    brief = brief_bytes(replace(BLACKJACK, values=values)).decode()
    given = ", ".join(re.findall(r"(?m)^\| move \d \| ([\d, ]+) \|", brief))
    assert "is empty, so" in brief
    files = BLACKJACK.read_solution(BLACKJACK.provided)
    files |= varied_solution(BLACKJACK, load_parameters(BLACKJACK), values)
    files |= {
        n: (BLACKJACK.checks / n).read_text("utf-8") for n in ("moves.py", "probes.py")
    }
    files["parameters.py"] = "".join(f"{n} = {v!r}\n" for n, v in values.items())
    run = python("-c", FOLLOW.format(numbers=f"[{given}]"), cwd=write(tmp_path, files))
    verdict, order = run.stdout.splitlines()
    assert "first 1000 moves are right" in verdict
    assert f"the deck is `{order}`" in brief
