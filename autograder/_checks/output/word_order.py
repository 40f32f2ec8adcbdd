"""Find a line that has the right words, in an order that gives another answer."""

from collections import Counter
from collections.abc import Iterable

from autograder._checks.output import english
from autograder._checks.output.lines import Line
from autograder._records import Weight


def weigh_word_order(ours: Line, theirs: Line, rivals: Iterable[Line]) -> Weight | None:
    """`rivals` are what the solution prints in place of our line in other cases."""
    wanted, said = _sequence(ours), _sequence(theirs)
    shared = ours.meanings & theirs.meanings
    if _only(wanted, shared) == _only(said, shared):
        return None
    # "Bob beats Ann" for "Ann beats Bob".
    for other in map(_sequence, rivals):
        if other != wanted and sorted(other) == sorted(wanted):
            return (
                Weight.WRONG if _only(said, ours.meanings) == other else Weight.UNSURE
            )
    if not _has_swapped_labels(ours, theirs):
        return None
    is_only_swapped = sorted(ours.tokens.shape) == sorted(theirs.tokens.shape)
    return (
        Weight.WRONG if is_only_swapped and _are_alike(ours, theirs) else Weight.UNSURE
    )


def _sequence(line: Line) -> list[str]:
    return [word for word, _ in _placed(line)]


def _only(words: list[str], kept: frozenset[str]) -> list[str]:
    return [word for word in words if word in kept]


def _placed(line: Line) -> list[tuple[str, int]]:
    """Each word that says something, and how many numbers come before it."""
    placed, count = list[tuple[str, int]](), 0
    for token in line.tokens.all:
        count += token.kind == "number"
        if token.kind == "word":
            placed += ((word, count) for word in english.meanings(token.text))
    return placed


def _has_swapped_labels(ours: Line, theirs: Line) -> bool:
    """Such as "2 minutes 5 hours" for "2 hours 5 minutes"."""
    values = ours.tokens.values
    if len(set(values)) < 2 or len(values) != len(theirs.tokens.values):
        return False
    here, there = _places(ours), _places(theirs)
    moves = sorted((here[word], there[word]) for word in here.keys() & there.keys())
    return any(a[1] > b[1] for a, b in zip(moves, moves[1:], strict=False))


def _places(line: Line) -> dict[str, int]:
    """Of the words that come once."""
    placed = _placed(line)
    counts = Counter(word for word, _ in placed)
    return {word: place for word, place in placed if counts[word] == 1}


def _are_alike(ours: Line, theirs: Line) -> bool:
    """Whether they are one sentence, with only its telling words moved about."""
    frames = [
        ["" if english.meanings(t.text) else t.plain for t in line.tokens.all]
        for line in (ours, theirs)
    ]
    return frames[0] == frames[1]
