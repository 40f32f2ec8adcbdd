"""See what a deck holds, and compare a shuffle with its golden."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

from moves import Difference, first_difference
from parameters import MOVES
from rules import FACES

from autograder import Student

DECK = "deck_of_cards.DeckOfCards"
_ENOUGH = f"range({8 * MOVES})"  # random numbers, even for a few cards


@dataclass
class Deck:
    """A way to a deck. Seeing its cards uses it up, so it is made anew each time."""

    student: Student
    size: int = 52
    seed: int = 1
    numbers: tuple[int, ...] = ()  # for rand() to repeat, and note in `calls`

    def make(self, *, shuffled: bool = False) -> None:
        """Start a session in which `deck` is this deck."""
        student = self.student
        student.restart()
        student.use("probes").hush()
        if shuffled or self.numbers:
            student.use("crand")
        if self.numbers:
            student.use("itertools.cycle")
            student.run(
                f"numbers, calls = cycle({list(self.numbers)}), []  # so no pile runs out"
            )
            student.run("crand.rand = lambda: calls.append('rand') or next(numbers)")
            student.run("crand.srand = lambda seed: calls.append('srand')")
        student.use(DECK)
        student.run("deck = DeckOfCards()")
        if self.size < 52:
            student.run(f"gone = [deck.draw() for _ in range({52 - self.size})]")
        if shuffled:
            student.run(
                "calls.clear()" if self.numbers else f"crand.srand({self.seed})"
            )
            try:
                student.run("deck.shuffle()")
            except IndexError:
                student.fail(
                    "shuffle took a card from an empty queue, which raised IndexError.",
                    at="shuffle",
                )

    def faces(self, *, shuffled: bool = False) -> list[str]:
        self.make(shuffled=shuffled)
        faces = self.student.run("probes.faces(deck)")
        if faces is None:  # draw is broken, which has a check of its own
            self.make(shuffled=shuffled)
            return self.student.run("str(deck)").split()
        return faces

    def show(self, count: int, *, shuffled: bool = False) -> None:
        """End the session with a line that shows the top cards."""
        self.make(shuffled=shuffled)
        with suppress(Exception):
            self.student.run(f"' '.join(deck.draw().face for _ in range({count}))")

    def require_same_cards(self) -> tuple[list[str], list[str]]:
        """Return the faces before and after a shuffle."""
        before, after = self.faces(), self.faces(shuffled=True)
        lost = list((Counter(before) - Counter(after)).elements())
        doubled = list((Counter(after) - Counter(before)).elements())
        if lost or doubled:
            self.show(len(after), shuffled=True)
            summary = " and ".join(
                f"{verb} {len(cards)} of the cards ({few(cards)})"
                for verb, cards in (("lost", lost), ("doubled", doubled))
                if cards
            )
            rule = "Every card goes onto one pile (13 each from a full deck), and comes back once."
            self.student.fail(f"shuffle {summary}.", rule=rule, at="shuffle")
        return before, after

    def require_golden_order(self, summary: str) -> None:
        """Compare positions, so that a fault in the new deck is not charged again."""
        before, after = self.require_same_cards()
        if len(before) != self.size:
            self.student.fail(
                f"Before the shuffle there are {len(before)} cards, not {self.size}.",
                at="DeckOfCards.__init__" if self.size == 52 else "draw",
            )
        golden = self.student.golden(" ".join(after)).split()
        wanted = [before[FACES.index(face) - 52] for face in golden]
        if after != wanted:
            end = max(
                8, 1 + [a == b for a, b in zip(after, wanted, strict=True)].index(False)
            )
            pattern = _pattern(before, after)
            step = None if pattern else self._first_wrong_step(before)
            self.show(min(end, self.size), shuffled=True)
            if step and step.expected:
                self.student.fail(at="shuffle", **step._asdict())
            summary = pattern or (step.summary if step else summary)
            lead = "... " if end > 8 else ""
            expected, actual = (
                lead + " ".join(each[:end][-8:]) for each in (wanted, after)
            )
            self.student.fail(summary, at="shuffle", expected=expected, actual=actual)

    def _first_wrong_step(self, before: list[str]) -> Difference | None:
        """Shuffle again, watching each card. None if the moves cannot be followed."""
        student = self.student
        with student.aside():
            self.make()
            student.use("crand")
            student.use("linked_queue.Queue")
            numbers: Iterable[int] = cycle(self.numbers)
            if not self.numbers:
                student.run(f"crand.srand({self.seed})")
                text = student.run(f"' '.join(str(crand.rand()) for _ in {_ENOUGH})")
                numbers = map(int, text.split())
                student.run(f"crand.srand({self.seed})")
            if seen := student.run("probes.shuffle_steps(deck, Queue)"):
                dealt, moves = ([n.split() for n in t.split(",") if n] for t in seen)
                if all(len(move) == 3 for move in moves):
                    made = [(face, int(old), int(new)) for face, old, new in moves]
                    return first_difference(before, numbers, dealt, made)
        return None


def few(faces: list[str]) -> str:
    return " ".join(faces[:4]) + (" ..." if len(faces) > 4 else "")


def _pattern(before: list[str], after: list[str]) -> str:
    """Name an order that is too regular to be chance."""
    for count in range(3, 52) if len(before) == 52 else ():
        if after == before[-count:] + before[:-count]:
            return "The deck was only cut, not mixed."
        if after[:count] == before[-count:]:
            return f"The last {count} cards were never dealt onto a pile."
    return ""
