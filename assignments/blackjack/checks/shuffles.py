"""Compare a shuffle with its golden, whatever the student has called the cards."""

from collections import Counter

from autograder import Student

RANKS = [*map(str, range(2, 11)), "J", "Q", "K", "A"]
FACES = [f"{rank}-{suit}" for suit in "CDHS" for rank in RANKS]
DECK = "deck_of_cards.DeckOfCards"


def shuffled(
    student: Student, size: int, seed: int = 1, numbers: str = ""
) -> tuple[list[str], list[str]]:
    """The faces before and after a shuffle of the last `size` cards of a new deck.

    `numbers` is Python for a list that crand.rand() is to give in place of its own.
    """
    student.restart()
    crand = student.use("crand")
    if numbers:
        student.run(f"numbers = iter({numbers}); crand.rand = numbers.__next__")
    student.use(DECK)
    student.use("probes")
    before = student.run("probes.drain(DeckOfCards())")
    if len(before) != 52:
        student.fail(
            f"A new deck deals {len(before)} cards, not 52.", at="DeckOfCards.__init__"
        )
    student.run("deck = DeckOfCards()")
    if size < 52:
        student.run(f"for _ in range({52 - size}): deck.draw()")
    if not numbers:
        crand.srand(seed)
    student.run("deck.shuffle()")
    return before[52 - size :], student.run("probes.drain(deck)")


def require_same_cards(student: Student, before: list[str], after: list[str]) -> None:
    lost = list((Counter(before) - Counter(after)).elements())
    doubled = list((Counter(after) - Counter(before)).elements())
    if lost or doubled:
        summary = "shuffle " + " and ".join(
            f"{verb} {len(cards)} of the cards ({' '.join(cards[:4])}{' ...' * (len(cards) > 4)})"
            for verb, cards in (("lost", lost), ("doubled", doubled))
            if cards
        )
        rule = "Every card goes onto one pile (13 each from a full deck), and comes back once."
        student.fail(summary + ".", rule=rule, at="shuffle")


def require_golden_order(
    student: Student, summary: str, size: int = 52, seed: int = 1, numbers: str = ""
) -> None:
    before, after = shuffled(student, size, seed, numbers)
    require_same_cards(student, before, after)
    golden = student.golden(" ".join(after)).split()
    wanted = [before[FACES.index(face) - (52 - size)] for face in golden]
    if after != wanted:
        at = next(
            n for n, (a, b) in enumerate(zip(after, wanted, strict=True)) if a != b
        )
        lead = "... " * (at > 0)
        student.fail(
            f"{summary} The order first differs at card {at + 1}.",
            at="shuffle",
            expected=lead + " ".join(wanted[at : at + 8]),
            actual=lead + " ".join(after[at : at + 8]),
        )
