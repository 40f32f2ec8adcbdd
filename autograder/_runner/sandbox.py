"""Send a request to a child, and hold it to its limits until it replies."""

import contextlib
import json
from typing import Any, Self

from autograder._limits import Limits
from autograder._records import Place
from autograder._runner import scratch
from autograder._runner.launch import (
    CAN_FORK,
    Child,
    ForkedChild,
    ForkServer,
    SpawnedChild,
)
from autograder._runner.meter import Meter
from autograder._runner.room import Room

_POLL = 0.01
_LONGEST_START = 120
_MB = 2**20


class SandboxError(Exception):
    """The sandbox itself failed. This is never the student's fault."""


class Stopped(Exception):
    """The child is gone. `reason` is a key of the table in _checking/explain.py."""

    def __init__(self, reason: str, frames: tuple[Place, ...] = ()) -> None:
        self.reason = reason
        self.frames = frames

    @property
    def is_unexplained(self) -> bool:
        """Whether it vanished without a word, as when the system kills it."""
        return self.reason == "exit" and not self.frames


class Sandbox:
    """Runs one child at a time, and starts a new one when it is needed."""

    def __init__(self, limits: Limits, role: str) -> None:
        """`role` is "fork" or "spawn" to run code, or "outline" to only parse it."""
        self.limits = limits
        self.protections: list[str] = []
        self.cpu_used = 0.0  # or idled away, by slow requests; quick ones are free
        self._role = role if CAN_FORK or role != "fork" else "spawn"
        self._room = Room()
        self._server: ForkServer | None = None
        self._child: Child | None = None
        # A new Python is slow to start, so the next one starts while this one works.
        # It is not confined at first, so it needs a room that this one cannot touch.
        self._next_room = Room() if self._role == "spawn" else None
        self._next_child: Child | None = None
        self._ready = self.is_littered = self._had_child = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end_child()
        self._end_server()
        self._room.close()
        if self._next_child:
            self._next_child.kill()
        if self._next_room:
            self._next_room.close()

    @property
    def has_child(self) -> bool:
        return self._child is not None

    def start_child(self) -> Child:
        """Return the child, starting one if need be, without waiting for it."""
        if self._child is None:
            if self._next_child and self._next_room:
                self._room, self._next_room = self._next_room, self._room
            self._child, self._next_child = self._next_child, None
            self._child = self._child or self._launch(self._room)
            if self._next_room and self._had_child:  # most students need only one
                with contextlib.suppress(SandboxError):
                    self._next_child = self._launch(self._next_room)
            self._had_child = True
        return self._child

    def _launch(self, room: Room) -> Child:
        room.clear_log()
        try:
            if self._role != "fork":
                return SpawnedChild(self._role, self.limits, room.scratch, room.log)
            if self._server:
                with contextlib.suppress(OSError):
                    return ForkedChild(self._server)
                self._end_server()  # somebody has killed it
            self._server = ForkServer(self.limits, room.scratch, room.log)
            return ForkedChild(self._server)
        except OSError as error:
            self._end_server()
            raise SandboxError(f"{error}. {room.read_log()[-500:]}") from error

    def _end_server(self) -> None:
        if self._server:
            self._server.close()
            self._server = None

    def end_child(self) -> None:
        """End the child, and remove the files that it has made."""
        if not self._child:
            return
        self._child.kill()
        self._child, self._ready, self.is_littered = None, False, False
        with contextlib.suppress(OSError):
            if not self._room.scratch.exists():  # unconfined code has removed it
                self._end_server()
                self._room.scratch.mkdir()
            scratch.empty(self._room.scratch)

    def ask(self, request: dict[str, Any], cpu_seconds: float) -> dict[str, Any]:
        """Return the reply, which is untrusted. Raise Stopped if there is none."""
        try:
            return self._ask(request, cpu_seconds)
        except Stopped as stopped:
            if self._role != "outline" or not stopped.is_unexplained:
                raise
        return self._ask(request, cpu_seconds)

    def _ask(self, request: dict[str, Any], cpu_seconds: float) -> dict[str, Any]:
        child = self.start_child()
        if not self._ready:
            self._await_greeting(child)
        child.send(json.dumps(request).encode() + b"\n")
        try:
            reply = json.loads(self._await_line(child, cpu_seconds))
            if not isinstance(reply, dict):
                raise ValueError
            if self._has_written(self.limits.disk_mb):
                reply["stopped"] = "disk"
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
            log = self._room.read_log()[-500:]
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
                reason = "crash" if self._room.has_crash() else "exit"
                raise Stopped(reason, self._room.last_stack())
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
        # With room to spare, so that one large file fails at its own write().
        if self._has_written(2 * self.limits.disk_mb):
            raise Stopped("disk")
        if meter.cpu > cpu_seconds:
            raise Stopped("cpu")
        # Load stretches wall time, so only waiting counts, with a distant backstop.
        if meter.idle > cpu_seconds or meter.wall > 30 + 30 * cpu_seconds:
            raise Stopped("wall")

    def _has_written(self, megabytes: int) -> bool:
        if scratch.is_empty(self._room.scratch):
            return False
        self.is_littered = True
        return scratch.is_over(self._room.scratch, megabytes * _MB)

    def _interrupt(self, child: Child) -> tuple[Place, ...]:
        """Wait by the child's own clock, since marks can depend on its whole stack."""
        child.interrupt()
        meter = Meter(child.pid)
        while meter.cpu < 0.1 and meter.idle < 0.2 and meter.wall < 5:
            if child.receive(_POLL / 5) == b"" or self._room.has_whole_stack():
                break
            meter.read()
        return self._room.last_stack()
