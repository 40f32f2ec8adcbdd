"""Pair each expected line with the line of a program's output that stands for it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from autograder._checks.output import english
from autograder._checks.output.lines import Line
from autograder._checks.output.tokens import Tokens

Pair = tuple[Line | None, Line | None]  # None where a line is extra or missing
Known = tuple[object, ...]  # what a line is known by: its tokens, or its numbers
_MOST_COMPARISONS = 10_000  # at once; a longer output is aligned a stretch at a time
_LOOK_AHEAD = 60
_PAUSE = re.compile(r"[,;|]|\band\b")


def align(expected: Sequence[Line], actual: Sequence[Line]) -> Iterator[Pair]:
    """Yield every line of both once, in order."""
    ours = theirs = 0
    while ours < len(expected) or theirs < len(actual):
        left, right = len(expected) - ours, len(actual) - theirs
        is_long = left * right > _MOST_COMPARISONS
        pairs: list[Pair]
        if left and right and _surely_pair(expected[ours], actual[theirs], is_long):
            pairs = [(expected[ours], actual[theirs])]
        elif is_long and min(left, right) > _LOOK_AHEAD // 6:
            pairs = _best_pairs(
                expected[ours : ours + _LOOK_AHEAD],
                actual[theirs : theirs + _LOOK_AHEAD],
            )[: _LOOK_AHEAD // 2]
        else:
            pairs = _best_pairs(expected[ours:], actual[theirs:])
        ours += sum(line is not None for line, _ in pairs)
        theirs += sum(line is not None for _, line in pairs)
        yield from pairs


def _surely_pair(ours: Line, theirs: Line, is_hurried: bool) -> bool:
    if ours.key == theirs.key:
        return is_hurried or ours.answers_before == theirs.answers_before
    numbers = ours.tokens.numbers
    return is_hurried and bool(numbers) and numbers == theirs.tokens.numbers


def _best_pairs(expected: Sequence[Line], actual: Sequence[Line]) -> list[Pair]:
    """The pairs with the greatest total similarity. Ties go to the earliest lines."""
    best = [[0.0] * (len(actual) + 1) for _ in range(len(expected) + 1)]
    for i in reversed(range(len(expected))):
        for j in reversed(range(len(actual))):
            paired = best[i + 1][j + 1] + _similarity(expected[i], actual[j])
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    pairs: list[Pair] = []
    i = j = 0
    while i < len(expected) and j < len(actual):
        similarity = _similarity(expected[i], actual[j])
        if similarity and best[i][j] == best[i + 1][j + 1] + similarity:
            pairs.append((expected[i], actual[j]))
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            pairs.append((expected[i], None))
            i += 1
        else:
            pairs.append((None, actual[j]))
            j += 1
    return [
        *pairs,
        *((s, None) for s in expected[i:]),
        *((None, s) for s in actual[j:]),
    ]


def _similarity(ours: Line, theirs: Line) -> float:
    """0 if one cannot stand for the other."""
    same_moment = 0.25 if ours.answers_before == theirs.answers_before else 0
    if ours.key == theirs.key:
        return 5 + same_moment
    if ours.has_text != theirs.has_text:
        return 0
    if ours.answers_before and not theirs.answers_before:
        return 0  # a title is no result, whatever its words
    numbers, shown = ours.tokens.values, theirs.tokens.values
    shared = len(ours.meanings & theirs.meanings) / (len(ours.meanings) or 1)
    if theirs.answers_before < ours.answers_before and not shared:
        return 0  # printed before the input that it depends on, so by chance
    if numbers and shown:
        shared += 0.8 if {*numbers} <= {*shown} else 0.2
    elif ours.is_prompt != theirs.is_prompt:
        return 0
    elif numbers:
        shared /= 4
    if ours.is_refusal and english.is_complaint(theirs.text):
        shared += 0.5
    if theirs.is_prompt and not (ours.is_prompt or same_moment):
        return 0
    return 2 * shared + same_moment


def with_expected_breaks(
    expected: Sequence[Line], actual: Sequence[Line]
) -> list[Line]:
    """The actual lines, split or joined where they only break in other places."""
    lines = _joined_by_numbers(expected, _joined(expected, actual))
    for read in (lambda t: t.key), (lambda t: t.values):
        lines = _split(expected, lines, read)
    return lines


def in_order_of_labels(
    labelled: Sequence[Line], actual: Sequence[Line]
) -> list[Line] | None:
    """The actual lines, with the results put in the order of `labelled`.

    None if they are in that order, or unless each has its own label and number.
    """
    if len(labelled) < 2:
        return None
    wanted = {line.tokens.values[0] for line in labelled}
    lines: list[Line] = []
    for line in actual:
        values = line.tokens.values
        has_several = 1 < len(values) <= len(labelled) and {*values} <= wanted
        lines += (
            _cut(line, [1] * len(values), by_numbers=True) if has_several else [line]
        )
    places = []
    for ours in labelled:
        found = [at for at, line in enumerate(lines) if _has_label_of(ours, line)]
        if len(found) != 1 or found[0] in places:
            return None
        places += found
    if places == sorted(places):
        return None
    moved = dict(zip(sorted(places), places, strict=True))
    return [lines[moved.get(at, at)] for at in range(len(lines))]


def _has_label_of(ours: Line, theirs: Line) -> bool:
    return (
        ours.answers_before == theirs.answers_before
        and ours.tokens.values == theirs.tokens.values
        and ours.meanings <= theirs.meanings
    )


def _joined(expected: Sequence[Line], actual: Sequence[Line]) -> list[Line]:
    keys = {line.key for line in expected}
    starts = {key[:n] for key in keys for n in range(1, min(len(key), 200))}
    lines, at = [], 0
    while at < len(actual):
        key, end = actual[at].key, at + 1
        while key in starts and key not in keys and end < len(actual):
            key, end = key + actual[end].key, end + 1
        end = end if key in keys else at + 1
        text = " ".join(line.text for line in actual[at:end])
        lines.append(replace(actual[at], text=text) if end > at + 1 else actual[at])
        at = end
    return lines


def _joined_by_numbers(expected: Sequence[Line], actual: Sequence[Line]) -> list[Line]:
    """A sentence of several results may be reworded as a line for each."""
    known = {line.tokens.values for line in expected}
    results = [line for line in expected if line.meanings and not line.is_prompt]
    wanted = {s.tokens.values for s in results} - {s.tokens.values for s in actual}
    labels = {line.meanings for line in results if line.tokens.values}
    starts = {each[:n] for each in wanted for n in range(1, min(len(each), 20))}

    def is_a_part(line: Line, first: Line) -> bool:
        is_result = line.tokens.values and not line.is_prompt
        is_same_moment = line.answers_before == first.answers_before
        is_another = line.tokens.values in known or line.meanings in labels
        return bool(is_result) and is_same_moment and not is_another

    lines, at = [], 0
    while at < len(actual):
        values, end = actual[at].tokens.values[:0], at
        while end < len(actual) and is_a_part(actual[end], actual[at]):
            values, end = values + actual[end].tokens.values, end + 1
            if values in wanted or values not in starts:
                break
        end = end if values and values in wanted else at + 1
        text = ", ".join(line.text for line in actual[at:end])
        lines.append(replace(actual[at], text=text) if end > at + 1 else actual[at])
        at = end
    return lines


def _split(
    expected: Sequence[Line],
    actual: Sequence[Line],
    read: Callable[[Tokens], Known],
) -> list[Line]:
    parts = [read(line.tokens) for line in expected]
    whole, starts = set(parts), defaultdict(list)
    for at, part in enumerate(parts):
        starts[part[:1]].append(at)
    lines = []
    for line in actual:
        found = read(line.tokens)
        tries = starts[found[:1]][:20] if found and found not in whole else []
        sizes = next(filter(None, (_sizes(found, parts, at) for at in tries)), None)
        lines += _cut(line, sizes, by_numbers=found != line.key) if sizes else [line]
    return lines


def _sizes(found: Known, parts: list[Known], at: int) -> list[int]:
    """The lengths of the parts from `at` on that make up `found`, if any do."""
    sizes, used = [], 0
    for part in parts[at : at + len(found)]:
        if not part or found[used : used + len(part)] != part:
            break
        sizes.append(len(part))
        used += len(part)
    return sizes if used == len(found) else []


def _cut(line: Line, sizes: list[int], *, by_numbers: bool) -> list[Line]:
    counted = [t for t in line.tokens.all if t.kind == "number" or not by_numbers]
    gaps = [(counted[n - 1].end, counted[n].start) for n in accumulate(sizes[:-1])]
    cuts = [_label_end(line, *gap) if by_numbers else gap[0] for gap in gaps]
    spans = zip([0, *cuts], [*cuts, None], strict=True)
    return [replace(line, text=line.text[start:end].strip()) for start, end in spans]


def _label_end(line: Line, start: int, end: int) -> int:
    """Where to part the words between two numbers, as in "2 dimes and 8 pennies"."""
    if pause := _PAUSE.search(line.text, start, end):
        return pause.start()
    first, *_, last = line.tokens.all
    return end if (first.kind, last.kind) == ("number", "word") else start
