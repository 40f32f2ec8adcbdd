"""Run one line of Python beside the student's code, and report what happened."""

import _thread
import builtins
import contextlib
import functools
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

from .console import Console
from .modules import Modules
from .values import Variables

Message = dict[str, Any]


class Interpreter:
    def __init__(
        self, limits: dict[str, float], send: Callable[[Message], None]
    ) -> None:
        self._send = send
        self._end = os._exit
        self._console = Console(int(limits["output_kb"] * 1024), self._stop)
        self._modules = Modules()
        self._own_files: set[str] = set()
        self._variables = Variables()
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
        if "files" in request:
            self._modules.load(request["files"], request["skip"], request["extras"])
            self._own_files = set(request["own"])
        if "steps" in request:
            return self._run_all(request["steps"])
        return self._step(request, brief=False)

    def _run_all(self, steps: list[Message]) -> Message:
        """Give only what two programs that behave alike would have in common."""
        answers = []
        for step in steps:
            reply = self._step(step, brief=True)
            if reply["threads"]:
                return {}
            error = reply.get("error", {})
            raised = [error.get(key) for key in ("type", "builtin", "message")]
            printed = "".join(text for _, _, text in reply["printed"])
            answers.append((reply.get("value"), raised, printed))
        return {"answers": repr(answers)}  # as text, in which 1 is not True

    def _step(self, request: Message, *, brief: bool) -> Message:
        if request.get("fresh"):
            self._start_afresh()
        self._console.own_files = () if brief else self._own_files
        self._console.answers = request.get("answers", [])
        self._console.importing = request.get("importing", False)
        reply: Message = {}
        namespace = self._variables.namespace
        try:
            value = eval(_compiled(request["code"]), namespace)
            name = request.get("name", "")
            value = namespace.get(name, value)
            reply["value"] = self._variables.describe(value, name, brief)
        except BaseException as error:
            if _is_out_of_memory(error):
                del self._spare
                self._stop("memory", traceback.walk_tb(error.__traceback__))
            reply["error"] = self._describe(error)
        with contextlib.suppress(Exception):
            sys.stdout.flush()  # it may be a buffered stream of the student's
        reply["printed"] = self._console.take()
        reply["threads"] = _thread._count() > self._threads
        return reply

    def _start_afresh(self) -> None:
        vars(builtins).update(self._builtins)
        sys.setrecursionlimit(1000)
        os.chdir(self._home)
        random.seed(0)  # so that even a program which uses `random` has one mark
        self._modules.forget()
        self._variables = Variables()
        self._console.reset()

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


@functools.lru_cache(maxsize=500)
def _compiled(code: str) -> CodeType:
    try:
        return compile(code, "<check>", "eval")
    except SyntaxError:
        return compile(code, "<check>", "exec")


def _is_out_of_memory(error: BaseException) -> bool:
    if type(error) is SystemError:  # how Python says that it has no room for a frame
        return "without" in str(error.args) and "exception" in str(error.args)
    return isinstance(error, MemoryError)


def _refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("breakpoint() waits for a person at a debugger. Remove it")
