"""Note which of the student's lines run, in order, and what each call does."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from .console import Console
from .effects import WatchedCall
from .snapshots import Seen, describe_briefly, snapshot

_MOST_EVENTS = 20_000
_MOST_REPORTED = 1500
_MOST_CALLS = 150


class Tracer:
    def __init__(
        self,
        console: Console,
        own: Mapping[str, str],
        files: Sequence[str],
        until: Sequence[str] = (),
        pictures: Sequence[int] = (),
    ) -> None:
        """The report ends where the lines of `until` have been printed, if they are.

        `pictures` are the numbers of the events at which to describe the variables.
        """
        self._console = console
        self._own = {path: name for path, name in own.items() if name in files}
        self._until, self._wanted = list(until), set(pictures)
        # Each is a file, a line, a step, a depth, and what was returned, if anything.
        self._events: list[tuple[str, int, int, int, str]] = []
        self._printed: list[tuple[int, str]] = []  # after how many events
        self._pictures: list[tuple[int, Any]] = []
        self._entered: dict[CodeType, int] = {}  # the first event in each function
        self._seen: Seen = {}
        self._known: set[int] = set()
        self._frames: list[FrameType] = []  # kept, so that no other gets the same id
        self._calls: list[dict[str, Any]] = []  # that the check itself made
        self._call: WatchedCall | None = None
        self._call_depth = 0
        self._most = max(pictures, default=_MOST_EVENTS) + 1
        self._step = self._depth = 0
        self._is_raising = False

    @contextmanager
    def watching(self, step: int) -> Iterator[None]:
        self._step = step
        settrace = sys.settrace

        def unless_by_a_debugger(function: Any) -> None:
            """doctest's debugger turns tracing off after each example."""
            if sys._getframe(1).f_globals.get("__name__") != "bdb":
                settrace(function)

        vars(sys)["settrace"] = unless_by_a_debugger
        settrace(self._on_call)
        try:
            yield
        finally:
            settrace(None)
            vars(sys)["settrace"] = settrace
            self._take_output()

    def _on_call(self, frame: FrameType, event: str, value: object) -> Any:
        code = frame.f_code
        # A comprehension is a call of its own on some versions of Python only.
        is_part_of_a_line = code.co_name.startswith("<") and code.co_name != "<module>"
        if code.co_filename not in self._own or is_part_of_a_line:
            return None
        self._depth += 1
        is_function = code.co_flags & inspect.CO_NEWLOCALS
        has_room = len(self._calls) < _MOST_CALLS and not self._wanted
        if is_function and has_room and not self._call:
            self._call = WatchedCall(frame, len(self._events))
            self._call_depth = self._depth
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, value: object) -> Any:
        number = len(self._events)
        if number >= self._most:
            sys.settrace(None)
            return None
        returned = ""
        if event == "return":
            returned = "(an error)" if self._is_raising else describe_briefly(value)
        else:
            self._is_raising = event == "exception"
        if event != "exception":
            self._take_output()
            file, line = self._own[frame.f_code.co_filename], frame.f_lineno or 0
            self._events.append((file, line, self._step, self._depth, returned))
            if frame.f_code.co_flags & inspect.CO_NEWLOCALS:
                self._entered.setdefault(frame.f_code, number)
            if number in self._wanted:
                self._frames.append(frame)
                picture = snapshot(frame, self._seen, self._known)
                self._pictures.append((number, picture))
        if event == "return" and self._call and self._depth == self._call_depth:
            call = self._call.ended(number, returned)
            self._calls.append(call | {"at": self._events[call["first"]][:2]})
            self._call = None
        self._depth -= event == "return"
        return self._on_event

    def _take_output(self) -> None:
        for _, _, text, _ in self._console.take():
            self._printed.append((len(self._events), text))

    def report(self) -> dict[str, Any]:
        if self._wanted:
            return {
                "pictures": [
                    (*self._events[number], *picture, self._output_before(number))
                    for number, picture in self._pictures
                ]
            }
        end = self._end()
        first_run: dict[tuple[str, int], int] = {}
        for number, event in enumerate(self._events[:end]):
            first_run.setdefault(event[:2], number)
        start = max(0, end - _MOST_REPORTED)
        return {
            "count": len(self._events),
            "ran": [(*place, number) for place, number in first_run.items()],
            "entered": [self._events[n][:2] for n in self._entered.values() if n < end],
            "start": start,
            "events": self._events[start:end],
            "prints": [count - 1 for count, _ in self._printed if start < count <= end],
            "calls": [call for call in self._calls if call["first"] < end],
        }

    def _end(self) -> int:
        """How many events it took to print the lines of `until`."""
        lines: list[str] = []
        unended = ""
        for count, text in self._printed if self._until else ():
            *ended, unended = (unended + text).split("\n")
            for line in filter(str.strip, ended):
                lines.append(line.rstrip())
                if lines[-len(self._until) :] == self._until:
                    return count
        return len(self._events)

    def _output_before(self, number: int) -> str:
        output = "".join(text for count, text in self._printed if count <= number)
        return "\n".join(output[-300:].split("\n")[-5:])
