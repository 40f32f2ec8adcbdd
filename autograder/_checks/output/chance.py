"""Tell a wrong program from one that may only have drawn other random numbers."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from autograder._checks.output.describing import UNDECIDED
from autograder._checks.output.tokens import Tokens
from autograder._records import Change, Code, Difference, Finding, Kind, Weight

_COIN_SIDES = {"0", "1", "2"}  # these stand for whatever a program likes
_BARE_IMPORT = re.compile(r"^import random\s*$", re.MULTILINE)


def uses_chance(source: str) -> bool:
    source = _BARE_IMPORT.sub("", source)
    return "random" in source or "secrets" in source


def command_with_seed(argv: Sequence[str], seed: int) -> str:
    """A command that runs a script from this seed, in any shell."""
    script, *arguments = argv
    code = f"import random, runpy; random.seed({seed}); "
    code += f"runpy.run_path('{script}', run_name='__main__')"
    return " ".join([f'python -c "{code}"', *arguments])


def allowing_for_chance(
    finding: Finding,
    draws: tuple[Sequence[str], Sequence[str]],
    expected: str,
    source: str,
    seed: int,
) -> Finding:
    """The finding, left for staff to decide unless chance cannot explain it.

    `draws` has what `random` gave the solution, and what it gave the student.
    """
    is_about_output = finding.kind is Kind.WRONG or finding.exception == "EOFError"
    if not (is_about_output and uses_chance(source)):
        return finding
    ours, theirs = draws
    common = min(len(ours), len(theirs))
    are_same = bool(common) and ours[:common] == theirs[:common]
    if are_same and _are_shown(ours[:common], expected):
        return finding
    how = "may use its random numbers" if are_same else "draws its random numbers"
    advice = "draw the numbers just as the brief says"
    if re.search(r"\b(seed|Random|SystemRandom)\(|\bsecrets\b", source):
        advice = "use the functions of random itself, and call seed only if the brief says so"
    # Each program is a difference of its own, since only reading it can settle it.
    program = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:8]
    return replace(
        finding,
        kind=Kind.WRONG,
        summary=f"Your program {how} in another way than the solution, so from the "
        f"seed {seed} its output differs.",
        rule=f"{UNDECIDED} To be sure of them, {advice}.",
        place=None,
        frames=(),
        code=Code.NONE,
        exception="",
        differences=(Difference(Change.CHANCE, Weight.UNSURE, actual=program),),
    )


def _are_shown(draws: Sequence[str], expected: str) -> bool:
    """Whether each draw is itself in the transcript, so that it has only one meaning."""
    shown = set(Tokens(expected).key)
    return not set(draws) <= _COIN_SIDES and all(
        set(Tokens(draw).key) <= shown for draw in draws
    )
