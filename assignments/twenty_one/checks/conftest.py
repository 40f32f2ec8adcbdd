"""The two ways to play a game and compare it with its golden."""

import pytest
from game_judge import judge


@pytest.fixture
def stacked(student):
    """Play these cards. With a topic, other rules are left to their own checks."""

    def play(cards, topic="", *, restart=True):
        if restart:
            student.restart()
        game = student.use("twenty_one.play")
        deck = student.use("stacked_deck.StackedDeck")(cards)
        student.replay(game, deck, judge=judge, topic=topic)

    return play


@pytest.fixture
def seeded(student):
    """Call main, which plays a whole deck."""

    def play(*seed, platform=None, topic=""):
        student.restart()
        if platform:
            student.use("crand").use(platform)
        student.replay(student.use("twenty_one.main"), *seed, judge=judge, topic=topic)

    return play
