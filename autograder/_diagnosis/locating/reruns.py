"""Run a check, or the steps that it recorded, again: traced, or on edited code."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from autograder._diagnosis.reading.facts import Line
from autograder._diagnosis.reading.program import Replacement
from autograder._records import Box, Code, Moment, Outcome, Place
from autograder._runner.child.edited_imports import Edit
from autograder._runner.child.messages import Request, Setup, Step
from autograder._runner.protocol import Answer, Message, Runner, Stopped, Watch
from autograder._text import clip


class Record(Protocol):
    """How a check ended, and the steps that it sent to the program."""

    @property
    def outcome(self) -> Outcome: ...

    @property
    def steps(self) -> Sequence[Step]: ...


RunCheck = Callable[[str, Runner], Record]
Answers = tuple[tuple[int, str], ...]  # for each step, a digest and any error's type

_T = TypeVar("_T")
RAISED = "(an error)"  # in place of what a call returned
_TURNS_OF_A_HANG = 20_000
_TURNS_OF_A_CHECK = 300_000
# In limits of one call. Tries are counted, so only very slow code ever meets this.
_MOST_TIME = 6


class TraceEvent(NamedTuple):
    at: Line
    step: int
    depth: int
    returned: str  # empty unless a function ended here


class TracedCall(NamedTuple):
    """A call that the check itself made, and what it did. Values are brief texts."""

    at: Line
    first: int  # the numbers of its first and last events
    last: int
    subject: int  # the same for calls on the same object, and 0 for a function
    arguments: tuple[str, ...]
    returned: str
    fields: Mapping[str, str]  # of that object, afterwards
    changed: tuple[str, ...]  # the fields that changed, or something that they lead to
    lost: tuple[str, ...]  # the plain values that the object no longer holds
    changed_arguments: bool


class Coverage(NamedTuple):
    lines: frozenset[Line] = frozenset()
    # Each call's def, and a digest of its arguments.
    calls: frozenset[tuple[Line, str]] = frozenset()


@dataclass(frozen=True)
class Trace:
    files: Collection[str]  # the others were stepped over
    turns: int  # that the run was allowed
    count: int  # of the events in the whole run
    ran: Mapping[Line, int]  # the number of the event at which each line first ran
    start: int  # the number of the first of `events`
    events: Sequence[TraceEvent]  # the last ones, up to where the failure showed
    entered: Collection[Line] = ()  # a line of each function that ran
    prints: Collection[int] = ()  # the numbers of the events that printed
    calls: Sequence[TracedCall] = ()


class EditingRunner:
    """A runner whose program has an edit in it. See child/edited_imports.py."""

    def __init__(self, runner: Runner) -> None:
        self.limits, self.python = runner.limits, runner.python
        self.edit = Edit(turns=0, changes=(), covers=())
        self.seconds = 0.0
        self._runner = runner

    def load(
        self,
        files: Mapping[str, bytes],
        setup: Setup,
        hidden: Mapping[str, bytes] | None = None,
    ) -> None:
        self._runner.load(files, setup, hidden)

    def restart(self) -> None:
        self._runner.restart()

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        return self._runner.parse(job, seconds, **arguments)

    def ask(
        self, request: Request, seconds: float, watch: Watch | None = None
    ) -> Answer:
        try:
            answer = self._runner.ask({**request, "edit": self.edit}, seconds, watch)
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

    def check(self, name: str, change: Replacement | None = None) -> Record:
        changes = [*self.kept, *filter(None, [change])]
        self._runner.edit = Edit(turns=_TURNS_OF_A_CHECK, changes=changes, covers=())
        return self._run_check(name, self._runner)

    def coverage(
        self,
        name: str,
        steps: Sequence[Step],
        files: Collection[str],
        *,
        hangs: bool,
    ) -> Coverage:
        """What these steps run, or without any, what the whole check runs."""
        turns = _TURNS_OF_A_HANG if hangs else _TURNS_OF_A_CHECK
        if steps:
            self._ask({"steps": steps}, turns, covers=[*files])
        else:
            self._runner.edit = Edit(turns=turns, changes=self.kept, covers=[*files])
            self._run_check(name, self._runner)
        reply = self._ask({"covered": True}, turns, is_fresh=False)
        return _read(reply, _read_coverage) or Coverage()

    def answers(
        self, steps: Sequence[Step], change: Replacement | None, turns: int
    ) -> Answers | None:
        """None if the program had to be stopped."""
        reply = self._ask({"steps": steps}, turns, change)
        return _read(reply, _read_answers)

    def trace(
        self,
        steps: Sequence[Step],
        files: Collection[str],
        until: Sequence[str],
        *,
        hangs: bool,
    ) -> Trace | None:
        request = {"steps": steps, "trace": {"files": [*files], "until": until}}
        # An endless print is stopped for its output, unless its turns end first.
        for turns in (_TURNS_OF_A_HANG if hangs else _TURNS_OF_A_CHECK, 500):
            if reply := self._ask(request, turns):
                return _read(reply, partial(_read_trace, files=files, turns=turns))
            if not self._was_stopped_for_output:
                break
        return None

    def moments(
        self, steps: Sequence[Step], trace: Trace, events: range
    ) -> tuple[Moment, ...]:
        request = {
            "steps": steps,
            "trace": {"files": [*trace.files], "pictures": [*events]},
        }
        reply = self._ask(request, trace.turns)
        moments = _read(reply, partial(_read_moments, steps=steps)) or ()
        return moments[: len(events)]

    def _ask(
        self,
        rerun: Message,
        turns: int,
        change: Replacement | None = None,
        covers: Sequence[str] = (),
        *,
        is_fresh: bool = True,
    ) -> Message | None:
        changes = [*self.kept, *filter(None, [change])]
        self._runner.edit = Edit(turns=turns, changes=changes, covers=covers)
        request: Request = {"rerun": rerun, "fresh": is_fresh}
        try:
            reply = self._runner.ask(request, self._runner.limits.cpu_seconds).message
        except Stopped as stopped:
            reply = {"stopped": stopped.reason}
        self._was_stopped_for_output = reply.get("stopped") == Code.OUTPUT
        if reply.get("stopped"):
            self._runner.restart()
            return None
        return reply


def last_session(record: Record) -> list[Step]:
    """The steps since the last fresh start, which is where a check shows its failure."""
    starts = [n for n, step in enumerate(record.steps) if step.get("fresh")]
    return list(record.steps[starts[-1] :]) if starts else []


def _read(reply: Message | None, reader: Callable[[Message], _T]) -> _T | None:
    """None if it has another shape. The student's process wrote it, and may be to blame."""
    try:
        return reader(reply) if reply else None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return None


