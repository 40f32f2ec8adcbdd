"""Part 5: DeckOfCards."""

import pytest
from parameters import DIRECTION, MOVES
from rules import FACES, FIRST_PILE_BACK, IF_EMPTY, NEW_DECK, TARGET_PILE
from shuffles import DECK, Deck, few
from structure import require_kept_in

from autograder import check

# rand() is made to give these, which move one card from each pile in turn, even if the
# target is worked out wrongly. No pile ever runs out.
if DIRECTION == "forwards":
    ROUND, ROUND_GOES_TO = (0, 9, 1, 6, 2, 3, 3, 0), "the next pile"
else:
    ROUND, ROUND_GOES_TO = (0, 10, 1, 7, 2, 4, 3, 1), "the pile two away"
# These send cards one, two and three piles on.
HOPS = (0, 0, 1, 1, 3, 2, 2, 0, 3, 1, 1, 2, 0, 1, 2, 1)
SIZE = "len(deck), deck.is_empty()"
DRAW_ALL = "[(c.face, c.value, c.face_up) for c in probes.cards(deck) or ()]"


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
    student.use("probes").hush()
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
    """draw takes off the top card and returns it."""
    deck = student.use(DECK)()
    try:
        card = deck.draw()
    except IndexError:
        student.fail("A new deck has no card to draw.", at="DeckOfCards.__init__")
    assert card is not None, "draw returned None. Is a return missing?"
    if "Card" not in repr(card):
        student.fail(f"draw returned {card!r}, not a Card. Does the deck hold Cards?")
    assert deck.draw() is not card, "draw left the card on the deck."


@check(
    "deck",
    2,
    at="DeckOfCards.__init__",
    hint=f"A new deck is not shuffled. {NEW_DECK}",
)
def test_new_deck(student):
    """A new deck has the 52 cards in order."""
    deck = Deck(student)
    faces = deck.faces()
    deck.show(len(faces))
    if sorted(faces) == sorted(FACES) and faces != FACES:
        student.fail(
            "A new deck has the right cards in the wrong order.",
            expected=" ".join(FACES[:15]),
            actual=" ".join(faces[:15]),
        )
    if _letters(faces) != _letters(FACES):
        missing = [face for face in FACES if face not in faces]
        strange = [face for face in faces if face not in FACES]
        twice = [face for face in FACES if faces.count(face) > 1]
        faults = {"lacks {}": missing, "has {} instead": strange, "has {} twice": twice}
        said = [words.format(few(cards)) for words, cards in faults.items() if cards]
        student.fail(f"A new deck {', and '.join(said)}.")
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
    Deck(student).make()
    cards = student.run(DRAW_ALL)
    if not cards:
        rule = "draw takes the top Card off the deck, until there is none left."
        student.fail("draw gives no Cards, or never runs out.", rule=rule, at="draw")
    for position, (face, value, face_up) in enumerate(cards):
        rank = "".join(_letters([str(face)]))[:-1]
        wanted = int(rank) if rank.isdecimal() else 11 if rank == "A" else 10
        if value != wanted or face_up:
            Deck(student, size=52 - position).make()
            student.run("card = deck.draw()")
            assert student.run("card.value") == wanted, f"{face} has the wrong value."
            turned = f"{face} is drawn face up. Is it made so, or does draw turn it?"
            assert student.run("card.face_up") is False, turned


@check(
    "deck",
    1,
    at="DeckOfCards.__init__",
    hint="Each deck makes its own Queue and its own Cards, in __init__.",
)
def test_decks_are_separate(student):
    """Each deck has its own cards."""
    DeckOfCards = student.use(DECK)
    first = DeckOfCards()
    size = len(first)
    second = DeckOfCards()
    assert len(first) == size, "Making a second deck changed the first."
    card = second.draw()
    assert len(first) == size, "Drawing from one deck changed another."
    assert card is None or first.draw() is not card, "Two decks share their Cards."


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
    student.run("gone = [{}.draw() for _ in range(51)]", deck)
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
    for size in (5, 0, 52):
        faces = Deck(student).faces()[52 - size :]
        Deck(student, size).make()
        text = student.run("str(deck)")
        assert student.run("str(deck)") == text, "str(deck) changed the deck."
        student.compare(text, " ".join(faces))
        if faces:
            student.run("card = deck.draw()")
            stale = "After a draw, str(deck) still gives the text that it gave before."
            assert student.run("str(deck)") != text, stale


