"""Group the programs that have too much in common for chance to explain it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from autograder._copies.fingerprint import Fingerprint, form_of

# docs/develop/measurements.md says how these two did on public solutions.
_LEAST_SHARE = 0.8  # of the shorter program
_LEAST_SIZE = 120  # of the unusual code that they share: about 20 lines
_SMALLEST_CLASS = 10  # so that one or two others cannot make a step usual


class Match(NamedTuple):
    name: str
    like: str  # an earlier program of the group
    is_same: bool
    share: float  # of this program's own code that the other has too


def find_groups(programs: Mapping[str, Fingerprint]) -> list[list[Match]]:
    """Return the groups, largest first. Each starts with a match to its longest program."""
    families = _families(programs)
    # A family counts once, or a much-copied program would pass for the usual answer.
    written_by = Counter(step for first in families for step in programs[first].steps)
    others = max(len(families) - 1, _SMALLEST_CLASS)
    groups = []
    for first, rest in families.items():
        longest = programs[first]
        twins, group = {longest.exact: first}, []
        for name in rest:
            program = programs[name]
            shared = program.steps.keys() & longest.steps.keys()
            # A statement counts once, and not at all if half of the others have it too.
            unusual = {
                form_of(step): program.steps[step]
                * max(0, 1 - 2 * (written_by[step] - 1) / others)
                for step in sorted(shared, key=written_by.__getitem__, reverse=True)
            }
            if sum(unusual.values()) < _LEAST_SIZE:
                continue
            twin = twins.setdefault(program.exact, name)
            if twin == name:
                group.append(Match(name, first, False, _share(program, longest)))
            else:
                group.append(Match(name, twin, True, 1))
        if group:
            groups.append(group)
    return sorted(groups, key=len, reverse=True)


def _families(programs: Mapping[str, Fingerprint]) -> dict[str, list[str]]:
    """Each program that is not mostly part of a longer one, and those that are of it."""
    counts = Counter(step for each in programs.values() for step in each.steps)
    families: dict[str, list[str]] = {}
    firsts_with: dict[int, list[str]] = defaultdict(list)
    for name in sorted(programs, key=lambda name: (-programs[name].size, name)):
        program = programs[name]
        near = {n for step in _rarest(program, counts) for n in firsts_with[step]}
        shares = {first: _share(program, programs[first]) for first in sorted(near)}
        if shares and max(shares.values()) >= _LEAST_SHARE:
            families[max(shares, key=shares.__getitem__)].append(name)
        elif program.steps:
            families[name] = []
            for step in program.steps:
                firsts_with[step].append(name)
    return families


def _rarest(program: Fingerprint, counts: Mapping[int, int]) -> list[int]:
    """So many of its steps that any match must have one. This saves trying every pair."""
    steps, to_cover = [], (1 - _LEAST_SHARE) * program.size + 1
    for step in sorted(program.steps, key=counts.__getitem__):
        steps.append(step)
        to_cover -= program.steps[step]
        if to_cover <= 0:
            break
    return steps


def _share(program: Fingerprint, other: Fingerprint) -> float:
    shared = program.steps.keys() & other.steps.keys()
    return sum(program.steps[step] for step in shared) / program.size