def _read_answers(reply: Message) -> Answers | None:
    return (
        tuple((int(digest), str(error)) for digest, error in reply["answers"]) or None
    )


def _read_coverage(reply: Message) -> Coverage:
    found = [(_line(at), str(mark)) for *at, mark in reply["covered"]]
    return Coverage(
        frozenset(at for at, mark in found if not mark),
        frozenset((at, mark) for at, mark in found if mark),
    )


def _read_moments(reply: Message, steps: Sequence[Step]) -> tuple[Moment, ...]:
    return tuple(
        Moment(
            Place(_short(file), int(line), _short(function)),
            _call(steps[step]),
            _short(returned),
            _boxes(boxes[:10]),
            clip(str(output), 300),
        )
        for file, line, step, _, returned, function, boxes, output in reply["pictures"]
    )


def _read_trace(reply: Message, files: Collection[str], turns: int) -> Trace:
    ran = {_line(at): int(first) for *at, first in reply["ran"]}
    return Trace(
        files,
        turns,
        int(reply["count"]),
        ran,
        int(reply["start"]),
        [
            TraceEvent(_line(at), int(step), int(depth), _short(gave))
            for *at, step, depth, gave in reply["events"]
        ],
        {_line(at) for at in reply["entered"]},
        set(map(int, reply["prints"])),
        [
            TracedCall(
                _line(call["at"]),
                int(call["first"]),
                int(call["last"]),
                int(call["subject"]),
                tuple(map(_short, call["arguments"])),
                _short(call["returned"]),
                {_short(name): _short(v) for name, v in call["fields"].items()},
                tuple(map(_short, call["changed"])),
                tuple(map(_short, call["lost"])),
                bool(call["changed_arguments"]),
            )
            for call in reply["calls"]
        ],
    )


def _line(at: Any) -> Line:
    return str(at[0]), int(at[1])


def _short(text: object) -> str:
    return clip(str(text), 60)


def _call(step: Step) -> str:
    if "script" in step:
        return clip(" ".join(["python", *step["script"]]), 100)
    return clip(step.get("code", ""), 100)


def _boxes(boxes: Any) -> tuple[Box, ...]:
    def value(item: object) -> str | int:
        return item if type(item) is int and 0 < item < len(boxes) else _short(item)

    return tuple(
        Box(
            _short(title),
            tuple((_short(name), value(v)) for name, v in rows[:8]),
            tuple(map(_short, changed[:8])),
        )
        for title, rows, changed in boxes
    )
