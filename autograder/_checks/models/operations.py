"""The orders in which an object's methods are called, to compare it with a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, product
from random import Random

from autograder._checks.proxy.sending import source_of

Operations = Mapping[str, Sequence[object]]  # the values that each method takes in turn
Calls = tuple[tuple[str, str], ...]  # each method's name, and its arguments as source

MOST_ORDERS = 2000
_LONG_RUN = 24


def every_order(operations: Operations, length: int) -> Iterator[Calls]:
    for order in product(operations, repeat=length) if length else ():
        yield _with_arguments(order, operations)


def longer_runs(operations: Operations, runs: int, random: Random) -> Iterator[Calls]:
    """Methods with arguments tend to fill an object, and those without to empty it."""
    filling = [name for name in operations if operations[name]]
    others = [name for name in operations if not operations[name]]
    if not filling:
        yield _with_arguments(others, operations)
    # Fill, empty and refill, since most faults show only on the way through empty.
    for size, taking in product((1, 4), (others, others[::-1])) if filling else ():
        first, again = (random.choices(filling, k=k) for k in (size, 2))
        order = [*first, *taking * (size + 1), *again, *taking]
        yield _with_arguments(order, operations)
    for count in range(runs):
        if count:  # a tree's shape, say, depends on the order of its values
            operations = {n: random.sample(v, len(v)) for n, v in operations.items()}
        order = random.choices([*filling, *operations], k=_LONG_RUN)
        yield _with_arguments(order, operations)
    # A heap or a tree can hide a fault until it is several levels deep, and is emptied.
    for _ in range(runs // 4 if filling and others else 0):
        operations = {n: random.sample(v, len(v)) for n, v in operations.items()}
        order = [*random.choices(filling, k=_LONG_RUN), *others * _LONG_RUN]
        yield _with_arguments(order, operations)


def starts_of(runs: Iterable[Calls]) -> list[Calls]:
    """The shortest come first."""
    starts = (run[:count] for run in runs for count in range(1, len(run) + 1))
    return sorted(dict.fromkeys(starts), key=len)


def with_calls_dropped(calls: Calls) -> Iterator[Calls]:
    """Two together as well, since one may undo the other."""
    for count in (2, 1):
        for start in range(len(calls) - count):
            yield calls[:start] + calls[start + count :]


def arguments_of(value: object) -> str:
    """A tuple is several arguments."""
    values = value if isinstance(value, tuple) else (value,)
    return ", ".join(source_of(each, lambda _: "") for each in values)


def _with_arguments(order: Iterable[str], operations: Operations) -> Calls:
    supplies = {name: cycle(values or [()]) for name, values in operations.items()}
    return tuple((name, arguments_of(next(supplies[name]))) for name in order)
