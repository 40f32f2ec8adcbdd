"""Draw an assignment's variants from the secret."""

import hashlib
import json
import math
from dataclasses import dataclass
from itertools import count, islice

from autograder._course.assignment import SETTINGS, Assignment, Values
from autograder._course.constants import literal
from autograder._course.dealing import PUBLISHED
from autograder._course.parameters import Parameters
from autograder._course.schema import load_parameters
from autograder._errors import UserError
from autograder._text import plural

_CANDIDATES = 20  # for each variant, of which the most unlike the others is kept


@dataclass(frozen=True)
class Variant:
    number: int
    values: Values

    @property
    def code(self) -> str:
        """A short digest of the values. A number alone means nothing in another year."""
        text = json.dumps(self.values, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:6]

    @property
    def rules(self) -> str:
        return ", ".join(f"{n} = {literal(value)}" for n, value in self.values.items())

    @property
    def folder(self) -> str:
        return "published" if self.number == PUBLISHED else f"variant-{self.number:02}"

    def __str__(self) -> str:
        is_published = self.number == PUBLISHED
        return "the published version" if is_published else f"variant {self.number}"


def count_variants(parameters: Parameters, published: Values) -> int:
    """How many there are, other than the published one."""
    choices = parameters.choices
    is_listed = all(published[name] in choices[name] for name in choices)
    return math.prod(map(len, choices.values())) - (1 if is_listed else 0)


def draw(assignment: Assignment, secret: str, wanted: int) -> list[Variant]:
    """Variants 1 to `wanted`, all different, and none of them the published one.

    Wanting more leaves the earlier ones as they were.
    """
    if not wanted:
        return []
    parameters = load_parameters(assignment)
    if wanted > (possible := count_variants(parameters, assignment.values)):
        raise UserError(
            f"[variants] asks for {plural(wanted, 'variant')} of {assignment.name}, "
            f"which has {possible or 'none'}. Add values under [parameters] in "
            f"{assignment.folder / SETTINGS}."
        )
    taken = [assignment.values]

    def distances(values: Values) -> tuple[int, int]:
        """In how many values they differ from the nearest, and from the published one."""
        each = [sum(values[n] != other[n] for n in values) for other in taken]
        return min(each), each[0]

    supply = (_pick(parameters, f"{secret}/{assignment.name}/{n}") for n in count())
    while len(taken) <= wanted:
        best = max(islice(supply, _CANDIDATES), key=distances)
        if best not in taken:
            taken.append(best)
    return [Variant(number, values) for number, values in enumerate(taken)][1:]


def _pick(parameters: Parameters, seed: str) -> Values:
    # Not the random module, whose choices may change with Python's version.
    return {
        name: values[large_number(f"{seed}/{name}") % len(values)]
        for name, values in parameters.choices.items()
    }


def large_number(text: str) -> int:
    """A number that depends on the text, and gives nothing of it away."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest())
