"""Put mutants in an order whose first few reach many functions."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

from autograder._course.mutants import Mutant
from autograder._diagnosis.index import index_of


def spread(found: Iterable[Mutant]) -> Iterator[Mutant]:
    """Yield them in a fixed order that takes one from each function in turn."""
    by_function: dict[tuple[str, str], list[Mutant]] = {}
    for mutant in found:
        key = mutant.change[0], function_of(mutant)
        by_function.setdefault(key, []).append(mutant)
    for own in by_function.values():
        random.Random(0).shuffle(own)
    rounds = zip_longest(*by_function.values())
    return filter(None, chain.from_iterable(rounds))


def function_of(mutant: Mutant) -> str:
    function = index_of(mutant.source).function_around(mutant.line)
    return function.name if function else ""
