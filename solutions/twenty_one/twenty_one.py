"""The game of Twenty-One for two players. README.md has the rules."""

import crand
from deck_of_cards import DeckOfCards

### BEGIN SOLUTION
TARGET = 21
CARDS_PER_TURN = 3
ACE = 1


def face_value(face: int) -> int:
    """Return what a card with this face adds to the total."""
    if face == ACE:
        return 11
    return min(face, 10)


def take_turn(player: int, deck: DeckOfCards) -> int:
    """Draw and show one player's cards, and return their total."""
    print(f"Player {player}:")
    total = 0
    drawn = 0
    while drawn < CARDS_PER_TURN and total < TARGET and not deck.is_empty():
        card = deck.draw()
        drawn += 1
        total += face_value(card.get_face())
        card.display_card()
        print(f"   Total: {total}")
    return total


def award(player: int, total: int) -> int:
    """Announce what a turn has earned, and return those points."""
    if total > TARGET:
        print(f"Sorry player {player} -- Busted!")
        return 0
    points = 15 if total == TARGET else 10
    print(f"Congratulations player {player}! {points} points awarded!")
    return points


def announce_result(first: int, second: int) -> None:
    """Print both players' scores and who won."""
    print(f"Player 1 score: {first}")
    print(f"Player 2 score: {second}")
    if first > second:
        print("Player 1 won!")
    elif second > first:
        print("Player 2 won!")
    else:
        print("The game is a draw!")


### END SOLUTION


def play(deck: DeckOfCards) -> None:
    # Play one whole game with this deck, using only deck.draw() and deck.is_empty().
    ### BEGIN SOLUTION
    """Let the players take turns until the deck is empty, then give the result."""
    scores = {1: 0, 2: 0}
    player = 1
    while not deck.is_empty():
        total = take_turn(player, deck)
        scores[player] += award(player, total)
        print("-------------------")
        player = 2 if player == 1 else 1
    announce_result(scores[1], scores[2])
    ### END SOLUTION


def main(seed: int = 0) -> None:
    # Seed crand, then make a deck, then play a game with it.
    ### BEGIN SOLUTION
    """Play the game that this seed gives."""
    crand.srand(seed)
    play(DeckOfCards())
    ### END SOLUTION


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
