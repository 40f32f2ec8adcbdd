"""Run recorded steps again and watch the student's calls, for `grade questions`.

A survey lists the calls and the lines that each ran. A close watch of a few of them
gives the variables before each line, and whatever came in from outside the program.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from types import FrameType, ModuleType
from typing import Any

from .console import Console
from .messages import CallName, Reply, Watching
from .object_graph import ObjectGraphs, is_data

_MOST_EVENTS = 4000  # in a survey
_MOST_CALLS = 12  # of one function, in a survey
_MOST_LINES = 70  # of one call
_MOST_STEPS = 400  # of one call, with those that it makes
_MOST_GLOBALS = 40
# Flags of a code object. `inspect` names them, but is slow for every child to import.
_FUNCTION = 0x1
_RESUMABLE = 0x20 | 0x80 | 0x200  # a generator or a coroutine
# What these give follows from what they are given, so a student can work it out.
_PREDICTABLE = frozenset(
    [
        "abc",
        "bisect",
        "builtins",
        "collections",
        "copy",
        "dataclasses",
        "enum",
        "functools",
        "heapq",
        "itertools",
        "json",
        "math",
        "operator",
        "re",
        "statistics",
        "string",
        "textwrap",
        "types",
        "typing",
    ]
)
_UNPREDICTABLE = ("open", "id", "hash", "eval", "exec", "globals", "locals", "vars")
_MACHINERY = ("importlib", "frozen_importlib", "encodings", "codecs", "sitebuiltins")


def watch(
    request: Watching,
    take_step: Callable[..., Reply],
    console: Console,
    own: Mapping[str, str],
) -> Reply:
    """Describe the calls that are named. If none is, make a survey."""
    steps, calls = request
    watcher = _CloseWatch(own, console, calls) if calls else _Survey(own)
    sys.settrace(watcher.on_call)
    try:
        soiled = [take_step(step, brief=False)["soiled"] for step in steps]
    finally:
        sys.settrace(None)
        sys.setprofile(None)
        console.take()
    return {"answers": watcher.calls, "soiled": any(soiled)}


class _Watcher:
    def __init__(self, own: Mapping[str, str]) -> None:
        self.calls: list[dict[str, Any]] = []
        self._own = own
        self._counts: Counter[tuple[str, str]] = Counter()

    def _name(self, frame: FrameType) -> CallName | None:
        """Count the call, if it is of the student's own function or script."""
        code = frame.f_code
        if not (file := self._own.get(code.co_filename)) or code.co_flags & _RESUMABLE:
            return None
        if code.co_name == "<module>":
            if frame.f_globals.get("__name__") != "__main__":
                return None
        elif code.co_name.startswith("<") or not code.co_flags & _FUNCTION:
            return None  # a comprehension, a lambda or the body of a class
        self._counts[file, code.co_qualname] += 1
        return file, code.co_qualname, self._counts[file, code.co_qualname] - 1


class _Survey(_Watcher):
    def __init__(self, own: Mapping[str, str]) -> None:
        super().__init__(own)
        self._events = 0
        self._open: list[list[int]] = []  # the lines so far of each call under way

    def on_call(self, frame: FrameType, event: str, value: object) -> Any:
        if not (name := self._name(frame)):
            return None
        self._open.append([])
        if name[2] < _MOST_CALLS:
            self.calls.append(
                {"name": name, "depth": len(self._open), "lines": self._open[-1]}
            )
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, value: object) -> Any:
        self._events += 1
        if self._events > _MOST_EVENTS:
            sys.settrace(None)
        elif event == "return":
            self._open.pop()
        elif event == "line" and len(self._open[-1]) < _MOST_LINES:
            self._open[-1].append(frame.f_lineno)
        return self._on_event


