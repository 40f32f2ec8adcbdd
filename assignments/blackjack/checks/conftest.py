"""The two ways to play a game and compare it with its golden."""

import pytest
from game_judge import judge

pytest.register_assert_rewrite("containers")


def _replay(student, game, argument, answers):
    """The provided game does all the printing, so anything else is only debugging.

    Return whether there was none.
    """
    with student.aside():
        student.use("probes").hush()
    student.replay(game, argument, answers=answers, judge=judge)
    if noise := student.run("probes.noise"):
        file, line, function, text = noise
        student.restart()  # the hushed session would not show the print
        student.slip(
            f"Line {line} of {file} prints {text!r}. Is it a left-over debug print?",
            rule="The classes print nothing. Only the game does.",
            at=str(function),
        )
    return not noise


@pytest.fixture
def stacked(student):
    """Play these cards, typing these answers."""

    def play(cards, *answers):
        student.restart()
        game = student.use("blackjack.play")
        _replay(student, game, student.use("stacked_deck.StackedDeck")(cards), answers)

    return play


@pytest.fixture
def seeded(student):
    """Play the game that this seed gives, typing these answers."""

    def play(seed, *answers):
        student.restart()
        return _replay(student, student.use("blackjack.main"), seed, answers)

    return play
