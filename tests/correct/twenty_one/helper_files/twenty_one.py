"""The game of Twenty-One."""

import crand
import deck_of_cards
from player import Player


def announce(players: list[Player]) -> None:
    """Print the scores and the result."""
    for player in players:
        print(f"Player {player.number} score: {player.score}")
    if players[0].score == players[1].score:
        print("The game is a draw!")
    else:
        print(f"Player {max(players, key=lambda p: p.score).number} won!")


def play(deck: deck_of_cards.DeckOfCards) -> None:
    """Play one game with this deck."""
    players = [Player(1), Player(2)]
    turn = 0
    while not deck.is_empty():
        players[turn % 2].take_turn(deck)
        turn += 1
    announce(players)


def main(seed: int = 0) -> None:
    """Play the game that this seed deals."""
    crand.srand(seed)
    play(deck_of_cards.DeckOfCards())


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
