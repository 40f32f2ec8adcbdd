"""Choose the steps of a failing run that the stepper shows."""

from collections.abc import Sequence
from dataclasses import replace

from autograder._diagnosis.locating.effects import OddCall
from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.reruns import Reruns
from autograder._records import Diagnosis, Kind
from autograder._runner.child.messages import Step

_BEFORE, _AFTER = 15, 20


def with_moments(
    diagnosis: Diagnosis,
    run: FailingRun,
    odd: OddCall | None,
    steps: Sequence[Step],
    reruns: Reruns,
) -> Diagnosis:
    if not run.trace.count:
        return diagnosis
    focus = odd.event if odd else _focus(diagnosis, run)
    inside = (n for at, n in run.trace.ran.items() if run.program.place(at).function)
    first_call = min(inside, default=0)
    start = max(focus - _BEFORE, min(first_call, focus), 0)
    moments = reruns.moments(steps, run.trace, range(start, focus + _AFTER))
    opens_at = max(0, min(focus - start, len(moments) - 1))
    return replace(diagnosis, moments=moments, opens_at=opens_at)


def _focus(diagnosis: Diagnosis, run: FailingRun) -> int:
    """The last run of the blamed line, or the start of the blamed function's last call."""
    trace, program, place = run.trace, run.program, diagnosis.place
    last = trace.start + len(trace.events) - 1
    if not (place and place.line):
        return last
    at = place.file, place.line
    lines = {at}
    if program.definition(at):
        ran = [line for line in trace.ran if program.home(line) == at and line != at]
        lines = set(sorted(ran, key=trace.ran.__getitem__)[:1])
    elif at not in trace.ran:  # it is blamed for never running
        lines = {line for line in trace.ran if program.home(line) == program.home(at)}
    recent = [
        number
        for number, event in enumerate(trace.events, trace.start)
        if event.at in lines and not event.returned
    ]
    if recent and run.finding.kind is not Kind.LIMIT:
        return recent[-1]
    return max((trace.ran[line] for line in lines), default=last)
