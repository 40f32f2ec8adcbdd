"""Describe an exception, and the program's own frames, as plain data."""

import contextlib
import sys
import traceback
from collections import deque
from collections.abc import Container, Iterable, Mapping
from types import FrameType, ModuleType
from typing import Any

from .messages import Error, Reply
from .values import lineage_of

Frames = Iterable[tuple[FrameType, int]]


def places(frames: Frames, files: Mapping[str, str]) -> list[Any]:
    found = (
        (files[frame.f_code.co_filename], line or 0, frame.f_code.co_name)
        for frame, line in frames
        if frame.f_code.co_filename in files
    )
    return list(deque(dict.fromkeys(found), 20))


def describe_stop(
    reason: str,
    frames: Frames | None,
    lasting: Container[FrameType],
    files: Mapping[str, str],
) -> Reply:
    """Without `frames`, they are the calls now under way."""
    steps = list(frames or reversed(list(traceback.walk_stack(sys._getframe()))))
    return {
        "stopped": reason,
        "frames": places(steps, files),
        "lasting": places((step for step in steps if step[0] in lasting), files),
    }


def describe_exception(error: BaseException, files: Mapping[str, str]) -> Error:
    steps = list(traceback.walk_tb(error.__traceback__))
    frames = places(steps, files)
    message, name, nearby = "", "", []
    with contextlib.suppress(Exception):  # any of this can run the student's code
        message = str(error)
        if isinstance(error, SyntaxError):
            message = error.msg
            if error.filename and error.filename in files:
                frames.append((files[error.filename], error.lineno or 0, ""))
        elif isinstance(error, AttributeError):
            name, nearby = error.name or "", dir(error.obj)
        elif isinstance(error, NameError):
            frame = steps[-1][0]
            name = error.name or ""
            nearby = [*frame.f_locals, *frame.f_globals]
            if "self" in frame.f_locals:
                nearby += [f"self.{each}" for each in dir(frame.f_locals["self"])]
            nearby[:0] = [
                f"{alias}.{name}"
                for alias, module in frame.f_globals.items()
                if isinstance(module, ModuleType) and name in vars(module)
            ]
        elif isinstance(error, ImportError):
            name = error.name or ""
    kinds = type(error).__mro__
    return {
        "type": kinds[0].__name__,
        "builtin": next(k.__name__ for k in kinds if k.__module__ == "builtins"),
        "lineage": lineage_of(type(error)),
        "message": message[:500],
        "frames": frames,
        "name": name,
        "nearby": [each for each in nearby if not each.endswith("__")][:300],
    }


def is_out_of_memory(error: BaseException) -> bool:
    if type(error) is SystemError:  # how Python says that it has no room for a frame
        return "without" in str(error.args) and "exception" in str(error.args)
    return isinstance(error, MemoryError)
