"""The game of Twenty-One."""

import contextlib
import io
import sys
import time

import crand
from deck_of_cards import DeckOfCards

sys.stdout.reconfigure(encoding="utf-8")

WORTH = (None, 11, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)


def name_of(card):
    """Return what display_card prints."""
    with contextlib.redirect_stdout(io.StringIO()) as text:
        card.display_card()
    return text.getvalue()


def draw_cards(deck, left=3, total=0):
    """Draw the rest of a turn, and return its total."""
    if deck.is_empty() or not left or total > 20:
        return total
    card = deck.draw()
    total += WORTH[card.get_face()]
    print(name_of(card).ljust(20), "Total:", str(total).rjust(2))
    return draw_cards(deck, left - 1, total)


def play(deck):
    """Play one game, pausing after each turn for effect."""
    sys.stdout.reconfigure(line_buffering=True)
    scores = [0, 0]

    def turn(who):
        """Play a turn, and return who goes next."""
        print(f"Player {who}:")
        total = draw_cards(deck)
        points = 10 * (total <= 21) + 5 * (total == 21)
        scores[who - 1] += points
        if points:
            print(f"Congratulations player {who}!", points, "points awarded!")
        else:
            print("Sorry player", who, "--", "Busted!")
        print(19 * "-", file=sys.stdout)
        time.sleep(0.05)
        return 3 - who

    who = 1
    while not deck.is_empty():
        who = turn(who)
    one, two = scores
    print(f"Player 1 score: {one}", f"Player 2 score: {two}", sep="\n")
    results = ["The game is a draw!", "Player 1 won!", "Player 2 won!"]
    print(results[(one > two) - (one < two)], end="")


def main(seed=0):
    """Play the game that this seed deals."""
    crand.srand(seed)
    return play(DeckOfCards())


# Provided: this block reads the command line. Leave it as it is.
if __name__ == "__main__":
    import argparse

    parser = argparse.ArgumentParser(description="Play Twenty-One.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--platform", choices=crand.PLATFORMS, default="linux")
    options = parser.parse_args()
    if not 0 <= options.seed < 2**32:
        parser.error(f"the seed must be from 0 to {2**32 - 1}")
    crand.use(options.platform)
    main(options.seed)
