"""One of the two players."""

from utils import UntilEmpty


class Player:
    """A player, whose number and score are public."""

    def __init__(self, number: int) -> None:
        """Start with no points."""
        self.number = number
        self.score = 0

    def take_turn(self, deck) -> None:
        """Draw up to three cards and collect the points."""
        print(f"Player {self.number}:")
        total = 0
        for drawn, card in enumerate(UntilEmpty(deck), start=1):
            face = card.get_face()
            total += 11 if face == 1 else min(face, 10)
            card.display_card()
            print(f"   Total: {total}")
            if drawn == 3 or total >= 21:
                break
        self.collect(total)
        print("-" * 19)

    def collect(self, total: int) -> None:
        """Add and announce the points that a total earns."""
        if total > 21:
            print(f"Sorry player {self.number} -- Busted!")
            return
        points = 15 if total == 21 else 10
        self.score += points
        print(f"Congratulations player {self.number}! {points} points awarded!")
