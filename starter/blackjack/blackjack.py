"""Blackjack against the dealer, played with your classes. Provided: do not edit."""

import argparse
import random

import crand
from deck_of_cards import DeckOfCards
from hand_of_cards import HandOfCards

TARGET = 21
DEALER_DRAWS_UP_TO = 16


def show(player: HandOfCards, dealer: HandOfCards) -> None:
    """Print both hands."""
    print(f"Player: {player}")
    print(f"Dealer: {dealer}")


def wants_a_card() -> bool:
    """Ask until the player hits or stands. The end of input stands."""
    while True:
        print("\nPlayer, do you want to Hit (1) or Stand (2)?")
        try:
            answer = input().strip()
        except EOFError:
            return False
        if answer in ("1", "2"):
            return answer == "1"
        print("Please enter 1 or 2.")


def result(player: int, dealer: int) -> str:
    """Say who won with these counts."""
    if player == dealer or min(player, dealer) > TARGET:
        return "IT IS A TIE!"
    if dealer > TARGET or dealer < player <= TARGET:
        return "THE PLAYER WON!"
    return "THE DEALER WON!"


def play(deck: DeckOfCards) -> None:
    """Play one game from the top of this deck."""
    player, dealer = HandOfCards(), HandOfCards()
    player.add(deck.draw(), True)
    dealer.add(deck.draw(), True)
    player.add(deck.draw(), True)
    dealer.add(deck.draw(), False)

    show(player, dealer)
    while player.count_all() < TARGET and dealer.count_all() < TARGET:
        if not wants_a_card():
            while dealer.count_all() <= DEALER_DRAWS_UP_TO:
                dealer.add(deck.draw(), True)
            break
        player.add(deck.draw(), True)
        print()
        show(player, dealer)

    dealer.face_up()
    print()
    show(player, dealer)
    print(result(player.count_all(), dealer.count_all()))


def main(seed: int | None = None) -> None:
    """Play the game that this seed gives, or a new one."""
    crand.srand(random.randrange(2**32) if seed is None else seed)
    deck = DeckOfCards()
    deck.shuffle()
    play(deck)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play Blackjack.")
    parser.add_argument("--seed", type=int, help="replay the game with this number")
    parser.add_argument("--platform", choices=crand.PLATFORMS, default="linux")
    options = parser.parse_args()
    if options.seed is not None and not 0 <= options.seed < 2**32:
        parser.error(f"the seed must be from 0 to {2**32 - 1}")
    crand.use(options.platform)
    try:
        main(options.seed)
    except KeyboardInterrupt:
        print("\nGame abandoned.")
