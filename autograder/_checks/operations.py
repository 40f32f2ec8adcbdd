"""Compare an object with the solution's over many orders of calls.

Students have no solution to run, so its answers are a golden. Every short sequence is
tried, shortest first, so a failure that is shown is as short as any can be.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, product
from random import Random
from typing import Any, NoReturn

from autograder._checks.check_run import CheckRun
from autograder._checks.failure import Failure
from autograder._checks.sending import source_of
from autograder._checks.session import PromptSession
from autograder._errors import UserError
from autograder._records import Finding, Kind

Operations = Mapping[str, Sequence[object]]
Calls = list[tuple[str, str]]  # each method's name, and the source of its arguments

_LONG_RUNS, _LONG_RUN = 4, 24
_MOST_SEQUENCES, _AT_ONCE = 2000, 32


def compare_operations(
    run: CheckRun,
    random: Random,
    kind: str,
    operations: Operations,
    looks: Sequence[str],
    links: Sequence[str],
    depth: int,
) -> None:
    if len(operations) ** depth > _MOST_SEQUENCES or 0 < len(links) < 3:
        raise UserError(
            f"like_solution takes at most {_MOST_SEQUENCES} orders of calls, so lower its "
            "depth; and its links are the names of at least three fields."
        )
    orders = [*product(operations, repeat=depth)]
    orders += [
        (*random.choices([*operations], k=_LONG_RUN),) for _ in range(_LONG_RUNS)
    ]
    sequences = [list(_with_arguments(order, operations)) for order in orders]
    seen: list[Any] = []
    with run.session.unnoted():
        for start in range(0, len(sequences), _AT_ONCE):
            arguments = [kind, sequences[start : start + _AT_ONCE], looks, links]
            seen += run.session.send({"job": "observe", "arguments": arguments}, kind)
    golden = run.golden("".join(f"{json.dumps(rows)}\n" for rows in seen))
    differences = [
        (calls[: count + 1], wanted, got)
        for calls, line, rows in zip(sequences, golden.splitlines(), seen, strict=True)
        for count, (wanted, got) in enumerate(zip(json.loads(line), rows, strict=False))
        if wanted != got
    ]
    if differences:
        calls, wanted, got = min(differences, key=lambda each: len(each[0]))
        _fail(run, kind, calls, ["", *["links"] * bool(links), *looks], wanted, got)


def _with_arguments(
    order: Sequence[str], operations: Operations
) -> Iterator[tuple[str, str]]:
    supplies = {name: cycle(values or [()]) for name, values in operations.items()}
    for name in order:
        value = next(supplies[name])
        values = value if isinstance(value, tuple) else (value,)
        yield name, ", ".join(source_of(each, lambda _: "") for each in values)


def _fail(
    run: CheckRun,
    kind: str,
    calls: Calls,
    views: list[str],
    wanted: list[str],
    got: list[str],
) -> NoReturn:
    """Make the calls again one by one, so that the student sees them as a session."""
    view, right, wrong = next(
        t for t in zip(views, wanted, got, strict=False) if t[1] != t[2]
    )
    run.sessions.append(session := PromptSession(run.work))
    module, _, name = kind.rpartition(".")
    subject = session.source_of(
        session.run(f"from {module} import {name}", name=name)()
    )
    steps = [f"{subject}.{method}({arguments})" for method, arguments in calls]
    steps += [view.format(subject)] if view not in ("", "links") else []
    for count, code in enumerate(steps, 1):
        try:
            session.run(code)
        except Failure as failure:
            is_the_fault = count == len(steps) and view != "links"
            if is_the_fault or failure.finding.kind is not Kind.ERROR:
                raise
    method = calls[-1][0]
    place = run.sources.find(method)
    if view == "links":
        picture = f"It should be:\n{right}\nYours is:\n{wrong}"
        summary = f"After {method}, the nodes are linked wrongly."
        raise Failure(Finding(Kind.WRONG, summary, place=place, picture=picture))
    summary = (
        f"After {method}, {steps[-1]} is wrong."
        if view
        else f"{steps[-1]} gave the wrong answer."
    )
    raise Failure(
        Finding(Kind.WRONG, summary, place=place, expected=right, actual=wrong)
    )