@check(
    "deck",
    2,
    at="shuffle",
    hint="shuffle deals every card onto the piles, and puts every card back once.",
)
def test_shuffle_keeps_the_cards(student):
    """shuffle neither loses nor doubles a card."""
    deck = Deck(student, numbers=ROUND)
    before, after = deck.require_same_cards()
    if after == before:
        deck.show(8, shuffled=True)
        student.fail("shuffle left the deck as it was.")
    size, new = None, []
    with student.aside():  # a fault in len or in Card is not the shuffle's
        deck.make()
        size, new = student.run(SIZE), student.run(DRAW_ALL)
    if new:
        has_text = text_follows_a_draw(student, before)
        deck.make(shuffled=True)
        assert student.run(SIZE) == size, "After shuffle, len or is_empty has changed."
        shuffle_again(student, new, has_text)


def text_follows_a_draw(student, faces):
    """If not, str(deck) has lost the marks of its own check, and is left out here."""
    with student.aside():
        student.run("deck = DeckOfCards()")
        texts = student.run("str(deck), deck.draw().face, str(deck)")[::2]
        return [text.split() for text in texts] == [faces, faces[1:]]
    return False


def shuffle_again(student, new, has_text):
    if has_text:
        student.run("before = str(deck)")  # which a deck might remember
    student.run("deck.shuffle()")
    shown = student.run("str(deck)").split() if has_text else []
    mixed = student.run(DRAW_ALL)
    if len(mixed) != len(new):
        student.fail(
            f"After a second shuffle, the deck no longer has {len(new)} cards.",
            rule="Every shuffle starts with four empty piles.",
        )
    for face, value, face_up in mixed:
        if (face, value, face_up) not in new:
            student.fail(
                f"After shuffle, {face} is worth {value!r} and is face {'up' if face_up else 'down'}.",
                rule="shuffle only moves the cards. It changes none of them.",
            )
    if has_text and shown != (drawn := [face for face, _, _ in mixed]):
        student.fail(
            "After shuffle, str(deck) does not show the cards in the order that draw gives them.",
            rule="str(deck) is the faces in their present order, from the top.",
            at="__str__",
            expected=" ".join(drawn),
            actual=" ".join(shown),
        )


@check(
    "deck",
    1,
    at="shuffle",
    hint=f"shuffle makes {MOVES} moves. Each calls crand.rand() for its source, then for its target. It never calls srand.",
    title=f"shuffle makes {MOVES} moves, with crand's numbers as they come.",
)
def test_shuffle_moves(student):
    Deck(student, numbers=ROUND).make(shuffled=True)
    if student.run("'srand' in calls"):
        student.fail("shuffle calls srand, so every game would be the same.")
    used = student.run("len(calls)")
    if not used:
        student.fail("shuffle did not call crand.rand(). Is it using Python's random?")
    if used != 2 * MOVES:
        student.fail(
            f"No pile ran out, and shuffle called rand() {used} times: that is {used // 2} moves."
        )
    Deck(student, numbers=ROUND).make()
    if student.run("'srand' in calls"):
        student.fail(
            "Making a deck calls srand, so every game would be the same.",
            at="DeckOfCards.__init__",
        )


@check(
    "deck",
    1,
    at="shuffle",
    hint=f"Make four separate queues ([Queue()] * 4 is one queue, four times). Deal the whole deck, a card at a time, onto piles 0, 1, 2, 3, 0, ... A move puts a pile's front card at the back of another. Put back pile {FIRST_PILE_BACK} first, front card first.",
)
def test_shuffle_deals_and_gathers(student):
    """shuffle deals, moves and gathers the cards in the right order."""
    Deck(student, numbers=ROUND).require_golden_order(
        f"The order is wrong even when every move goes to {ROUND_GOES_TO}, so look at the dealing and gathering."
    )


@check(
    "deck",
    1,
    at="shuffle",
    hint=f"The target is {TARGET_PILE}, so a card never returns to its own pile.",
)
def test_shuffle_targets(student):
    """Each move goes to the right pile."""
    Deck(student, numbers=HOPS).require_golden_order(
        "The cards go to the wrong target piles."
    )


@check(
    "deck",
    1,
    at="shuffle",
    hint=f"While the source pile is empty, {IF_EMPTY}. That is not a move.",
)
def test_shuffle_with_empty_piles(student):
    """shuffle copes with piles that run out."""
    Deck(student).require_golden_order("The order is wrong when a pile runs out.")


@check(
    "deck",
    1,
    at="shuffle",
    hint="shuffle deals the cards that are left, however few. An empty deck is left alone.",
)
def test_shuffle_of_fewer_cards(student):
    """shuffle copes with a part of a deck, and with none."""
    for size in (7, 3, 1):
        Deck(student, size).require_golden_order(
            f"With {size} cards, the order is wrong."
        )
    Deck(student, size=0).make(shuffled=True)
    first = 1804289383  # after srand(1)
    assert student.run("crand.rand()") == first, "shuffle used rand() on no cards."
