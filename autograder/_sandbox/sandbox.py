"""Send a request to a child, and hold it to its limits until it replies."""

import contextlib
import json
import re
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any, Self

from autograder._limits import Limits
from autograder._records import Place
from autograder._sandbox import scratch
from autograder._sandbox.launch import (
    CAN_FORK,
    Child,
    ForkedChild,
    ForkServer,
    SpawnedChild,
)
from autograder._sandbox.meter import Meter

_POLL = 0.01
_LONGEST_START = 120
_MB = 2**20
_FRAME = re.compile(r'^  File "(.+)", line (\d{1,9}) in (.+)$', re.MULTILINE)


class SandboxError(Exception):
    """The sandbox itself failed. This is never the student's fault."""


class Stopped(Exception):
    """The child is gone. `reason` is a key of the table in _checking/explain.py."""

    def __init__(self, reason: str, frames: tuple[Place, ...] = ()) -> None:
        self.reason = reason
        self.frames = frames


class Sandbox:
    """Keeps at most one child, and starts a new one when it is needed."""

    def __init__(self, limits: Limits, role: str) -> None:
        """`role` is "fork" or "spawn" to run code, or "outline" to only parse it."""
        self.limits = limits
        self.protections: list[str] = []
        self.cpu_used = 0.0  # by slow requests; quick ones are not measured
        self._role = role if CAN_FORK or role != "fork" else "spawn"
        self._folder = Path(tempfile.mkdtemp(prefix="cardlab-"))
        self._scratch = self._folder / "scratch"
        self._scratch.mkdir()
        self._log = (self._folder / "log").open("a+b", buffering=0)
        self._server: ForkServer | None = None
        self._child: Child | None = None
        self._ready = self._littered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end_child()
        if self._server:
            self._server.close()
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def has_child(self) -> bool:
        return self._child is not None

    def start_child(self) -> Child:
        """Return the child, starting one if need be, without waiting for it."""
        if self._child is None:
            self._log.truncate(0)
            try:
                self._child = self._launch()
            except OSError as error:
                self._server = None  # the next child gets a new one
                raise SandboxError(f"{error}. {self._read_log()[-500:]}") from error
        return self._child

    def _launch(self) -> Child:
        if self._role != "fork":
            return SpawnedChild(self._role, self.limits, self._scratch, self._log)
        self._server = self._server or ForkServer(self.limits, self._scratch, self._log)
        return ForkedChild(self._server)

    def end_child(self) -> None:
        if self._child:
            self._child.kill()
            self._child, self._ready, self._littered = None, False, True
        self.tidy()

    def tidy(self) -> None:
        """Remove the files that student code has made."""
        if self._littered:
            self._littered = False
            with contextlib.suppress(OSError):  # on Windows, a file that is still open
                scratch.empty(self._scratch)

    def ask(self, request: dict[str, Any], cpu_seconds: float) -> dict[str, Any]:
        """Return the reply, which is untrusted. Raise Stopped if there is none."""
        child = self.start_child()
        if not self._ready:
            self._await_greeting(child)
        child.send(json.dumps(request).encode() + b"\n")
        try:
            reply = json.loads(self._await_line(child, cpu_seconds))
            if not isinstance(reply, dict):
                raise ValueError
            self._check_disk()
        except (ValueError, RecursionError):
            self.end_child()
            raise Stopped("garbled") from None
        except BaseException:
            self.end_child()
            raise
        return reply

    def _await_greeting(self, child: Child) -> None:
        greeting = child.receive(_LONGEST_START)
        if not greeting:
            log = self._read_log()[-500:]
            self.end_child()
            raise SandboxError(f"Python did not start in the sandbox. {log}")
        self.protections = json.loads(greeting)["protections"]
        self._ready = True

    def _await_line(self, child: Child, cpu_seconds: float) -> bytes:
        line = b""
        meter = None
        longest = 2 * _MB + 8 * 1024 * self.limits.output_kb
        while not line.endswith(b"\n"):
            data = child.receive(_POLL)
            if data == b"":
                crashed = "Fatal Python error" in self._read_log()
                raise Stopped("crash" if crashed else "exit", self._last_stack())
            if len(line := line + (data or b"")) > longest:
                raise Stopped("output")
            if not line.endswith(b"\n"):
                meter = meter or Meter(child.pid)
                self.cpu_used += meter.read()
                try:
                    self._check_limits(meter, cpu_seconds)
                except Stopped as stopped:
                    raise Stopped(stopped.reason, self._interrupt(child)) from None
        return line

    def _check_limits(self, meter: Meter, cpu_seconds: float) -> None:
        if meter.memory > self.limits.memory_mb * _MB:
            raise Stopped("memory")
        self._check_disk()
        if meter.cpu > cpu_seconds:
            raise Stopped("cpu")
        # Load stretches wall time, so only waiting counts, with a distant backstop.
        if meter.idle > cpu_seconds or meter.wall > 30 + 30 * cpu_seconds:
            raise Stopped("wall")

    def _check_disk(self) -> None:
        if not scratch.is_empty(self._scratch):
            self._littered = True
            if scratch.is_over(self._scratch, self.limits.disk_mb * _MB):
                raise Stopped("disk")

    def _interrupt(self, child: Child) -> tuple[Place, ...]:
        child.interrupt()
        deadline = time.monotonic() + 0.5
        stack: tuple[Place, ...] = ()
        while child.receive(_POLL / 4) != b"" and time.monotonic() < deadline:
            if stack and stack == self._last_stack():
                break  # it is all written
            stack = self._last_stack()
        return self._last_stack()

    def _last_stack(self) -> tuple[Place, ...]:
        """The main thread's frames as faulthandler wrote them: last, and reversed."""
        stack = self._read_log().rpartition("(most recent call first):")[2]
        frames = [Place(f, int(line), name) for f, line, name in _FRAME.findall(stack)]
        return tuple(reversed(frames))

    def _read_log(self) -> str:
        self._log.seek(max(0, self._log.seek(0, 2) - 2**15))
        return self._log.read().decode(errors="replace").replace("\r", "")
