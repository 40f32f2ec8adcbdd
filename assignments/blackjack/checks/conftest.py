"""The two ways to play a game and compare it with its golden."""

import pytest
from game_judge import judge

pytest.register_assert_rewrite("containers")


@pytest.fixture
def stacked(student):
    """Play these cards, typing these answers."""

    def play(cards, *answers):
        student.restart()
        game = student.use("blackjack.play")
        deck = student.use("stacked_deck.StackedDeck")(cards)
        student.replay(game, deck, answers=answers, judge=judge)

    return play


@pytest.fixture
def seeded(student):
    """Play the game that this seed gives, typing these answers."""

    def play(seed, *answers):
        student.restart()
        student.replay(
            student.use("blackjack.main"), seed, answers=answers, judge=judge
        )

    return play
