"""Written by `grade build`, from [parameters] in assignment.toml."""

SUITS = ("C", "D", "H", "S")
DECK_ORDER = "by suit"
MOVES = 1000
DIRECTION = "forwards"
EMPTY_PILE = "pick again"
GATHER = "first to last"
HIDDEN = "all"
