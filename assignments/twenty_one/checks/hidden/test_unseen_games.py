"""Games drawn from the secret. Students see only the titles and hints."""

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

    def shows_first_card(face, rest):
        student.restart()
        with student.aside():
            play = student.use("twenty_one.play")
            play(student.use("stacked_deck.StackedDeck")(f"{face}D {rest}"))
        return any(s.card.startswith(f"{face} ") for s in read(student.printed)[1:2])

    # Only a game that is right on a deck which it has seen can be reciting it, and any
    # game can show a number card. So no honest mistake loses the whole part here.
    faces = student.random.sample(range(3, 10), 3)
    unseen = sum(
        shows_first_card(face, " ".join(student.random.sample(DECK, 2)))
        for face in faces
    )
    if unseen < 2 and shows_first_card(2, "5H 9C"):
        student.fail(
            "The game knows the public decks, but does not show the cards of others."
        )


@check("game", 5, at="play", hint=HINT)
def test_unseen_decks(student, stacked):
    """Short decks that you have not seen are played by the rules."""
    for size in (4, 8, 12):
        stacked(" ".join(student.random.sample(DECK, size)))


@check("game", 3, at="play", hint=HINT)
def test_unseen_seed(student, seeded):
    """A whole game from a seed that you have not seen matches."""
    seeded(student.random.randrange(2**32))


@check("together", 2, at="play", hint=HINT)
def test_unseen_seed_on_your_own_card(student, seeded):
    """A whole game that you have not seen matches, on your code alone."""
    seeded(student.random.randrange(2**32))
