"""Start a child, by fork or afresh, and answer requests with a line of JSON each."""

import contextlib
import faulthandler
import gc
import importlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .confinement import Confinement
from .interpreter import Interpreter

Message = dict[str, Any]
# Imported once by the fork server, so that no submission pays for them.
_COMMON = "__future__ argparse collections.abc copy dataclasses enum math resource string typing"


def main(role: str, libraries: list[str], limits: dict[str, float]) -> None:
    standard = sys.path[1:]
    sys.path += libraries
    if role == "outline":
        from .outline import outline

        gc.freeze()  # or each collection would walk through all of black
        Confinement.limit_memory(limits)
        threading.Thread(target=_watch, args=(float("inf"), 0.5), daemon=True).start()
        _serve(*_take_standard_streams(), lambda send: outline, [])
    confinement = Confinement(limits)
    sys.path[:] = standard
    sys.dont_write_bytecode = True
    if role == "fork":
        for name in _COMMON.split():
            importlib.import_module(name)
        gc.freeze()
        reader = writer = _fork_on_request()
    else:
        reader, writer = _take_standard_streams()
    protections = confinement.apply()
    if role == "spawn":
        longest = Confinement.lifetime(limits)
        threading.Thread(target=_watch, args=(longest, 0.01), daemon=True).start()
    _serve(reader, writer, lambda send: Interpreter(send).run, protections)


def _take_standard_streams() -> tuple[int, int]:
    """Move the channel off descriptors 0 and 1, which a student may close or use."""
    channel = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return channel


def _fork_on_request() -> int:
    """Serve as the fork server. This returns only in a child, with its channel."""
    if sys.platform == "win32":
        raise NotImplementedError
    import signal
    import socket

    control = socket.socket(fileno=_take_standard_streams()[0])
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


def _watch(
    longest: float,
    pause: float,
    sleep: Callable[[float], None] = time.sleep,
    end: Callable[[int], None] = os._exit,
) -> None:
    """Without signals, a file is how the grader asks where the program has got to."""
    request, is_orphan = Path.cwd() / ".stop", _orphan_test()
    while not is_orphan() and time.process_time() < longest:
        if os.access(request, os.F_OK):
            faulthandler.dump_traceback(2)
            break
        sleep(pause)
    end(1)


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
    make: Callable[[Callable[[Message], None]], Callable[[Message], Message]],
    protections: list[str],
) -> None:
    end, encode, decode = os._exit, json.JSONEncoder().encode, json.JSONDecoder().decode
    faulthandler.enable(2)
    with open(reader, "rb") as requests, open(writer, "wb", closefd=False) as replies:

        def send(reply: Message) -> None:
            replies.write(encode(reply).encode() + b"\n")
            replies.flush()

        try:
            answer = make(send)
            send({"protections": protections})
            for line in requests:
                send(answer(decode(line.decode())))
        except BaseException as error:
            os.write(2, repr(error).encode())
        finally:
            end(0)  # never wait for the student's threads or exit handlers
