"""Start a child, by fork or afresh, and answer requests with a line of JSON each."""

import _thread
import contextlib
import faulthandler
import gc
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import suites
from .allowed import AllowedPackages
from .channel import sender, take_standard_streams
from .confinement import Confinement
from .imports import preload
from .interpreter import Interpreter
from .messages import Reply, Request, Send
from .names import OUT_OF_TIME, STOP


def main(
    role: str,
    libraries: list[str],
    limits: dict[str, float],
    packages: list[str],
    runner: str,
    modules: list[str],
) -> None:
    standard = sys.path[1:]
    sys.path += libraries
    if role == "parse":
        from . import parsing

        gc.set_threshold(50_000)  # a parser makes objects far faster than garbage
        parsing.warm_up()
        gc.freeze()  # or each collection would walk through all of black
        Confinement.limit_memory(limits)
        _Watchdog(float("inf"), 0.5).start()
        _serve(
            *take_standard_streams(), lambda send: parsing.answer, {"protections": []}
        )
    confinement = Confinement(limits, packages)
    sys.path[:] = standard
    sys.dont_write_bytecode = True
    allowed = AllowedPackages(packages)
    if runner:
        suites.warm_up(runner, modules)
    if not modules:
        allowed.preload()
    if role == "fork":
        preload("resource")
        gc.freeze()
        gc.set_threshold(10_000)
        reader = writer = _fork_on_request()
    else:
        reader, writer = take_standard_streams()
    protections = confinement.apply()
    watchdog = None
    if role == "spawn":
        watchdog = _Watchdog(Confinement.lifetime(limits), 0.01)
        watchdog.start()

    def interpreter(send: Send) -> Callable[[Request], Reply]:
        is_confined = {"Landlock", "seccomp"} <= set(protections)
        return Interpreter(
            send, limits["output_kb"], allowed, is_confined=is_confined
        ).run

    greeting: Reply = {"protections": protections, "unreadable": allowed.unreadable()}
    _serve(reader, writer, interpreter, greeting, watchdog)


def _fork_on_request() -> int:
    """Serve as the fork server. This returns only in a child, with its channel."""
    if sys.platform == "win32":
        raise NotImplementedError
    import signal
    import socket

    control = socket.socket(fileno=take_standard_streams()[0])
    with contextlib.suppress(OSError):
        while channels := socket.recv_fds(control, 1, 1)[1]:
            if (pid := os.fork()) == 0:
                control.close()
                os.setsid()
                return channels[0]
            os.close(channels[0])
            try:
                control.sendall(pid.to_bytes(4))
                control.recv(1)  # the word to stop, or the grader has died
            finally:
                os.kill(pid, signal.SIGKILL)
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
            control.sendall(b".")
    os._exit(0)


class _Watchdog:
    """Ends a child that cannot be sent signals, and says where it had got to.

    It also keeps the time limit, since some systems misreport another process's CPU time.
    """

    def __init__(self, lifetime: float, pause: float) -> None:
        self._lifetime = self._deadline = lifetime
        self._pause = pause
        self._log = os.dup(2)
        self._clock = time.process_time
        # The program's own versions of these will be different.
        self._sleep, self._end = time.sleep, os._exit
        self._stop_request = Path.cwd().with_name(STOP)
        self._is_orphan = _orphan_test()

    def allow(self, seconds: float) -> None:
        self._deadline = min(self._clock() + seconds, self._lifetime)

    def start(self) -> None:
        _thread.start_new_thread(self._watch, ())  # which `threading` does not list

    def _watch(self) -> None:
        while not self._is_orphan():
            is_late = self._clock() > self._deadline
            if is_late or os.access(self._stop_request, os.F_OK):
                if is_late:
                    os.write(self._log, f"{OUT_OF_TIME}\n".encode())
                faulthandler.dump_traceback(self._log)
                break
            self._sleep(self._pause)
        self._end(1)


def _orphan_test() -> Callable[[], bool]:
    parent = os.getppid()
    if sys.platform == "win32":  # where a dead parent keeps its number
        import _winapi

        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        return lambda: _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_OBJECT_0
    return lambda: os.getppid() != parent


def _serve(
    reader: int,
    writer: int,
    make: Callable[[Send], Callable[[Any], Any]],
    greeting: Reply,
    watchdog: _Watchdog | None = None,
) -> None:
    end, decode = os._exit, json.JSONDecoder().decode
    log = os.dup(2)  # a test may send descriptor 2 somewhere else
    if sys.version_info >= (3, 14):
        faulthandler.enable(log, c_stack=False)
    else:
        faulthandler.enable(log)
    with open(reader, "rb") as requests, open(writer, "wb", closefd=False) as replies:
        write = sender(replies)

        def send(reply: Reply) -> None:
            if watchdog and "event" in reply:
                watchdog.allow(reply["seconds"])
            write(reply)

        try:
            answer = make(send)
            send(greeting)
            for line in requests:
                request = decode(line.decode())
                if watchdog:
                    watchdog.allow(request["seconds"])
                reply = answer(request)
                if watchdog:
                    watchdog.allow(float("inf"))
                send(reply)
        except BaseException as error:
            os.write(2, repr(error).encode())
        finally:
            end(0)  # never wait for the student's threads or exit handlers
