"""The parsing child's jobs for diagnosis."""

import ast
from typing import Any

from autograder._diagnosis.reading.expression_slips import EXPRESSION_SLIPS
from autograder._diagnosis.reading.facts import statement_facts
from autograder._diagnosis.reading.small_edits import SmallEdits
from autograder._diagnosis.reading.source import WholeProgram
from autograder._diagnosis.reading.structure_slips import STRUCTURE_SLIPS
from autograder._runner.child.trees import statements

_MOST_EDITS = 1000


def read_program(own: dict[str, str], given: dict[str, str]) -> dict[str, Any]:
    program = WholeProgram(own, given)
    return {
        "statements": [each for file in program.own for each in statement_facts(file)],
        "slips": [
            (file.name, *slip)
            for file in program.own
            for find in (*STRUCTURE_SLIPS, *EXPRESSION_SLIPS)
            for slip in find(file, program)
        ],
    }


def list_edits(
    own: dict[str, str],
    given: dict[str, str],
    suspects: list[tuple[str, int, float, bool]],
    wanted: str,
) -> list[Any]:
    """The likeliest first: a file, a line, a change, and whether it adds a line.

    Each suspect is a file, a statement's line, the odds against it, and whether it ran.
    """
    program = WholeProgram(own, given)
    odds_of = {(file, line): (odds, ran) for file, line, odds, ran in suspects}
    found: dict[Any, float] = {}
    for file in program.own:
        edits = SmallEdits(file, program, wanted)
        for node in statements(file.tree):
            if (
                not isinstance(node, ast.stmt)
                or (file.name, node.lineno) not in odds_of
            ):
                continue
            against, ran = odds_of[file.name, node.lineno]
            changes = [*edits.moves(node), *(edits.within(node) if ran else ())]
            for adds, each in ((False, changes), (True, edits.additions(node))):
                for odds, (first, last, text) in each:
                    old = file.lines[first - 1 : last]
                    same = [a == b for a, b in zip(old, text.split("\n"), strict=False)]
                    if adds or not all(same):
                        line = first if adds else first + same.index(False)
                        key = file.name, line, (first, last, text), adds
                        found.setdefault(key, odds * against)
    return sorted(found, key=found.__getitem__)[:_MOST_EDITS]
