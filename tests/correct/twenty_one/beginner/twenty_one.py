"""The game of Twenty-One."""

import crand
from crand import srand
from deck_of_cards import DeckOfCards


def play(deck):
    """Plays the game."""
    score1 = 0
    score2 = 0
    player = 1
    print()
    while not deck.is_empty():
        print("Player " + str(player) + ": ")
        print("")
        total = 0
        cards = 0
        while cards < 3 and total < 21 and not deck.is_empty():
            card = deck.draw()
            cards = cards + 1
            if card.get_face() == 1:
                total = total + 11
            elif card.get_face() > 10:
                total = total + 10
            else:
                total = total + card.get_face()
            card.display_card()
            print("     Total: ", total, " ")
        print()
        if total == 21:
            points = 15
            print("Congratulations player " + str(player) + "!  15 points awarded! ")
        elif total < 21:
            points = 10
            print("Congratulations player " + str(player) + "!  10 points awarded! ")
        else:
            points = 0
            print("Sorry player " + str(player) + " -- Busted! ")
        print("-------------------\n\n")
        if player == 1:
            score1 = score1 + points
            player = 2
        else:
            score2 = score2 + points
            player = 1
    print("Player 1 score: " + str(score1))
    print("Player 2 score: " + str(score2))
    print()
    if score1 > score2:
        print("Player 1 won!")
    elif score2 > score1:
        print("Player 2 won!")
    else:
        print("The game is a draw!")
    print()


def main(seed=0):
    """Starts the game."""
    srand(seed)
    deck = DeckOfCards()
    play(deck)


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
