"""Run one line of Python beside the student's code, and report what happened."""

import _thread
import builtins
import contextlib
import os
import random
import site
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NoReturn

from .bytecode import compile_line, unpack
from .console import Console
from .modules import Modules
from .values import Variables

Message = dict[str, Any]


class Interpreter:
    def __init__(self, send: Callable[[Message], None]) -> None:
        self._send = send
        self._end = os._exit
        self._console = Console(self._stop)
        self._modules = Modules()
        self._own_files: set[str] = set()
        self._variables = Variables(brief=False)
        self._home = Path.cwd()
        self._threads = _thread._count()
        self._spare = bytes(4 * 2**20)  # given up to report that memory has run out
        site.setquit()
        vars(time).update(sleep=lambda seconds: None)
        vars(os).update(system=lambda command: 0, _exit=lambda n: self._stop("exit"))
        sys.argv[:] = ["program"]
        sys.breakpointhook = _refuse_breakpoint
        self._builtins = dict(vars(builtins))

    def run(self, request: Message) -> Message:
        self._console.limit = request.get("output_kb", 0) * 1024
        if "files" in request:
            self._modules.load(**request["files"])
            self._own_files = set(request["own"])
        if "checks" in request:
            return {"answers": [self._run_all(unpack(c)) for c in request["checks"]]}
        if request.get("fresh"):
            self._start_afresh(brief=False)
        self._console.importing = request.get("importing", False)
        name, answers = request.get("name", ""), request.get("answers", [])
        reply = self._step(request["code"], name, answers)
        return reply | {"printed": self._console.take()}

    def _run_all(self, steps: list[Any]) -> str:
        """Give only what two programs that behave alike would have in common."""
        answers = []
        for fresh, code, name, typed in steps:
            if fresh:
                self._start_afresh(brief=True)
            reply = self._step(code, name, typed)
            if reply["threads"]:
                self._stop("threads")
            if error := reply.get("error"):
                error = error["type"], error["builtin"], error["message"]
            answers.append((reply.get("value"), error, self._console.take_plain()))
        return repr(answers)  # as text, in which 1 is not True

    def _step(self, code: CodeType | str, name: str, answers: list[str]) -> Message:
        self._console.answers = answers
        reply: Message = {}
        namespace = self._variables.namespace
        try:
            value = eval(
                compile_line(code) if isinstance(code, str) else code, namespace
            )
            reply["value"] = self._variables.describe(namespace.get(name, value), name)
        except BaseException as error:
            if _is_out_of_memory(error):
                del self._spare
                self._stop("memory", traceback.walk_tb(error.__traceback__))
            reply["error"] = self._describe(error)
        with contextlib.suppress(Exception):
            sys.stdout.flush()  # it may be a buffered stream of the student's
        reply["threads"] = _thread._count() > self._threads
        return reply

    def _start_afresh(self, *, brief: bool) -> None:
        vars(builtins).update(self._builtins)
        sys.setrecursionlimit(1000)
        os.chdir(self._home)
        random.seed(0)  # so that even a program which uses `random` has one mark
        self._modules.forget()
        self._variables = Variables(brief)
        self._console.reset(None if brief else self._own_files)

    def _stop(
        self, reason: str, frames: Iterable[tuple[FrameType, int]] | None = None
    ) -> NoReturn:
        frames = frames or reversed(list(traceback.walk_stack(sys._getframe())))
        self._send({"stopped": reason, "frames": self._places(frames)})
        self._end(0)

    def _places(self, frames: Iterable[tuple[FrameType, int]]) -> list[Any]:
        places = (
            (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in frames
            if frame.f_code.co_filename in self._modules.files
        )
        return list(deque(dict.fromkeys(places), 20))

    def _describe(self, error: BaseException) -> Message:
        steps = list(traceback.walk_tb(error.__traceback__))
        frames = self._places(steps)
        message, name, nearby = "", "", []
        with contextlib.suppress(Exception):  # any of this can run the student's code
            message = str(error)
            if isinstance(error, SyntaxError):
                message = error.msg
                if error.filename in self._modules.files:
                    frames.append((error.filename, error.lineno or 0, ""))
            elif isinstance(error, AttributeError):
                name, nearby = error.name or "", dir(error.obj)
            elif isinstance(error, NameError):
                frame = steps[-1][0]
                name = error.name or ""
                nearby = [*frame.f_locals, *frame.f_globals]
                if "self" in frame.f_locals:
                    nearby += [f"self.{each}" for each in dir(frame.f_locals["self"])]
            elif isinstance(error, ImportError):
                name = error.name or ""
        kinds = type(error).__mro__
        return {
            "type": kinds[0].__name__,
            "builtin": next(k.__name__ for k in kinds if k.__module__ == "builtins"),
            "message": message[:500],
            "frames": frames,
            "name": name,
            "nearby": [each for each in nearby if not each.endswith("__")][:300],
        }


def _is_out_of_memory(error: BaseException) -> bool:
    if type(error) is SystemError:  # how Python says that it has no room for a frame
        return "without" in str(error.args) and "exception" in str(error.args)
    return isinstance(error, MemoryError)


def _refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("breakpoint() waits for a person at a debugger. Remove it")
