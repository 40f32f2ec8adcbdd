"""The commands that the page's Run button offers."""

import ast
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress

from autograder._checks.goldens import Goldens
from autograder._course.assignment import Assignment

Inputs = dict[str, str]  # the text of each file that a command needs
_MOST_FOR_A_SCRIPT = 5


def run_commands(
    assignment: Assignment, provided: Mapping[str, str]
) -> dict[str, Inputs]:
    """Return each command with the files that it needs, the likeliest first.

    A script that the public checks run only with arguments is offered only with them,
    unless it is provided and they are options, as in `blackjack.py --seed 7`.
    """
    runs = sorted(_scripts_run_by_checks(assignment), key=lambda run: len(run[0]) > 1)
    sources = {**assignment.read_solution(assignment.files), **provided}
    programs = [
        name
        for name, text in sources.items()
        if name.endswith(".py") and re.search(r"(?m)^if __name__ ==", text)
    ]
    checked = [words[0] for words, _ in runs]
    commands: dict[str, Inputs] = {}
    for script in dict.fromkeys([*Goldens(assignment).scripts, *programs, *checked]):
        own = [run for run in runs if run[0][0] == script]
        has_operands = any(
            not w.startswith("-") for words, _ in own for w in words[1:2]
        )
        if not own or (script in provided and not has_operands):
            own.insert(0, ([script], {}))
        found = {shlex.join(["python", *words]): inputs for words, inputs in own}
        commands |= list(found.items())[:_MOST_FOR_A_SCRIPT]
    return commands | {"python": {}}


def _scripts_run_by_checks(
    assignment: Assignment,
) -> Iterator[tuple[list[str], Inputs]]:
    """Yield the words and the files of each `student.script(...)` that spells them out."""
    for path in sorted(assignment.checks.glob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Attribute(attr="script"), args=[_, *_]):
                    with suppress(ValueError):  # it is worked out as the check runs
                        yield _spelt_out(node)


def _spelt_out(call: ast.Call) -> tuple[list[str], Inputs]:
    words = [str(ast.literal_eval(word)) for word in call.args]
    given = [ast.literal_eval(k.value) for k in call.keywords if k.arg == "files"]
    files = given[0] if given and given[0] else {}
    return words, {name: text for name, text in files.items() if isinstance(text, str)}
