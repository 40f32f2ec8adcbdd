"""The rules that differ between variants: in words, and in the choice of cards."""

from parameters import HIGH_CARD, LAST_CARD, NEXT_PLAYER, TARGET, UNDER

A_HIGH_CARD = "An Ace" if HIGH_CARD == "Ace" else f"A {HIGH_CARD}"
_PICTURES = [name for name in ("Jack", "Queen", "King") if name != HIGH_CARD]
OTHER_CARDS = f"A {', '.join(_PICTURES[:-1])} or {_PICTURES[-1]} counts 10" + (
    "." if HIGH_CARD == "Ace" else ", and an Ace counts 1."
)
UNDER_EARNS = {
    "ten points": "10 points",
    "the total": "as many points as the total itself",
    "the gap": f"as many points as it is short of {TARGET}",
}[UNDER]
WHO_PLAYS = {
    "the other": "Players 1 and 2 take turns",
    "whoever is behind": "Player 2 plays when behind, and player 1 at all other times",
    "the same after a bust": "Players 1 and 2 take turns, but play again after a bust",
}[NEXT_PLAYER]
TURN_IS_FULL = (
    "it has 3 cards" if LAST_CARD == "third" else f"it draws one of the {LAST_CARD}"
)

_SWAPPED_RANKS = {"A": HIGH_CARD[0], HIGH_CARD[0]: "A"}


def deck(cards: str) -> str:
    """The deck that has this shape in this variant, for StackedDeck.

    In `cards`, A stands for the card that counts 11. A bar follows each card that ends
    its turn by being the last allowed, as in "2C 3C 4C | 5D". Suits are changed so
    that no other card ends a turn in that way.
    """
    words = cards.split()
    chosen: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word != "|":
            rank, suit = _SWAPPED_RANKS.get(word[:-1], word[:-1]), word[-1]
            if LAST_CARD != "third":
                suit = LAST_CARD[0] if following == "|" else _other(rank, suit, chosen)
            chosen.append(rank + suit)
    return " ".join(chosen)


def _other(rank: str, suit: str, chosen: list[str]) -> str:
    """A suit that does not end a turn, and if possible makes a card not yet chosen."""
    suits = [each for each in suit + "CDHS" if each != LAST_CARD[0]]
    return min(suits, key=lambda each: chosen.count(rank + each))
