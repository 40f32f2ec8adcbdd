"""What an instructor must know about the cases that were just adopted."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._limits import Options
from autograder._runner.sandbox import Sandbox
from autograder._scoring.collection import with_scorer
from autograder._scoring.scorer import Scorer
from autograder._text import listed

SET_ORDER = (
    "A set has no fixed order, so a correct program may print its items in another. "
    "Have the solution and the brief sort them."
)
_HASH_SEEDS = 5  # two items keep their order under all of these once in 16 times
_SET_OF_NUMBERS = re.compile(r"\{-?[\d.]+(, -?[\d.]+)+\}")  # no hash seed moves these


def case_notes(assignment: Assignment, seed: int) -> Iterator[str]:
    sources = assignment.read_solution(assignment.files).values()
    if any(map(uses_sets, sources)) and (cases := _swayed_by_sets(assignment)):
        yield f"Warning: a set's order shows in {listed(cases[:5])}. {SET_ORDER}"
    checks = (path.read_text("utf-8") for path in assignment.checks.rglob("test_*.py"))
    if any(f"seed={seed}" in text for text in checks):
        yield (
            f"The solution uses random, so each case starts from random.seed({seed}). Say in "
            "the brief which calls to make: work that draws differently needs review."
        )


def uses_sets(source: str) -> bool:
    return any(
        isinstance(node, ast.Set | ast.SetComp)
        or (isinstance(node, ast.Name) and node.id in ("set", "frozenset"))
        or (isinstance(node, ast.BinOp) and ".keys()" in ast.unparse(node))
        for node in ast.walk(ast.parse(source))
    )


def _swayed_by_sets(assignment: Assignment) -> list[str]:
    """The goldens that change with the seed of Python's hashes."""

    def record(scorer: Scorer) -> dict[str, str]:
        scorer.record(public=True)
        return scorer.answers.public_goldens | scorer.answers.hidden_goldens

    def under(hash_seed: int) -> dict[str, str]:
        sandbox = partial(Sandbox, hash_seed=hash_seed)
        return with_scorer(assignment, Options(), record, sandbox)

    first = under(0)
    swayed = [name for name, text in first.items() if _SET_OF_NUMBERS.search(text)]
    try:
        for hash_seed in range(1, _HASH_SEEDS):
            if swayed:
                break
            again = under(hash_seed)
            swayed = [name for name, text in first.items() if again.get(name) != text]
    except UserError:
        return ["a test"]
    return [f"the output of {name.removesuffix('.txt')}" for name in swayed]
