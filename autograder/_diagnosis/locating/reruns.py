"""Run a check, or the steps that it recorded, again: traced, or on edited code."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from autograder._diagnosis.locating.reading import Line, Replacement
from autograder._records import Box, Code, Moment, Outcome, Place
from autograder._runner.protocol import Answer, Message, Runner, Stopped
from autograder._text import clip


class Record(Protocol):
    """How a check ended, and the steps that it sent to the program."""

    @property
    def outcome(self) -> Outcome: ...

    @property
    def steps(self) -> Sequence[Message]: ...


RunCheck = Callable[[str, Runner], Record]
Answers = tuple[tuple[int, str], ...]  # for each step, a digest and any error's type

_TURNS_OF_A_HANG = 20_000
_TURNS_OF_A_CHECK = 300_000
# In limits of one call. Tries are counted, so only very slow code ever meets this.
_MOST_TIME = 6


class TraceEvent(NamedTuple):
    at: Line
    step: int
    depth: int
    returned: str  # empty unless a function ended here


@dataclass(frozen=True)
class Trace:
    files: Collection[str]  # the others were stepped over
    turns: int  # that the run was allowed
    count: int  # of the events in the whole run
    ran: Mapping[Line, int]  # the number of the event at which each line first ran
    start: int  # the number of the first of `events`
    events: Sequence[TraceEvent]  # the last ones, up to where the failure showed


class EditingRunner:
    """A runner whose program has an edit in it. See child/edited_imports.py."""

    def __init__(self, runner: Runner) -> None:
        self.limits, self.python = runner.limits, runner.python
        self.edit: Message = {}
        self.seconds = 0.0
        self._runner = runner

    def load(self, files: Mapping[str, bytes], setup: Message) -> None:
        self._runner.load(files, setup)

    def restart(self) -> None:
        self._runner.restart()

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        return self._runner.parse(job, seconds, **arguments)

    def ask(self, request: Message, seconds: float) -> Answer:
        try:
            answer = self._runner.ask(request | {"edit": self.edit}, seconds)
        except Stopped as stopped:
            self.seconds += stopped.seconds
            raise
        self.seconds += answer.seconds
        return answer


class Reruns:
    def __init__(self, runner: Runner, run_check: RunCheck) -> None:
        self._runner = EditingRunner(runner)
        # Changes that mended earlier causes. A later one must work together with them.
        self.kept: list[Replacement] = []
        self._run_check = run_check
        self._was_stopped_for_output = False

    @property
    def is_out_of_time(self) -> bool:
        return self._runner.seconds > _MOST_TIME * self._runner.limits.cpu_seconds

    def check(self, name: str, change: Replacement) -> Record:
        self._runner.edit = {
            "turns": _TURNS_OF_A_CHECK,
            "changes": [*self.kept, change],
        }
        return self._run_check(name, self._runner)

    def answers(
        self, steps: Sequence[Message], change: Replacement | None, turns: int
    ) -> Answers | None:
        """None if the program had to be stopped."""
        reply = self._ask(
            {"steps": steps}, turns, [*self.kept, *filter(None, [change])]
        )
        return tuple((a, b) for a, b in reply["answers"]) if reply else None

    def trace(
        self,
        steps: Sequence[Message],
        files: Collection[str],
        until: Sequence[str],
        *,
        hangs: bool,
    ) -> Trace | None:
        request = {"steps": steps, "trace": {"files": [*files], "until": until}}
        # An endless print is stopped for its output, unless its turns end first.
        for turns in (_TURNS_OF_A_HANG if hangs else _TURNS_OF_A_CHECK, 500):
            if reply := self._ask(request, turns):
                return Trace(
                    files,
                    turns,
                    int(reply["count"]),
                    {(str(f), int(n)): int(first) for f, n, first in reply["ran"]},
                    int(reply["start"]),
                    [
                        TraceEvent(
                            (str(f), int(n)), int(step), int(depth), _short(gave)
                        )
                        for f, n, step, depth, gave in reply["events"]
                    ],
                )
            if not self._was_stopped_for_output:
                break
        return None

    def moments(
        self, steps: Sequence[Message], trace: Trace, events: range
    ) -> tuple[Moment, ...]:
        request = {
            "steps": steps,
            "trace": {"files": [*trace.files], "pictures": [*events]},
        }
        reply = self._ask(request, trace.turns)
        pictures = reply["pictures"][: len(events)] if reply else ()
        return tuple(
            Moment(
                Place(_short(file), int(line), _short(function)),
                _call(steps[step]),
                _short(returned),
                _boxes(boxes[:10]),
                clip(str(output), 300),
            )
            for file, line, step, _, returned, function, boxes, output in pictures
        )

    def _ask(
        self, rerun: Message, turns: int, changes: Sequence[Replacement] = ()
    ) -> Message | None:
        self._runner.edit = {"turns": turns, "changes": changes}
        request = {"rerun": rerun, "fresh": True}
        try:
            reply = self._runner.ask(request, self._runner.limits.cpu_seconds).message
        except Stopped as stopped:
            reply = {"stopped": stopped.reason}
        self._was_stopped_for_output = reply.get("stopped") == Code.OUTPUT
        if reply.get("stopped"):
            self._runner.restart()
            return None
        return reply


def last_session(record: Record) -> list[Message]:
    """The steps since the last fresh start, which is where a check shows its failure."""
    starts = [n for n, step in enumerate(record.steps) if step.get("fresh")]
    return list(record.steps[starts[-1] :]) if starts else []


def _short(text: object) -> str:
    return clip(str(text), 60)


def _call(step: Message) -> str:
    if "script" in step:
        return clip(" ".join(["python", *step["script"]]), 100)
    return clip(step.get("code", ""), 100)


def _boxes(boxes: Any) -> tuple[Box, ...]:
    def value(item: object) -> str | int:
        return item if type(item) is int and 0 < item < len(boxes) else _short(item)

    return tuple(
        Box(_short(title), tuple((_short(name), value(v)) for name, v in rows[:8]))
        for title, rows in boxes
    )
