"""Part 2: the game. Each rule has a small deck of its own.

The decks lean on different rules, so that no one slip can fail most of them.
"""

from parameters import BONUS, HIGH_CARD, LAST_CARD, NEXT_PLAYER, TARGET, UNDER
from rules import A_HIGH_CARD, OTHER_CARDS, UNDER_EARNS, WHO_PLAYS, deck

from autograder import check

RUNS_OUT = (
    "A turn also ends when the deck is empty, so ask is_empty() before every draw."
)
HIGHER = "The higher score wins."
if LAST_CARD == "third":
    LENGTH = "A turn has at most three cards."
    LENGTH_HINT = "A turn ends after its third card."
else:
    LENGTH = f"Drawing one of the {LAST_CARD} ends a turn."
    LENGTH_HINT = (
        f"{LENGTH} That card still counts. There is no limit to the number of cards."
    )

# Each of these makes the target: 11 + ONTO_11, 12 + ONTO_12 and 13 + ONTO_13.
ONTO_11, ONTO_12, ONTO_13 = TARGET - 11, TARGET - 12, TARGET - 13
IS_ALTERNATING = NEXT_PLAYER == "the other"
if IS_ALTERNATING and (BONUS, UNDER) == (15, "ten points"):
    LONG_GAME = "A score of 100 beats one of 40."
else:
    LONG_GAME = "A long game has the right winner."


def bust(suit):
    """Three cards, of which the third goes over the target."""
    return f"{ONTO_13}{suit} {ONTO_12}{suit} 10{suit}"


@check(
    "game", 3, at="play", hint="Draw each card, show it, and print the total so far."
)
def test_first_turn(stacked):
    """A turn shows each card and the total so far."""
    stacked(deck("2D 5H"), "total")


@check("game", 2, at="play", hint=OTHER_CARDS, title=OTHER_CARDS)
def test_picture_cards(stacked):
    stacked(deck("JC QD"), "total")
    stacked(deck("KH 10S"), "total")


@check(
    "game",
    3,
    at="play",
    hint=f"{A_HIGH_CARD} counts 11, always.",
    title=f"{A_HIGH_CARD} counts 11.",
)
def test_ace(stacked):
    stacked(deck("AS"), "total")


@check(
    "game",
    3,
    at="play",
    hint=f"A total under {TARGET} earns {UNDER_EARNS}.",
    title=f"A turn that ends under {TARGET} earns {UNDER_EARNS}.",
)
def test_under_21(stacked):
    stacked(deck(f"4C 7D {ONTO_12}H"), "award")


@check(
    "game",
    3,
    at="play",
    hint=f"A total of exactly {TARGET} earns {BONUS} points.",
    title=f"{TARGET} in three cards earns {BONUS} points.",
)
def test_21_in_three_cards(stacked):
    stacked(deck(f"5C 7D {ONTO_12}H"), "award")


@check(
    "game",
    4,
    at="play",
    hint=f"A total over {TARGET} is a bust, and earns nothing.",
    title=f"A turn that ends over {TARGET} is a bust.",
)
def test_bust(stacked):
    stacked(deck(f"{ONTO_12}H AC 2D"), "award")


@check("game", 2, at="play", hint=RUNS_OUT)
def test_deck_runs_out_after_one_card(stacked):
    """The deck can run out after one card of a turn."""
    stacked(deck("7S"), "award")


@check("game", 2, at="play", hint=RUNS_OUT)
def test_deck_runs_out_after_two_cards(stacked):
    """The deck can run out after two cards of a turn."""
    stacked(deck(f"AS {ONTO_13}S"), "award")


@check("game", 2, at="play", hint=LENGTH_HINT, title=LENGTH)
def test_three_cards(stacked):
    stacked(deck("2C 3C 4C | 2D 3D 4D"), "turn")
    if LAST_CARD != "third":
        stacked(deck("6C | 2C 3D 4H 2D 5S | 3C"), "turn")


