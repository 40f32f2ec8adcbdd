"""Type a CASE.in into the solution, and write the line of a check that does the same."""

import shlex
import time
from collections.abc import Mapping
from pathlib import PurePosixPath

from autograder._authoring.trying_tests import (
    ROOM,
    FoundTest,
    is_hidden,
    solution_fails,
    solution_step,
    time_argument,
)
from autograder._checks.output.layout import tidy
from autograder._checks.proxy.loading import LoadedWork
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._runner.replies import Reply
from autograder._text import clip

_RERUNS_OF_CHANCE = 7  # since a coin may fall the same way twice


def try_case(
    work: LoadedWork, script: str, name: str, files: Mapping[str, bytes]
) -> FoundTest:
    stem = name.removesuffix(".in")
    answers = decode(files[name]).splitlines()
    try:
        argv = [script, *shlex.split(decode(files.get(f"{stem}.args", b"")))]
    except ValueError as error:
        raise UserError(f"{stem}.args: {error}.") from None

    def run(seed: int) -> tuple[Reply, dict[str, str | None]]:
        step = {"script": argv, "answers": answers, "seed": seed}
        reply = solution_step(work, step, name)
        return reply, work.run({"job": "written", "arguments": []})[0].value

    solution_step(work, {"code": "None"}, name)  # so that starting Python is not timed
    start = time.monotonic()
    reply, written = run(0)
    longer = time_argument(ROOM * (time.monotonic() - start))
    forms = _transcripts(reply)
    has_chance = any("random" in source for source in work.sources.values())
    for again, rewritten in map(run, range(1, 2 + _RERUNS_OF_CHANCE * has_chance)):
        if tidy(_transcripts(again)[0]) != tidy(forms[0]):
            raise UserError(
                f"The solution's output for {name} changes from run to run, so a correct "
                "program could be marked down. Have the program take its seed or the "
                "time as input, or test it with unittest and a mock."
            )
        written = {n: t if t == rewritten.get(n) else None for n, t in written.items()}
    out = files.get(f"{stem}.out")
    if out is not None and tidy(text := decode(out)) not in map(tidy, forms):
        shown = f"It prints {clip(forms[0])!r}, but {stem}.out has {clip(text)!r}."
        raise solution_fails(name, shown, reply)
    words = ", ".join(map(repr, argv))
    call = f"student.script({words}, answers={answers!r}{longer}).matches(strict=True)"
    call += "".join(f".writes({n!r})" for n, t in written.items() if t is not None)
    # A case says what to print. Its exit status counts only if there is nothing else.
    if reply.value[0] and not forms[-1].strip():
        call += ".fails()"
    title = f"The case {PurePosixPath(stem).name} gives the right output."
    return FoundTest(
        name, title, call, hidden=is_hidden(name), output=forms[0], written=written
    )


def _transcripts(reply: Reply) -> list[str]:
    """As a pipe gets it, as a terminal shows it, and without the prompts."""
    piped = shown = bare = ""
    for piece in reply.printed:
        shown += piece.text
        piped += "" if piece.typed else piece.text
        bare = bare[: bare.rfind("\n") + 1] if piece.typed else bare + piece.text
    return [piped, shown, bare]
