"""The four-pile shuffle."""

from linked_queue import Queue
from utils import pick


def mix(cards: Queue) -> None:
    """Shuffle a queue that is not empty."""
    piles = [Queue() for _ in range(4)]
    for position in range(len(cards)):
        piles[position % 4].enqueue(cards.dequeue())
    for _ in range(1000):
        source = pick(4)
        while piles[source].is_empty():
            source = pick(4)
        piles[(source + 1 + pick(3)) % 4].enqueue(piles[source].dequeue())
    for pile in piles:
        pile.pour_into(cards)
