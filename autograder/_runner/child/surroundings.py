"""The few ways in which the child differs from plain Python, and their repair.

Every check shares one process, so whatever a program may change here is put back.
"""

import _thread
import atexit
import builtins
import errno
import math
import os
import random
import re
import signal
import site
import sys
import threading
import time
import warnings
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from .console import Console
from .guard import Guard

_CLOCKS = ("time", "monotonic", "perf_counter")
_TIDIES_THE_SCREEN = re.compile(
    r"(cls|clear|color|title|pause|chcp|mode)\b[^;&]*|", re.I
)
# They set a mode or a time in passing, and nothing that they do depends on it.
_COPIERS = ("copymode", "copystat", "touch", "_chmod", "_resetperms")


class Clocks:
    """Takes over those of the time module, so that a sleep can be skipped."""

    def __init__(self) -> None:
        self._slept = 0.0
        vars(time).update({name: self._ahead(getattr(time, name)) for name in _CLOCKS})

    def move_on(self, seconds: float) -> None:
        self._slept += seconds

    def _ahead(self, real: Callable[[], float]) -> Callable[[], float]:
        return lambda *_: real() + self._slept


class Surroundings:
    def __init__(
        self, console: Console, guard: Guard, exit: Callable[[int], NoReturn]
    ) -> None:
        self._console, self._guard = console, guard
        self._threads = _thread._count()
        self._clocks = Clocks()
        self._real_sleep, self._real_write = time.sleep, os.write
        site.setquit()
        site.sethelper()
        _thread.stack_size(2**21)  # a thread's whole stack counts as memory
        sys.breakpointhook = _refuse_breakpoint
        vars(time)["sleep"] = self._sleep
        vars(os).update(
            system=self._system,
            write=self._write,
            chmod=self._skipping(os.chmod),
            utime=self._skipping(os.utime),
            rename=between_folders(os.rename, guard),
            replace=between_folders(os.replace, guard),
            get_terminal_size=self._without_terminal(os.get_terminal_size),
            _exit=exit,
        )
        self._home = str(Path.cwd())
        self._environment = dict(os.environ)
        self._raw_environment = dict(vars(os.environ)["_data"])
        self._filters, self._finders = list(warnings.filters), list(sys.meta_path)
        self._namespaces = [
            (vars(module), dict(vars(module)))
            for module in (builtins, math, os, random, time)
        ]

    @property
    def has_new_threads(self) -> bool:
        """Or had them at the end of a script, which then ended the main one."""
        has_ended = vars(threading).get("_SHUTTING_DOWN", False)
        return _thread._count() > self._threads or bool(has_ended)

    def reset(self, seed: int) -> None:
        for namespace, original in self._namespaces:
            namespace.update(original)
            if len(namespace) > len(original):
                for name in namespace.keys() - original.keys():
                    del namespace[name]
        if vars(os.environ)["_data"] != self._raw_environment:  # much the quickest
            os.environ.clear()
            os.environ.update(self._environment)
        os.chdir(self._home)
        vars(warnings)["filters"][:] = self._filters
        sys.argv, sys.meta_path = ["program"], self._finders.copy()
        sys.excepthook = sys.__excepthook__
        sys.setrecursionlimit(1000)
        atexit._clear()
        if alarm := getattr(signal, "alarm", None):
            alarm(0)
        if decimal := sys.modules.get("decimal"):
            decimal.setcontext(decimal.DefaultContext)
        if events := sys.modules.get("asyncio.events"):
            vars(events)["_event_loop_policy"] = None
        random.seed(seed)  # so that even a program which uses `random` has one mark

    def _sleep(self, seconds: float) -> None:
        """Move the clocks on instead, unless a thread or an alarm is counting on it."""
        timer = getattr(signal, "getitimer", lambda which: (0, 0))
        if self.has_new_threads or timer(0)[0] or not seconds >= 0:
            self._real_sleep(seconds)
        else:
            self._clocks.move_on(seconds)
            if "datetime" in sys.modules and self._names_datetime:
                self._guard.note("system", "time.sleep, timed by datetime")

    @cached_property
    def _names_datetime(self) -> bool:
        """Its clock cannot be moved. A package's use of it does not count."""
        files = filter(Path.is_file, Path(self._home).rglob("*.py"))
        return any(b"datetime" in file.read_bytes() for file in files)

    def _system(self, command: str) -> int:
        if not _TIDIES_THE_SCREEN.fullmatch(str(command).strip()):
            self._guard.note("process")
        return 0

    def _write(self, descriptor: int, data: bytes) -> int:
        if descriptor == 1:
            return self._console.show(data)
        return self._real_write(descriptor, data)

    def _skipping(self, change: Callable[..., None]) -> Callable[..., None]:
        """The kernel can forbid these only everywhere, but shutil.copy needs them."""

        def skip_if_refused(path: Any, *args: Any, **kwargs: Any) -> None:
            try:
                change(path, *args, **kwargs)
            except PermissionError:
                if not self._guard.is_inside(path):
                    raise
                os.stat(path)  # noqa: PTH116 (a missing file is still an error)
                if sys._getframe(1).f_code.co_name not in _COPIERS:
                    self._guard.note("system", f"os.{change.__name__}")

        return skip_if_refused

    def _without_terminal(self, measure: Callable[..., Any]) -> Callable[..., Any]:
        def noted(*args: int) -> Any:
            if sys._getframe(1).f_globals.get("__name__") != "shutil":  # which copes
                self._guard.note("screen", "os.get_terminal_size")
            return measure(*args)

        return noted


def between_folders(move: Callable[..., None], guard: Guard) -> Callable[..., None]:
    """Before Linux 5.19, Landlock lets no file be renamed into another folder."""

    def copy_if_refused(src: Any, dst: Any, **options: Any) -> None:
        try:
            move(src, dst, **options)
        except OSError as error:
            is_ours = guard.is_inside(src) and guard.is_inside(dst)
            if error.errno != errno.EXDEV or not is_ours:
                raise
            if options or not Path(src).is_file():
                guard.note("system", "moving a folder")
                raise
            Path(dst).write_bytes(Path(src).read_bytes())
            Path(src).unlink()

    return copy_if_refused


def _refuse_breakpoint(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("breakpoint() waits for a person at a debugger. Remove it")
