"""The two games' variants: how many, how hard, and whether they mean what they say."""

import ast
import contextlib
import io
import random
import re
import sys
from itertools import product
from types import ModuleType

import black
import pytest
from kit import ASSIGNMENTS

from autograder._course.parameters import module_text
from autograder._course.schema import load_parameters
from autograder._variants.copies import varied_solution
from autograder._variants.drawing import count_variants, draw

PARAMETERS = {name: load_parameters(each) for name, each in ASSIGNMENTS.items()}
SIZES = [12, pytest.param(100, marks=pytest.mark.exhaustive)]
pytestmark = pytest.mark.filterwarnings("ignore:Unknown pytest.mark.cardlab")
IMPORT_ORDER = """crand card node linked_list linked_queue deck_of_cards hand_of_cards
    stacked_deck twenty_one"""
RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]


def sample(name, size):
    assignment = ASSIGNMENTS[name]
    choices = PARAMETERS[name].choices
    every = [dict(zip(choices, v, strict=True)) for v in product(*choices.values())]
    return [assignment.values, *random.Random(name).sample(every, size)]


def solution(name, values):
    return varied_solution(ASSIGNMENTS[name], PARAMETERS[name], values)


@contextlib.contextmanager
def imported(name, values, *checks):
    """The variant's solution, and some files of its checks, by module name."""
    assignment = ASSIGNMENTS[name]
    files = assignment.read_solution(assignment.provided) | solution(name, values)
    sources = {n: files[f"{n}.py"] for n in IMPORT_ORDER.split() if f"{n}.py" in files}
    sources["parameters"] = module_text(values)
    sources |= {n: (assignment.checks / f"{n}.py").read_text("utf-8") for n in checks}
    with pytest.MonkeyPatch.context() as patch:
        for module, source in sources.items():
            patch.setitem(sys.modules, module, ModuleType(module))
            exec(source, vars(sys.modules[module]))
        yield {module: sys.modules[module] for module in sources}


def played(modules, cards):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        modules["twenty_one"].play(modules["stacked_deck"].StackedDeck(cards))
    return printed.getvalue()


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_there_are_200_and_a_class_gets_none_that_is_near_the_published_one(name):
    published = ASSIGNMENTS[name].values
    assert count_variants(PARAMETERS[name], published) >= 200
    for variant in draw(ASSIGNMENTS[name], "any secret", 12):
        assert sum(variant.values[key] != published[key] for key in published) >= 3


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_solution_is_about_as_long_and_has_at_most_one_more_decision(name, size):
    def measured(values):
        files = solution(name, values)
        trees = [ast.parse(files[file]) for file in ASSIGNMENTS[name].files]
        nodes = [node for tree in trees for node in ast.walk(tree)]
        decisions = ast.If | ast.IfExp | ast.While | ast.For | ast.comprehension
        return len(nodes), sum(isinstance(node, decisions) for node in nodes)

    (length, decisions), *others = map(measured, sample(name, size))
    for its_length, its_decisions in others:
        assert abs(its_length / length - 1) <= 0.04
        assert its_decisions - decisions in (0, 1)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_solution_is_laid_out_as_black_would(name):
    sources = {
        s for values in sample(name, 40) for s in solution(name, values).values()
    }
    for source in sources:
        assert black.format_str(source, mode=black.Mode()) == source


def twenty_one_by_the_brief(rules, cards):
    """Each turn's player, totals and points."""
    target, scores, player, turns = rules["TARGET"], {1: 0, 2: 0}, 1, []
    worth = {rank: min(n, 10) for n, rank in enumerate(RANKS, 1)}
    worth[rules["HIGH_CARD"][0]] = 11
    totals = []
    for position, card in enumerate(cards, 1):
        totals.append(total := sum(totals[-1:]) + worth[card[:-1]])
        last = rules["LAST_CARD"]
        is_last = len(totals) == 3 if last == "third" else card[-1] == last[0]
        if is_last or total >= target or position == len(cards):
            under = {"ten points": 10, "the total": total, "the gap": target - total}
            points = under[rules["UNDER"]] if total < target else 0
            points = rules["BONUS"] if total == target else points
            scores[player] += points
            turns.append((player, totals, points))
            totals = []
            player = {
                "the other": 3 - player,
                "whoever is behind": min(scores, key=scores.get),
                "the same after a bust": 3 - player if points else player,
            }[rules["NEXT_PLAYER"]]
    return turns


