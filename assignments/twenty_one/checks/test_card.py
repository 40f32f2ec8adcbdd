"""Part 1: Card."""

import re
from itertools import cycle

from parameters import FALLBACK_SUIT, PICKED_FIRST

from autograder import Fault, check

NAMES = ["Ace", *map(str, range(2, 11)), "Jack", "Queen", "King"]
SUITS = ["Clubs", "Diamonds", "Hearts", "Spades"]
PICTURES = list(zip((1, 11, 12, 13), SUITS, strict=True))
# The first two cards of each seed. Between them they have every suit, an Ace and a King.
if PICKED_FIRST == "face":
    DEALS = {
        11: [(9, "Hearts"), (8, "Diamonds")],
        71: [(13, "Clubs"), (3, "Spades")],
        228: [(1, "Spades"), (6, "Clubs")],
    }
    ORDER = "first for the face, then for the suit"
    PICKING = (
        "A new card's face is rand() % 13 + 1. The next rand() % 4 + 1 picks Clubs, "
        "Diamonds, Hearts or Spades, in that order."
    )
else:
    DEALS = {
        11: [(1, "Spades"), (6, "Diamonds")],
        89: [(13, "Diamonds"), (9, "Hearts")],
        108: [(13, "Clubs"), (3, "Hearts")],
    }
    ORDER = "first for the suit, then for the face"
    PICKING = (
        "For a new card, rand() % 4 + 1 picks Clubs, Diamonds, Hearts or Spades, in "
        "that order. The next rand() % 13 + 1 is its face."
    )
# Suits that a card cannot have got by falling back.
SUIT_A, SUIT_B, SUIT_C = (suit for suit in SUITS if suit != FALLBACK_SUIT)
RANDOM = (
    f"Card() calls crand.rand() exactly twice: {ORDER}. "
    "It never calls srand, and never uses Python's random."
)
GOOD_FACE = "set_card keeps any face from 1 to 13."
GOOD_SUIT = "set_card keeps any of the four suits."
BAD_FACE = "A face outside 1 to 13 becomes 1."
BAD_SUIT = f'A suit that is not exactly one of the four becomes "{FALLBACK_SUIT}".'


def name_of(face, suit):
    return f"{NAMES[face - 1]} of {suit}"


def same_card(expected, actual):
    """Any other words around the right face and suit are only wording."""
    names = rf"\d+|\b(?:{'|'.join(NAMES + SUITS)})".lower()
    ours, theirs = (set(re.findall(names, s.lower())) for s in (expected, actual))
    if ours != theirs:
        yield Fault(rule="", summary=f"This card should be shown as {expected}.")


def card_set_to(student, face, suit):
    card = student.use("card.Card")()
    card.set_card(face, suit)
    return card


def expect(student, card, face=None, suit=None, rule=""):
    """If either the getter or display_card shows the right value, the card holds it."""
    for field, wanted in (("face", face), ("suit", suit)):
        if wanted is None:
            continue
        with student.aside():
            if getattr(card, f"get_{field}")() == wanted:
                continue
        with student.aside():
            card.display_card()
            name = NAMES[wanted - 1] if field == "face" else wanted
            if name in student.printed.split():
                continue
        got = getattr(card, f"get_{field}")()
        summary = f"The card's {field} should now be {wanted!r}."
        student.fail(summary, rule=rule, expected=repr(wanted), actual=repr(got))


@check("card", 3, at="Card.__init__", hint=RANDOM)
def test_random_numbers(student):
    """Card() uses two random numbers."""
    crand, Card = student.use("crand"), student.use("card.Card")
    for seed in DEALS:
        numbers = []
        with student.aside():
            crand.srand(seed)
            numbers = student.run("[crand.rand() for _ in range(40)]")
        crand.srand(seed)
        Card()
        if (following := crand.rand()) not in numbers:
            student.fail(
                "Card() restarted the random numbers. Only main may call srand."
            )
        used = numbers.index(following)
        assert used, "Card() did not call crand.rand(). Is it using Python's random?"
        often = (
            f"Card() called rand() {used} times, not 2. Every call gives a new number."
        )
        assert following == numbers[2], often


def expect_getter(student, getter, index):
    """A getter is marked down only where no other method can be at fault."""
    Card = student.use("card.Card")
    student.use("crand").srand(11)
    for dealt in DEALS[11]:
        card = Card()
        if (value := getattr(card, getter)()) != dealt[index]:
            break
    assert value is not None, f"{getter}() gave None. Is a return missing?"
    tried = [] if value == dealt[index] else [(7, "Spades"), (12, "Diamonds")]
    for held in PICTURES:
        with student.aside():
            card.set_card(*held)
            if getattr(card, getter)() != held[index]:
                card.display_card()
                if not any(same_card(name_of(*held), student.printed)):
                    tried.append(held)
    for held in tried:
        card.set_card(*held)
        assert getattr(card, getter)() == held[index]


