"""Part 6: HandOfCards."""

from game_judge import judge
from rules import ACE_OF_DIAMONDS, FOR_FACE_DOWN, TEN_OF_SPADES, TWO_OF_HEARTS
from structure import require_kept_in

from autograder import check

HAND = "hand_of_cards.HandOfCards"
MIXED = [("8-C", 8, True), ("2-H", 2, False), ("K-S", 10, True), ("A-D", 11, False)]
ACES = [("A-C", 11, True), ("A-D", 11, True)]


def hand_of(student, cards):
    """Each card starts the right way up, so that a fault in add is charged only once."""
    student.restart()
    student.use("card.Card")
    hand = student.use(HAND)()
    for card in cards:
        student.run(f"{{}}.add(Card{card}, {card[2]})", hand)
    return hand


@check(
    "hand",
    1,
    at="HandOfCards.__init__",
    cap=0.5,
    hint="Keep the cards in one of your Queues.",
)
def test_hand_uses_a_queue(student):
    """The hand is kept in a Queue."""
    hand = hand_of(student, MIXED[:2])
    require_kept_in(student, hand, "linked_queue.Queue", only=True)


@check(
    "hand",
    2,
    at="add",
    hint="add turns the very card that it is given up or down, as face_up says.",
)
def test_add(student):
    """add turns the card up or down."""
    hand, Card = student.use(HAND)(), student.use("card.Card")
    for face_up, way in ((True, "up"), (False, "down")):
        card = Card("8-C", 8, not face_up)
        hand.add(card, face_up)
        assert card.face_up is face_up, f"add did not turn the card {way}."


@check(
    "hand",
    3,
    at="count",
    hint="count adds up the values of the face-up cards only. An Ace is always 11.",
)
def test_count(student):
    """count adds up the face-up cards."""
    count = hand_of(student, MIXED).count()
    assert count != 31, "count included the face-down cards."
    assert count == 18
    assert hand_of(student, ACES).count() == 22
    assert hand_of(student, []).count() == 0


@check(
    "hand",
    2,
    at="count_all",
    hint="count_all adds up the values of all the cards, face up or down. An Ace is always 11.",
)
def test_count_all(student):
    """count_all adds up every card."""
    assert hand_of(student, MIXED).count_all() == 31
    hand = hand_of(student, [])
    assert hand.count_all() == 0
    student.run(
        "cards = [Card(f'{n}-{s}', n, True) for s in 'CD' for n in range(2, 11)]"
    )
    student.run("added = [{}.add(card, True) for card in cards]", hand)
    assert hand.count_all() == 108, "A hand of 18 cards does not count them all."


@check(
    "hand",
    3,
    at="value",
    hint=f"value returns the faces in order, with a space between, and {FOR_FACE_DOWN} a face-down card.",
)
def test_value(student):
    """value shows the faces, and hides those that are down."""
    require_value(student, MIXED, f"8-C {TWO_OF_HEARTS} K-S {ACE_OF_DIAMONDS}")
    if TEN_OF_SPADES != TWO_OF_HEARTS:  # part of a card shows, and this rank is longer
        require_value(student, [("10-S", 10, False)], TEN_OF_SPADES)
    require_value(student, [], "")


def require_value(student, cards, expected):
    student.compare(hand_of(student, cards).value(), expected)


@check(
    "hand",
    3,
    at="face_up",
    hint="face_up turns up the very cards that are in the hand, all of them.",
)
def test_face_up(student):
    """face_up turns every card up."""
    hand, Card = student.use(HAND)(), student.use("card.Card")
    cards = [Card(face, value, face_up) for face, value, face_up in MIXED]
    for card, (_, _, face_up) in zip(cards, MIXED, strict=True):
        hand.add(card, face_up)
    hand.face_up()
    for card in cards[1::2]:
        assert card.face_up is True, "face_up left a card face down."
    for card in cards[::2]:
        assert card.face_up is True, "face_up turned a face-up card down."
    hand_of(student, []).face_up()
    for look in ("count", "value", "__str__"):
        notice_turning(student, look)


def notice_turning(student, look):
    """An answer that was worked out as the cards were added goes out of date."""
    before = wanted = None
    with student.aside():
        showing = [(face, value, True) for face, value, _ in MIXED[:2]]
        before, wanted = [
            getattr(hand_of(student, c), look)() for c in (MIXED[:2], showing)
        ]
    if before != wanted:
        hand = hand_of(student, MIXED[:2])
        hand.face_up()
        if getattr(hand, look)() == before:
            student.fail(
                f"{look} gives the same answer after face_up as before it.",
                rule="Work out each answer from the cards as they are now.",
                at=look,
                expected=repr(wanted),
                actual=repr(before),
            )


@check(
    "hand",
    2,
    hint="Counting, showing or turning the cards leaves them all in the hand, in order. Loop over the queue; don't dequeue.",
)
def test_looking_changes_nothing(student):
    """Looking at a hand leaves its cards in it."""
    showing = [(face, value, True) for face, value, _ in MIXED[:3]]
    for method in ("value", "count", "count_all", "__str__", "face_up"):
        look = method if method.startswith("count") else "value"
        before = getattr(hand_of(student, showing), look)()
        hand = hand_of(student, showing)
        getattr(hand, method)()
        if (after := getattr(hand, look)()) != before:
            student.fail(
                f"{method} changed the hand.",
                at=method,
                expected=repr(before),
                actual=repr(after),
            )
    hand, card = hand_of(student, []), student.run("Card('2-H', 2, False)")
    hand.add(card, False)
    if card.face_up:
        return  # add has a check of its own
    for method in ("value", "count", "count_all", "__str__"):
        getattr(hand, method)()
        if card.face_up:
            rule = "Only add and face_up turn a card."
            student.fail(f"{method} turned a card face up.", rule=rule, at=method)


@check(
    "hand",
    3,
    at="__str__",
    hint=f"str(hand) is value(), then count() in round brackets, like: 8-C {TWO_OF_HEARTS} (8 points)",
)
def test_hand_text(student):
    """str(hand) gives the faces and the points showing."""
    for cards, faces, points in ((MIXED[:2], f"8-C {TWO_OF_HEARTS}", 8), ([], "", 0)):
        # A fault in value or in count is charged there, and not again here.
        fair = []
        with student.aside():
            fair.append(f"{hand_of(student, cards).value()} ({points} points)")
            fair.append(f"{faces} ({hand_of(student, cards).count()} points)")
        text = str(hand_of(student, cards))
        if text.split() not in [each.split() for each in fair]:
            student.compare(text, f"{faces} ({points} points)".lstrip(), judge=judge)


@check(
    "hand",
    1,
    at="HandOfCards.__init__",
    hint="Each hand makes its own Queue in __init__: not in the class body, nor as a default argument.",
)
def test_hands_are_separate(student):
    """Each hand has its own cards."""
    HandOfCards = student.use(HAND)
    first, second = HandOfCards(), HandOfCards()
    first.add(student.use("card.Card")("8-C", 8), True)
    assert not second.count_all(), "Two hands share their cards."
