"""Written by `grade build`, from [parameters] in assignment.toml."""

TARGET = 21
HIGH_CARD = "Ace"
LAST_CARD = "third"
BONUS = 15
UNDER = "ten points"
NEXT_PLAYER = "the other"
FALLBACK_SUIT = "Hearts"
PICKED_FIRST = "face"
