"""The rules that differ between variants: in words, and in the cards that they give."""

from itertools import product

from parameters import DECK_ORDER, DIRECTION, EMPTY_PILE, GATHER, HIDDEN, SUITS

RANKS = [*map(str, range(2, 11)), "J", "Q", "K", "A"]
if DECK_ORDER == "by suit":
    FACES = [f"{rank}-{suit}" for suit, rank in product(SUITS, RANKS)]
    NEW_DECK = f"The suits come in the order {' '.join(SUITS)}, and each runs 2 to 10, J, Q, K, A."
else:
    FACES = [f"{rank}-{suit}" for rank, suit in product(RANKS, SUITS)]
    NEW_DECK = f"The ranks run 2 to 10, J, Q, K, A, and each comes in the suits {' '.join(SUITS)}."

TARGET_PILE = {
    "forwards": "(source + 1 + crand.rand() % 3) % 4",
    "backwards": "(source - 1 - crand.rand() % 3) % 4",
}[DIRECTION]
IF_EMPTY = {
    "pick again": "pick the source again",
    "next pile": "go on to the next pile, without calling rand()",
}[EMPTY_PILE]
FIRST_PILE_BACK = 0 if GATHER == "first to last" else 3

# How a hand shows these cards when they are face down, and that rule in words.
TWO_OF_HEARTS, TEN_OF_SPADES, ACE_OF_DIAMONDS, FOR_FACE_DOWN = {
    "all": ("?-?", "?-?", "?-?", "?-? for"),
    "rank": ("?-H", "?-S", "?-D", "? for the rank of"),
    "suit": ("2-?", "10-?", "A-?", "? for the suit of"),
}[HIDDEN]
