"""Part 2: the game. Each rule has a small deck of its own.

The decks lean on different rules, so that no one slip can fail most of them.
"""

from autograder import check

RUNS_OUT = (
    "A turn also ends when the deck is empty, so ask is_empty() before every draw."
)
HIGHER = "The higher score wins."


@check(
    "game", 3, at="play", hint="Draw each card, show it, and print the total so far."
)
def test_first_turn(stacked):
    """A turn shows each card and the total so far."""
    stacked("2D 5H", "total")


@check("game", 2, at="play", hint="A Jack, Queen or King counts 10.")
def test_picture_cards(stacked):
    """A Jack, Queen or King counts 10."""
    stacked("JC QD", "total")
    stacked("KH 10S", "total")


@check("game", 3, at="play", hint="An Ace counts 11, always.")
def test_ace(stacked):
    """An Ace counts 11."""
    stacked("AS", "total")


@check("game", 3, at="play", hint="A total under 21 earns 10 points.")
def test_under_21(stacked):
    """A turn that ends under 21 earns 10 points."""
    stacked("4C 7D 9H", "award")


@check("game", 3, at="play", hint="A total of exactly 21 earns 15 points.")
def test_21_in_three_cards(stacked):
    """21 in three cards earns 15 points."""
    stacked("5C 7D 9H", "award")


@check("game", 4, at="play", hint="A total over 21 is a bust, and earns nothing.")
def test_bust(stacked):
    """A turn that ends over 21 is a bust."""
    stacked("9H AC 2D", "award")


@check("game", 2, at="play", hint=RUNS_OUT)
def test_deck_runs_out_after_one_card(stacked):
    """The deck can run out after one card of a turn."""
    stacked("7S", "award")


@check("game", 2, at="play", hint=RUNS_OUT)
def test_deck_runs_out_after_two_cards(stacked):
    """The deck can run out after two cards of a turn."""
    stacked("AS 8S", "award")


@check("game", 2, at="play", hint="A turn ends after its third card.")
def test_three_cards(stacked):
    """A turn has at most three cards."""
    stacked("2C 3C 4C 2D 3D 4D", "turn")


@check("game", 2, at="play", hint="A turn ends as soon as its total is 21.")
def test_21_in_two_cards(stacked):
    """21 in two cards ends the turn, and 20 does not."""
    stacked("AS 10H 10D 10C 5S", "turn")
    stacked("2C 3C 4C AS 10H 5S", "turn")  # each player may have a loop of their own


@check("game", 3, at="play", hint="A turn ends as soon as its total is over 21.")
def test_two_aces(stacked):
    """Two Aces are a bust after two cards."""
    stacked("AS AH AD AC", "award")


@check("game", 2, at="play", hint="Players 1 and 2 take turns until the deck is empty.")
def test_taking_turns(stacked):
    """The players take turns."""
    stacked("8C 9C 10C 8D 9D 10D 8H 9H 10H", "players")


@check(
    "game", 2, at="play", hint="A score adds up the points of that player's own turns."
)
def test_scores(stacked):
    """Each player's points add up to their score, from 0 in every game."""
    stacked("2C 3C 4C 5D 7D 9D 5H 7H 9H 8S 9S 10S 2D 3D 4D 2H 3H 4H", "scores")
    stacked("2S 3S 4S", "scores", restart=False)


@check("game", 2, at="play", hint=HIGHER)
def test_player_1_wins(stacked):
    """Player 1 can win."""
    stacked("9S", "winner")


@check("game", 2, at="play", hint=HIGHER)
def test_player_2_wins(stacked):
    """Player 2 can win."""
    stacked("10S 9D 8C 2C", "winner")


@check("game", 2, at="play", hint="Equal scores are a draw.")
def test_draw(stacked):
    """Equal scores are a draw."""
    stacked("2C 3C 4C 5D 6D 7D", "winner")


@check("game", 1, at="play", hint=HIGHER)
def test_long_game(stacked):
    """A score of 100 beats one of 40."""
    faces = "A K 5 6 7 2 3 4 8 9 10"
    stacked(
        " ".join(face + suit for suit in "CDHS" for face in faces.split()), "winner"
    )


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
    seeded(8, topic="cards")  # it has 19 turns, where most games have 18
    seeded(platform="windows", topic="cards")  # on linux, seeds 0 and 1 are alike
