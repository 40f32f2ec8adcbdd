"""The game of Twenty-One for two players. README.md has the rules."""

import crand
from deck_of_cards import DeckOfCards

# Your own helpers can go here.


def play(deck: DeckOfCards) -> None:
    # Play one whole game with this deck, using only deck.draw() and deck.is_empty().
    raise NotImplementedError


def main(seed: int = 0) -> None:
    # Seed crand, then make a deck, then play a game with it.
    raise NotImplementedError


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
