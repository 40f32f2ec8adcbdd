"""Four trials of your Card class. Provided: do not edit."""

import argparse

import crand
from card import Card


def show(before: str, card: Card, after: str = "") -> None:
    """Print a line with a card in it."""
    print(before, end=" ")
    card.display_card()
    print(after)


def main() -> None:
    """Make three cards, change them, and read one back."""
    crand.srand(11)
    first, second, third = Card(), Card(), Card()

    print("Test 1: Constructor and displayCard method")
    show("The first card is the", first, ".")
    show("The second card is the", second, ".")
    show("The third card is the", third)

    print("\nTest 2: setCard method")
    first.set_card(11, "Hearts")
    show("Change the first card to the Jack of Hearts. It is now the", first)

    print("\nTest 3: setCard method with invalid values")
    second.set_card(-5, "")
    show("The second card should be the Ace of Hearts. It is now the", second)
    first.set_card(16, "Candles")
    show("The first card should be the Ace of Hearts. It is now the", first)

    print("\nTest 4: getFace and getSuit methods")
    third.set_card(3, "Clubs")
    print("The third card should have a face value of 3. It is", third.get_face())
    print("The suit value should be Clubs. It is", third.get_suit())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Try out the Card class.")
    parser.add_argument("--platform", choices=crand.PLATFORMS, default="linux")
    crand.use(parser.parse_args().platform)
    main()