@check("card", 3, hint="get_face returns the face as a number from 1 to 13.")
def test_get_face(student):
    """get_face returns the face."""
    expect_getter(student, "get_face", 0)


@check("card", 3, hint='get_suit returns the suit as a string, such as "Clubs".')
def test_get_suit(student):
    """get_suit returns the suit."""
    expect_getter(student, "get_suit", 1)


@check("card", 4, at="Card.__init__", hint=PICKING)
def test_random_card(student):
    """Card() makes the card that the random numbers call for."""
    for seed, cards in DEALS.items():
        student.restart()
        Card = student.use("card.Card")
        student.use("crand").srand(seed)
        made = []
        for face, suit in cards:
            made.append(Card())
            expect(student, made[-1], face, suit)
    rule = "Making a card must not change another. Each keeps its own fields, in self."
    expect(student, made[0], *cards[0], rule)


@check("card", 3, at="set_card", hint=GOOD_FACE)
def test_good_faces(student):
    """set_card keeps a good face."""
    card = student.use("card.Card")()
    for face in (13, *range(2, 13), 1):
        card.set_card(face, "Clubs")
        expect(student, card, face=face)


@check("card", 2, at="set_card", hint=GOOD_SUIT)
def test_good_suits(student):
    """set_card keeps a good suit."""
    card = student.use("card.Card")()
    for suit in SUITS:
        card.set_card(5, suit)
        expect(student, card, suit=suit)


@check("card", 3, at="set_card", hint=BAD_FACE)
def test_bad_faces(student):
    """set_card turns a bad face into an Ace."""
    card = card_set_to(student, 5, "Clubs")
    expect(student, card, face=5, rule=GOOD_FACE)
    for face in (14, 0, -5):
        card.set_card(face, "Clubs")
        expect(student, card, face=1)
        card.set_card(5, "Clubs")


@check(
    "card",
    3,
    at="set_card",
    hint=BAD_SUIT,
    title=f"set_card turns a bad suit into {FALLBACK_SUIT}.",
)
def test_bad_suits(student):
    card = card_set_to(student, 5, SUIT_B)
    expect(student, card, suit=SUIT_B, rule=GOOD_SUIT)
    for suit in ("Candles", "", SUIT_A.lower(), SUIT_C.removesuffix("s")):
        card.set_card(5, suit)
        expect(student, card, suit=FALLBACK_SUIT)
        card.set_card(5, SUIT_B)


@check(
    "card",
    3,
    at="set_card",
    hint="The face and the suit each fall back on their own: a bad one leaves a good one alone.",
)
def test_each_falls_back_alone(student):
    """set_card tests the face and the suit separately."""
    card = card_set_to(student, 20, SUIT_C)
    expect(student, card, suit=SUIT_C)
    card.set_card(9, "Candles")
    expect(student, card, face=9)
    card.set_card(5, SUIT_A)
    card.set_card(16, "Candles")
    both = f"{BAD_FACE} {BAD_SUIT} Both can happen at once."
    expect(student, card, 1, FALLBACK_SUIT, rule=both)


def expect_display(student, cards):
    card = student.use("card.Card")()
    for face, suit in cards:
        card.set_card(face, suit)
        if isinstance(card.display_card(), str) and not student.printed:
            student.fail("display_card returned its text instead of printing it.")
        student.compare(student.printed, name_of(face, suit), judge=same_card)


@check("card", 3, hint="display_card prints the card, like: 6 of Hearts")
def test_display_numbers(student):
    """display_card prints a number card."""
    expect_display(student, [(6, "Hearts"), *zip(range(2, 11), cycle(SUITS))])


@check(
    "card", 3, hint="Face 1 is shown as Ace, 11 as Jack, 12 as Queen and 13 as King."
)
def test_display_names(student):
    """display_card names the Ace, Jack, Queen and King."""
    expect_display(student, PICTURES)


@check(
    "card",
    2,
    at="display_card",
    hint="display_card prints, stays on the same line, returns nothing and changes nothing.",
)
def test_display_stays_on_the_line(student):
    """display_card adds no newline, and only prints."""
    returned = card_set_to(student, 6, "Hearts").display_card()
    assert student.printed, "display_card printed nothing."
    if student.printed.endswith("\n"):
        student.slip(
            "display_card printed a newline after the card.",
            rule='print(text, end="") stays on the same line.',
        )
    assert returned is None, "display_card should return nothing."
    student.restart()
    card, before = card_set_to(student, 12, "Clubs"), None
    with student.aside():
        before = card.get_face(), card.get_suit()
    if before == (12, "Clubs"):
        card.display_card()
        assert card.get_face() == 12, "display_card changed the card's face."
        assert card.get_suit() == "Clubs", "display_card changed the card's suit."