class _CloseWatch(_Watcher):
    def __init__(
        self, own: Mapping[str, str], console: Console, wanted: Iterable[CallName]
    ) -> None:
        super().__init__(own)
        self._console = console
        self._wanted = {tuple(name) for name in wanted}
        self._graphs = ObjectGraphs()
        self._frame: FrameType | None = None  # of the call that is being watched
        self._is_outside = False
        self._steps = 0
        self._raised = ""

    @property
    def _moment(self) -> dict[str, Any]:
        moment: dict[str, Any] = self.calls[-1]["moments"][-1]
        return moment

    def on_call(self, frame: FrameType, event: str, value: object) -> Any:
        name, code = self._name(frame), frame.f_code
        if not self._frame:
            return self._begin(frame, name) if name in self._wanted else None
        if self._is_outside:
            return None
        if file := self._own.get(code.co_filename):
            if [file, code.co_firstlineno] not in self._moment["entered"]:
                self._moment["entered"].append([file, code.co_firstlineno])
            return self._on_inner_event
        caller, module = frame.f_back, _top_name(frame.f_globals.get("__name__"))
        is_generated = code.co_filename == "<string>"  # as by a dataclass
        if not caller or caller.f_code.co_filename not in self._own:
            return None
        if is_generated or module in _PREDICTABLE:
            return None
        return self._leave(frame, caller, module)

    def _begin(self, frame: FrameType, name: CallName | None) -> Any:
        self._frame, self._steps, self._raised = frame, 0, ""
        self._console.take()
        self.calls.append(
            {"name": name, "line": frame.f_code.co_firstlineno, "moments": []}
        )
        self._add_moment(frame, 0)
        sys.setprofile(self._on_builtin)
        return self._on_event

    def _end(self) -> None:
        self._frame = None
        sys.setprofile(None)
        if len(self.calls) == len(self._wanted):
            sys.settrace(None)

    def _on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        if frame is not self._frame:
            return None
        if event == "exception":
            self._raised = value[0].__name__
            return self._on_event
        self._moment["console"] += [piece[2:] for piece in self._console.take()]
        if event == "return":
            self._raised = self._raised if value is None else ""
            self._add_moment(frame, 0, {"return": value})
            self.calls[-1] |= {"ended": True, "raised": self._raised}
            self._end()
        elif len(self.calls[-1]["moments"]) > _MOST_LINES:
            self._end()
        else:
            self._raised = ""
            self._add_moment(frame, frame.f_lineno)
        return self._on_event

    def _add_moment(
        self, frame: FrameType, line: int, more: Mapping[str, object] = {}
    ) -> None:
        shared = (
            (name, value)
            for name, value in frame.f_globals.items()
            if is_data(value) and not name.startswith("__")
        )
        own = {} if frame.f_locals is frame.f_globals else frame.f_locals
        variables = {**dict(islice(shared, _MOST_GLOBALS)), **own, **more}
        variables["sys.argv"] = sys.argv
        self.calls[-1]["moments"].append(
            {
                "line": line,
                "state": self._graphs.of(variables),
                # The rest is what happens from here to the next moment.
                "steps": 0,
                "entered": [],
                "console": [],
                "outside": [],
                "is_predictable": True,
            }
        )

    def _on_inner_event(self, frame: FrameType, event: str, value: object) -> Any:
        if self._frame and event == "line":
            self._moment["steps"] += 1
            self._steps += 1
            if self._steps > _MOST_STEPS:
                self._end()
        return self._on_inner_event if self._frame else None

    def _on_builtin(self, frame: FrameType, event: str, function: Any) -> None:
        """Notice a file, a clock or the like, whose answers a trace cannot see."""
        is_own = frame.f_code.co_filename in self._own
        if event == "c_call" and is_own and not self._is_outside:
            self._moment["is_predictable"] &= _is_predictable(function)

    def _leave(self, frame: FrameType, caller: FrameType, module: str) -> Any:
        """Skip a call into other people's code, and note only what it gives."""
        code, moment = frame.f_code, self._moment
        is_machinery = module in _MACHINERY or frame.f_globals is _CONSOLE
        names = code.co_varnames[: code.co_argcount]
        arguments = {name: frame.f_locals.get(name) for name in names}
        receiver = arguments.pop("self", None)
        before = None if is_machinery else self._graphs.of(arguments)
        span = next(islice(caller.f_code.co_positions(), caller.f_lasti // 2, None))
        raised = ""
        moment["console"] += [piece[2:] for piece in self._console.take()]

        def on_event(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal raised
            if event == "exception":
                raised = value[0].__name__
            elif event == "line":
                raised = ""
            else:
                self._is_outside = False
            if event == "return" and not is_machinery:
                given = receiver if code.co_name == "__init__" else value
                moment["is_predictable"] &= before == self._graphs.of(arguments)
                moment["outside"].append(
                    {
                        "file": self._own[caller.f_code.co_filename],
                        "span": span,
                        "receiver": (
                            "" if receiver is given else type(receiver).__name__
                        ),
                        "result": self._graphs.of({"return": given}),
                        "raised": raised if value is None else "",
                        "prints": bool(self._console.take()),
                    }
                )
            return on_event

        self._is_outside = True
        return on_event


_CONSOLE = vars(sys.modules[Console.__module__])


def _top_name(module: object) -> str:
    return str(module).partition(".")[0].lstrip("_")


def _is_predictable(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if owner is sys.stdin or function.__name__ == "input":
        # What is typed is noted, unless a test has put a file in the keyboard's place.
        keyboard = getattr(getattr(sys.stdin, "buffer", None), "raw", None)
        return type(keyboard).__module__ == Console.__module__
    if type(owner) is ModuleType or owner is None:
        module = _top_name(function.__module__ or "builtins")
        return module in _PREDICTABLE and function.__name__ not in _UNPREDICTABLE
    if owner is sys.stdout or owner is sys.stderr:
        return True
    kind = owner if issubclass(type(owner), type) else type(owner)
    return _top_name(kind.__module__) in _PREDICTABLE
