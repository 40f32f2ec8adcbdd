"""Shuffles and games drawn from the secret. Students see only the titles and hints."""

from rules import FACES
from shuffles import Deck

from autograder import check


@check(
    "deck",
    2,
    at="shuffle",
    hint="shuffle must follow its three steps for any seed and any number of cards.",
)
def test_unseen_shuffles(student):
    """Shuffles from seeds that you have not seen match."""
    for size in (52, student.random.randrange(5, 52)):
        seed = student.random.randrange(2**32)
        Deck(student, size, seed).require_golden_order("The shuffle is wrong.")


@check(
    "together",
    3,
    hint="Every class must work for any cards, not only those in your own checks.",
)
def test_unseen_games(student, stacked, seeded):
    """Games that you have not seen match, on your code alone."""
    for hits in range(3):
        answers = ["1"] * hits + ["2"]
        stacked(" ".join(student.random.sample(FACES, 20)), *answers)
    seeded(student.random.randrange(2**32), "1", "2")