@check(
    "game",
    2,
    at="play",
    hint=f"A turn ends as soon as its total is {TARGET}.",
    title=f"{TARGET} in two cards ends the turn, and {TARGET - 1} does not.",
)
def test_21_in_two_cards(stacked):
    stacked(deck(f"AS {ONTO_11}H 10D {ONTO_11}C 5S"), "turn")
    # Each player may have a loop of their own.
    stacked(deck(f"2C 3C 4C | AS {ONTO_11}H 5S"), "turn")


@check(
    "game",
    3,
    at="play",
    hint=f"A turn ends as soon as its total is over {TARGET}.",
    title=f"Two {HIGH_CARD}s are a bust after two cards.",
)
def test_two_aces(stacked):
    stacked(deck("AS AH AD AC"), "award")


@check(
    "game",
    2,
    at="play",
    hint=f"{WHO_PLAYS} until the deck is empty." if IS_ALTERNATING else f"{WHO_PLAYS}.",
    title="The players take turns." if IS_ALTERNATING else "The right player is next.",
)
def test_taking_turns(stacked):
    stacked(deck(f"{bust('C')} {bust('D')} {bust('H')}"), "players")
    if not IS_ALTERNATING:
        stacked(deck(f"2C 3C 4C | {bust('C')} AS {ONTO_11}H 2D 4D 3D | 7S"), "players")
        stacked(deck("2C 3C 4C | 4D 2D 3D | 7S"), "players")


@check(
    "game", 2, at="play", hint="A score adds up the points of that player's own turns."
)
def test_scores(stacked):
    """Each player's points add up to their score, from 0 in every game."""
    exact = f"5D 7D {ONTO_12}D 5H 7H {ONTO_12}H"
    stacked(deck(f"2C 3C 4C | {exact} {bust('S')} 2D 3D 4D | 2H 3H 4H"), "scores")
    stacked(deck("2S 3S 4S"), "scores", restart=False)


@check("game", 2, at="play", hint=HIGHER)
def test_player_1_wins(stacked):
    """Player 1 can win."""
    stacked(deck("9S"), "winner")


@check("game", 2, at="play", hint=HIGHER)
def test_player_2_wins(stacked):
    """Player 2 can win."""
    if IS_ALTERNATING:
        stacked(deck(f"10S {ONTO_12}D 8C 2C"), "winner")
    else:  # a bust would not pass the turn to player 2
        stacked(deck(f"2C 3C 4C | AS {ONTO_11}D"), "winner")


@check("game", 2, at="play", hint="Equal scores are a draw.")
def test_draw(stacked):
    """Equal scores are a draw."""
    if UNDER == "ten points" and TARGET > 18:
        stacked(deck("2C 3C 4C | 5D 6D 7D"), "winner")
    else:
        stacked(deck("2C 3C 4C | 4D 3D 2D"), "winner")


@check("game", 1, at="play", hint=HIGHER, title=LONG_GAME)
def test_long_game(stacked):
    second = "K" if TARGET == 21 and HIGH_CARD != "King" else ONTO_11
    rounds = (
        f"A{s} {second}{s} 5{s} 6{s} {ONTO_13 - 1}{s} | 2{s} 3{s} 4{s} | {bust(s)}"
        for s in "CDHS"
    )
    stacked(deck(" ".join(rounds)), "winner")
    if (TARGET, HIGH_CARD, LAST_CARD) != (21, "Ace", "third"):
        # Under other rules, no seeded game is sure to have more than 18 turns.
        stacked(deck(f"AS {ONTO_11}D " * 20), "winner")


@check("game", 3, at="play", hint="With no cards there are no turns: 0 to 0, a draw.")
def test_empty_deck(stacked):
    """An empty deck gives a game with no turns."""
    stacked("", "scores")


@check(
    "game",
    2,
    at="main",
    hint="main calls crand.srand(seed), makes a deck and plays it. The seed is 0 unless one is given.",
)
def test_main(seeded):
    """main plays the deck that its seed gives."""
    seeded(8, topic="cards")  # as published it has 19 turns, where most games have 18
    seeded(platform="windows", topic="cards")  # on linux, seeds 0 and 1 are alike
