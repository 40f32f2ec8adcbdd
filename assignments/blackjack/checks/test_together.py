"""Whole games, on the student's code alone. The deal is player, dealer, player, dealer."""

from game_judge import judge

from autograder import check

HINT = "Every class must work for a whole game to match."


@check("together", 1, hint=HINT)
def test_sample_game(stacked):
    """The player hits twice and wins."""
    stacked("4-C 8-C 6-D 2-H 5-C 5-S 4-D 5-H", "1", "1", "2")


@check("together", 1, hint=HINT)
def test_dealer_on_16_and_17(stacked):
    """The dealer draws on 16 and stands on 17."""
    stacked("10-C 10-D 8-C 6-H 3-S", "2")
    stacked("10-C 10-D 7-C 7-H 3-S", "2")


@check("together", 1, hint=HINT)
def test_busts(stacked):
    """Either side can go bust."""
    stacked("K-C 5-D 6-C 4-H 6-S", "1")
    stacked("K-C Q-D 2-C 6-H J-S", "2")


@check("together", 1, hint=HINT)
def test_naturals(stacked):
    """21 in two cards, for either side or both, or in three, ends the game."""
    stacked("A-S 9-D K-H 7-C")
    stacked("9-D K-H 7-C A-S")
    stacked("A-S A-D K-H Q-C")
    stacked("5-S 9-D 6-H 7-C J-D", "1")


@check("together", 1, hint=HINT)
def test_two_aces(stacked):
    """Two Aces are a bust, and two busts are a tie."""
    stacked("A-S 9-D A-H 7-C")
    stacked("A-S A-D A-H A-C")


@check("together", 2, hint=HINT)
def test_seeded_games(student, seeded):
    """Games from a shuffled deck match, whatever is typed."""
    if seeded(1, "hit", "1", "2"):  # a script's debug prints cannot be told apart
        student.restart()
        student.script("blackjack.py", "--seed", 7).matches(judge=judge)
