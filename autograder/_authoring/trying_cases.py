"""Type a CASE.in into the solution, and write the line of a check that does the same."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder._authoring.case_notes import SET_ORDER, uses_sets
from autograder._authoring.trying_tests import (
    ROOM,
    FoundTest,
    is_hidden,
    solution_fails,
    solution_step,
    time_argument,
)
from autograder._checks.output.chance import uses_chance
from autograder._checks.output.numbers import same_text
from autograder._checks.output.tokens import as_seen, tidy
from autograder._checks.proxy.loading import LoadedWork
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._runner.child.messages import Step
from autograder._runner.replies import Reply
from autograder._text import clip

_RERUNS_OF_CHANCE = 7  # since a coin may fall the same way twice


@dataclass(frozen=True)
class CaseOptions:
    exact: bool = False  # compare as an online judge does, and not as a teacher
    seed: int = 0  # from which `random` starts


def try_case(
    work: LoadedWork,
    script: str,
    name: str,
    files: Mapping[str, bytes],
    options: CaseOptions,
) -> FoundTest:
    stem = name.removesuffix(".in")
    answers = decode(files[name]).splitlines()
    try:
        argv = [script, *shlex.split(decode(files.get(f"{stem}.args", b"")))]
    except ValueError as error:
        raise UserError(f"{stem}.args: {error}.") from None

    def run(seed: int) -> tuple[Reply, dict[str, str | None]]:
        step: Step = {"script": argv, "answers": answers, "seed": seed}
        reply = solution_step(work, step, name)
        return reply, work.run({"job": "written", "arguments": []})[0].value

    solution_step(work, {"code": "None"}, name)  # so that starting Python is not timed
    start = work.budget.spent  # CPU time, which the machine's load does not stretch
    reply, written = run(options.seed)
    longer = time_argument(ROOM * (work.budget.spent - start))
    has_drawn = bool(work.run({"job": "draws", "arguments": []})[0].value)
    forms = _transcripts(reply)
    # Chance that no seed governs may take several runs to show.
    reruns = _RERUNS_OF_CHANCE if any(map(uses_chance, work.sources.values())) else 1
    for again, rewritten in map(run, [options.seed] * reruns):
        if tidy(_transcripts(again)[0]) != tidy(forms[0]):
            raise UserError(
                f"The solution's output for {name} changes from run to run, so a correct "
                "program could be marked down. Let it use the random module without "
                "seeding it, and take the time as input. Or test it with unittest and a mock."
            )
        written = {n: t if t == rewritten.get(n) else None for n, t in written.items()}
    out = files.get(f"{stem}.out")
    if out is not None and not _agrees(text := decode(out), forms):
        shown = f"It prints {clip(forms[0])!r}, but {stem}.out has {clip(text)!r}."
        if has_drawn:
            shown += (
                f" It uses random, here from the seed {options.seed}. Give the --seed that "
                f"{stem}.out was made with, or delete that file."
            )
        elif any(map(uses_sets, work.sources.values())):
            shown += f" {SET_ORDER}"
        raise solution_fails(name, shown, reply)
    words = ", ".join(map(repr, argv))
    seed = f", seed={options.seed}" if has_drawn else ""
    call = f"student.script({words}, answers={answers!r}{longer}{seed})"
    call += ".matches(exact=True)" if options.exact else ".matches()"
    call += "".join(f".writes({n!r})" for n, t in written.items() if t is not None)
    # A case says what to print. Its exit status counts only if there is nothing else.
    if reply.value[0] and not forms[-1].strip():
        call += ".fails()"
    title = f"The case {PurePosixPath(stem).name} gives the right output"
    title += f", after random.seed({options.seed})." if has_drawn else "."
    return FoundTest(
        name, title, call, hidden=is_hidden(name), output=forms[0], written=written
    )


def _agrees(text: str, forms: list[str]) -> bool:
    wanted, *printed = ("\n".join(tidy(as_seen(each))) for each in (text, *forms))
    return any(same_text(wanted, each) for each in printed)


def _transcripts(reply: Reply) -> list[str]:
    """As a pipe gets it, as a terminal shows it, and without the prompts."""
    piped = shown = bare = ""
    for piece in reply.printed:
        shown += piece.text
        piped += "" if piece.typed else piece.text
        bare = bare[: bare.rfind("\n") + 1] if piece.typed else bare + piece.text
    return [piped, shown, bare]
