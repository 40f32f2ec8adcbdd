"""Games drawn from the secret. Students see only the titles and hints."""

from pathlib import Path

from game_reader import read

from autograder import check

FACES = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
DECK = [face + suit for suit in "CDHS" for face in FACES]
HINT = "The rules must hold for any deck, not only for those in your own checks."


@check(
    "game",
    0,
    at="play",
    cap=0,
    hint="Print the cards that you draw from the deck. A stored transcript earns nothing.",
)
def test_not_a_recording(student):
    """The game is played, not recited."""

    def shows(*faces):
        student.restart()
        with student.aside():
            student.use("twenty_one.play")
            deck = student.use("stacked_deck.StackedDeck")("{}D {}H".format(*faces))
            student.run("try: play({})\nexcept SystemExit: pass", deck)
        cards = [stretch.card for stretch in read(student.printed)[1:3]]
        return cards == [f"{faces[0]} of Diamonds", f"{faces[1]} of Hearts"]

    # These decks differ from test_first_turn's only in two small numbers, so an honest
    # mistake that spoils them all spoils that one too.
    for first in student.random.sample(range(3, 7), 3):
        if shows(first, student.random.randrange(first + 1, 10)):
            return
    goldens = (Path(__file__).parents[1] / "goldens").glob("*.txt")
    games = [read(path.read_text(encoding="utf-8")) for path in goldens]
    # A whole deck, or none, is no proof: the game may just ignore the one it is given.
    if read(student.printed) in [g for g in games if 1 < len(g) < 53] or shows(2, 5):
        student.fail(
            "The game knows the public decks, but does not show the cards of others."
        )


@check("game", 3, at="play", hint=HINT)
def test_unseen_decks(student, stacked):
    """Short decks that you have not seen are played by the rules."""
    for size in (8, 13):
        stacked(" ".join(student.random.sample(DECK, size)))


@check("game", 2, at="play", hint=HINT)
def test_unseen_seed(student, seeded):
    """A whole game from a seed that you have not seen matches."""
    seeded(student.random.randrange(2**32))


@check("together", 2, at="play", hint=HINT)
def test_unseen_seed_on_your_own_card(student, seeded):
    """A whole game that you have not seen matches, on your code alone."""
    seeded(student.random.randrange(2**32))
