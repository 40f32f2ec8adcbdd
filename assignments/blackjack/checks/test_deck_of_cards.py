"""Part 5: DeckOfCards."""

import pytest
from shuffles import DECK, FACES, require_golden_order, require_same_cards, shuffled
from structure import require_kept_in

from autograder import check

# rand() is made to give these, which move one card round from each pile to the next,
# however the target is worked out. No pile ever runs out.
ROUND = "[0, 9, 1, 6, 2, 3, 3, 0] * 600"
# These send cards one, two and three piles on.
HOPS = "[0, 0, 1, 1, 3, 2, 2, 0, 3, 1, 1, 2, 0, 1, 2, 1] * 300"


@check(
    "deck",
    1,
    at="DeckOfCards.__init__",
    cap=0.5,
    hint="Keep the cards in one of your Queues.",
)
def test_deck_uses_a_queue(student):
    """The deck is kept in a Queue."""
    deck = student.use(DECK)()
    require_kept_in(student, deck, "linked_queue.Queue")
    with student.aside():
        deck.shuffle()
    require_kept_in(student, deck, "linked_queue.Queue")


@check(
    "deck",
    1,
    at="draw",
    hint="draw takes the top Card off the deck and returns it, still face down.",
)
def test_draw(student):
    """draw returns the top card, face down."""
    deck = student.use(DECK)()
    card = deck.draw()
    assert "Card" in repr(card), f"draw returned {card!r}, not a Card."
    assert card.face_up is False
    assert deck.draw() is not card, "draw left the card on the deck."


@check(
    "deck",
    3,
    at="DeckOfCards.__init__",
    hint="A new deck is not shuffled. The suits come in the order C D H S, and each runs 2 to 10, J, Q, K, A.",
)
def test_new_deck(student):
    """A new deck has the 52 cards in order."""
    DeckOfCards = student.use(DECK)
    drain = student.use("probes").drain
    decks = DeckOfCards(), DeckOfCards()
    faces = drain(decks[0])
    missing = [face for face in FACES if face not in faces]
    strange = [
        face for n, face in enumerate(faces) if face not in FACES or face in faces[:n]
    ]
    if len(faces) > 52 and faces[52:] == faces[:52]:
        student.fail(
            "Two decks share their cards.",
            rule="Each deck makes its own Queue, in __init__.",
        )
    if faces != FACES and sorted(faces) == sorted(FACES):
        student.fail(
            "A new deck has the right cards in the wrong order.",
            expected=" ".join(FACES[:15]),
            actual=" ".join(faces[:15]),
        )
    if _letters(faces) != _letters(FACES):
        instead = (
            f", and has {' '.join(strange[:4])} {'twice' if strange[0] in FACES else 'instead'}"
            if strange
            else ""
        )
        student.fail(f"A new deck lacks {' '.join(missing[:4]) or 'nothing'}{instead}.")
    student.compare(" ".join(faces), " ".join(FACES))


def _letters(faces):
    return ["".join(filter(str.isalnum, face)).upper() for face in faces]


@check(
    "deck",
    2,
    at="DeckOfCards.__init__",
    hint="J, Q and K are worth 10, A is always 11, and the rest are worth their number. All start face down.",
)
def test_values(student):
    """Each card of a new deck has its value."""
    deck = student.use(DECK)()
    code = "[(c.face, c.value, c.face_up) for c in [{}.draw() for _ in range(52)]]"
    for face, value, face_up in student.run(code, deck):
        rank = "".join(_letters([str(face)]))[:-1]
        wanted = int(rank) if rank.isdecimal() else 11 if rank == "A" else 10
        if value != wanted:
            student.fail(
                f"{face} has the wrong value.",
                expected=repr(wanted),
                actual=repr(value),
            )
        assert not face_up, f"{face} is face up."


@check(
    "deck",
    2,
    hint="len and is_empty are about the cards that are left. Drawing from an empty deck raises IndexError.",
)
def test_running_out(student):
    """The deck counts down as it is drawn, and then refuses."""
    deck = student.use(DECK)()
    assert len(deck) == 52
    assert deck.is_empty() is False
    student.run("for _ in range(51): {}.draw()", deck)
    assert len(deck) == 1
    assert deck.is_empty() is False
    deck.draw()
    with pytest.raises(IndexError):
        deck.draw()
    assert len(deck) == 0
    assert deck.is_empty() is True


@check(
    "deck",
    2,
    at="__str__",
    hint="str(deck) is the faces from the top, with a space between. It changes nothing.",
)
def test_deck_text(student):
    """str(deck) lists the cards that are left."""
    deck = student.use(DECK)()
    student.run("for _ in range(47): {}.draw()", deck)
    texts = str(deck), str(deck)
    assert texts[1] == texts[0], "str(deck) changed the deck."
    student.compare(texts[0], " ".join(student.use("probes").drain(deck)))
    student.compare(str(deck), "")


@check(
    "deck",
    2,
    at="shuffle",
    hint="shuffle deals every card onto the piles, and puts every card back once.",
)
def test_shuffle_keeps_the_cards(student):
    """shuffle neither loses nor doubles a card."""
    before, after = shuffled(student, 52, numbers=ROUND)
    require_same_cards(student, before, after)
    if after == before:
        student.fail("shuffle left the deck as it was.")


@check(
    "deck",
    1,
    at="shuffle",
    hint="shuffle makes 1000 moves. Each calls crand.rand() for its source, then for its target. It never calls srand.",
)
def test_shuffle_moves(student):
    """shuffle makes 1000 moves, with crand's numbers as they come."""
    student.use("crand")
    student.run(f"numbers = iter({ROUND}); crand.rand = numbers.__next__")
    student.run("seeds = []; crand.srand = seeds.append")
    deck = student.use(DECK)()
    left = student.run("numbers.__length_hint__()")
    deck.shuffle()
    used = left - student.run("numbers.__length_hint__()")
    assert not student.run(
        "seeds"
    ), "The deck calls srand, so every game would be the same."
    assert used, "shuffle did not call crand.rand(). Is it using Python's random?"
    if used != 2000:
        student.fail(
            f"No pile ran out, and shuffle called rand() {used} times: that is {used // 2} moves."
        )


@check(
    "deck",
    1,
    at="shuffle",
    hint="Deal one card at a time onto piles 0, 1, 2, 3, 0, ... A move puts a pile's front card at the back of another. Put back pile 0 first, front card first.",
)
def test_shuffle_deals_and_gathers(student):
    """shuffle deals, moves and gathers the cards in the right order."""
    require_golden_order(
        student,
        "Every move here went to the next pile, so look at the dealing and gathering.",
        numbers=ROUND,
    )


@check(
    "deck",
    1,
    at="shuffle",
    hint="The target is (source + 1 + rand() % 3) % 4, so a card never returns to its own pile.",
)
def test_shuffle_targets(student):
    """Each move goes to the right pile."""
    require_golden_order(
        student, "The cards go to the wrong target piles.", numbers=HOPS
    )


@check(
    "deck",
    2,
    at="shuffle",
    hint="While the source pile is empty, pick the source again; that is not a move. An empty deck is left alone.",
)
def test_shuffle_with_empty_piles(student):
    """shuffle copes with piles that run out, and with a part of a deck."""
    for size in (52, 7, 3, 0):
        require_golden_order(student, "The order is wrong when a pile runs out.", size)
    assert (
        student.run("crand.rand()") == 1804289383
    ), "Shuffling an empty deck used random numbers."