def turns_in(transcript):
    return [
        (
            int(re.search(r"Player (\d):", turn)[1]),
            [int(total) for total in re.findall(r"Total: (\d+)", turn)],
            sum(map(int, re.findall(r"(\d+) points awarded", turn))),
        )
        for turn in transcript.split("-" * 19)[:-1]
    ]


@pytest.mark.parametrize("size", SIZES)
def test_twenty_one_plays_by_the_rules_that_its_values_name(size):
    deck = [rank + suit for rank in RANKS for suit in "CDHS"]
    for values in sample("twenty_one", size):
        cards = random.Random(str(values)).sample(deck, 52)
        with imported("twenty_one", values) as modules:
            game = played(modules, " ".join(cards))
        assert turns_in(game) == twenty_one_by_the_brief(values, cards), values


@pytest.mark.parametrize("size", SIZES)
def test_each_deck_of_twenty_one_shows_what_its_check_says(size):
    for values in sample("twenty_one", size):
        with imported("twenty_one", values, "rules", "test_game") as modules:
            require_telling_decks(modules, values)


def require_telling_decks(modules, values):
    def games(check):
        found = []
        test = getattr(modules["test_game"], f"test_{check}")
        test(lambda cards, *_, **__: found.append(played(modules, cards)))
        return found

    def totals(check, game=0):
        return [turn[1] for turn in turns_in(games(check)[game])]

    target = values["TARGET"]
    assert totals("first_turn") == [[2, 7]] and totals("ace") == [[11]]
    assert totals("under_21") == [[4, 11, target - 1]]
    assert totals("21_in_three_cards") == [[5, 12, target]]
    assert totals("bust") == [[target - 12, target - 1, target + 1]]
    assert totals("deck_runs_out_after_two_cards") == [[11, target - 2]]
    assert totals("three_cards") == [[2, 5, 9]] * 2
    assert totals("21_in_two_cards") == [[11, target], [10, target - 1, target + 4]]
    assert totals("21_in_two_cards", 1) == [[2, 5, 9], [11, target], [5]]
    assert totals("two_aces") == [[11, 22]] * 2
    assert games("player_1_wins")[0].endswith("Player 1 won!\n")
    assert games("player_2_wins")[0].endswith("Player 2 won!\n")
    assert games("draw")[0].endswith("draw!\n")
    if "100" in modules["test_game"].LONG_GAME:
        assert "score: 100\nPlayer 2 score: 40\n" in games("long_game")[0]


def shuffled_by_the_brief(rules, rand):
    ranks, suits = RANKS[1:] + RANKS[:1], rules["SUITS"]
    faces = [f"{rank}-{suit}" for suit in suits for rank in ranks]
    if rules["DECK_ORDER"] == "by rank":
        faces.sort(key=lambda face: ranks.index(face[:-2]))
    piles = [faces[first::4] for first in range(4)]
    for _ in range(rules["MOVES"]):
        source = rand() % 4
        while not piles[source]:
            source = (source + 1 if rules["EMPTY_PILE"] == "next pile" else rand()) % 4
        hop = (1 + rand() % 3) * (1 if rules["DIRECTION"] == "forwards" else -1)
        piles[(source + hop) % 4].append(piles[source].pop(0))
    return faces, sum(piles[:: 1 if rules["GATHER"] == "first to last" else -1], [])


@pytest.mark.parametrize("size", SIZES)
def test_blackjack_deals_by_the_rules_that_its_values_name(size):
    for values in sample("blackjack", size):
        with imported("blackjack", values, "rules") as modules:
            new, mixed = shuffled_by_the_brief(values, modules["crand"].rand)
            deck = modules["deck_of_cards"].DeckOfCards()
            assert str(deck).split() == new == modules["rules"].FACES
            modules["crand"].srand(1)
            deck.shuffle()
            assert str(deck).split() == mixed, values
            hand = modules["hand_of_cards"].HandOfCards()
            hand.add(modules["card"].Card("10-S", 10), False)
            shown = {"all": "?-?", "rank": "?-S", "suit": "10-?"}[values["HIDDEN"]]
            assert hand.value() == shown
