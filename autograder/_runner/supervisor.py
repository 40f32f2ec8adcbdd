"""Keep one child process at a time, and hold it to its limits until it replies."""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Literal

from autograder._limits import Limits
from autograder._records import Code, Place
from autograder._runner.child.messages import ParseRequest, Request
from autograder._runner.child.names import FOLDER
from autograder._runner.crash_log import CrashLog
from autograder._runner.launchers import (
    Child,
    ChildSpec,
    ForkedChild,
    ForkServer,
    SpawnedChild,
)
from autograder._runner.meter import Meter, memory_to_spare
from autograder._runner.private_folder import PrivateFolder
from autograder._runner.protocol import Answer, Message, RunnerError, Stopped, Watch

_POLL = 0.01
_LONGEST_START = 120
_MB = 2**20


class Supervisor:
    def __init__(
        self,
        role: Literal["fork", "spawn", "parse"],
        python: str,
        limits: Limits,
        packages: list[str],
        runner: str = "",
        suite_seconds: float = 0,
        preload: tuple[str, ...] = (),
        hash_seed: int = 0,
    ) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="cardlab-")).resolve()
        self.folder = PrivateFolder(self._root / FOLDER)
        self._log = CrashLog(self._root / "log")
        self._spec = ChildSpec(
            role,
            python,
            limits,
            self.folder.path,
            self._log.file,
            packages,
            runner,
            suite_seconds,
            preload,
            hash_seed,
        )
        self._limits = limits
        self._most_memory = min(limits.memory_mb * _MB, memory_to_spare())
        self._server: ForkServer | None = None
        self._child: Child | None = None
        self._greeting: Message | None = None

    def close(self) -> None:
        self.end_child()
        self._end_server()
        self._log.file.close()
        with contextlib.suppress(RunnerError):
            self.folder.fill({})
        shutil.rmtree(self._root, ignore_errors=True)

    def warm_up(self) -> None:
        """Start Python now, without waiting for it. A failure shows when it is needed."""
        with contextlib.suppress(OSError, RunnerError):
            if self._spec.role != "fork":
                self.start_child()
            elif not self._server:
                self._server = ForkServer(self._spec)

    def start_child(self) -> Child:
        """Return the child, starting one if need be, without waiting for it."""
        if self._child is None:
            self._log.clear()
            try:
                self._child = self._launch()
            except OSError as error:
                self._end_server()
                raise self._did_not_start(f"{error}.") from None
        return self._child

    def _launch(self) -> Child:
        if self._spec.role != "fork":
            return SpawnedChild(self._spec)
        if self._server:
            with contextlib.suppress(OSError):
                return ForkedChild(self._server)
            self._end_server()  # somebody has killed it
        self._server = ForkServer(self._spec)
        return ForkedChild(self._server)

    def _did_not_start(self, why: str) -> RunnerError:
        log = self._log.read()[-500:]
        return RunnerError(f"The sandbox does not work on this machine: {why} {log}")

    def _end_server(self) -> None:
        if self._server:
            self._server.close()
            self._server = None

    def end_child(self) -> None:
        if self._child:
            self._child.kill()
            self._child = self._greeting = None
            if not self.folder.path.exists():  # unconfined code has removed it
                self._end_server()

    def greeting(self) -> Message:
        """What the child said as it started, before any student code had run."""
        child = self.start_child()
        if self._greeting is None:
            if not (line := child.receive(_LONGEST_START)):
                self.end_child()
                raise self._did_not_start("Python did not start.")
            self._greeting = dict(json.loads(line))
            if unreadable := self._greeting.get("unreadable"):
                self.end_child()
                raise RunnerError(
                    f"The sandbox cannot read {unreadable[0]}, which the assignment "
                    "allows. Install cardlab and its packages in an ordinary Linux folder, "
                    "without links. On WSL, that means in your home and not under /mnt."
                )
        return self._greeting

    def ask(
        self,
        request: Request | ParseRequest,
        seconds: float,
        watch: Watch | None = None,
    ) -> Answer:
        child = self.start_child()
        self.greeting()
        child.send(json.dumps({**request, "seconds": seconds}).encode() + b"\n")
        unread, total = bytearray(), 0.0
        try:
            while True:
                line, used = self._await_line(child, unread, seconds)
                total += used
                if not isinstance(reply := json.loads(line), dict):
                    raise ValueError
                if not (watch and "event" in reply):
                    return Answer(reply, total)
                seconds = watch(reply["event"])
        except (ValueError, RecursionError):
            self.end_child()
            raise Stopped(Code.GARBLED) from None
        except BaseException:
            self.end_child()
            raise

    def _await_line(
        self, child: Child, unread: bytearray, seconds: float
    ) -> tuple[bytearray, float]:
        """Return the next line, and the time that it took. `unread` keeps the rest."""
        used, meter = 0.0, None
        longest = 2 * _MB + 8 * 1024 * self._limits.output_kb
        while not (end := unread.find(b"\n") + 1):
            data = child.receive(_POLL)
            if data == b"":
                raise Stopped(self._log.why_it_ended(), self._log.last_stack(), used)
            unread += data or b""
            if len(unread) > longest:
                raise Stopped(Code.OUTPUT, (), used)
            if data and b"\n" in data:
                continue
            meter = meter or Meter(child.pid)
            used += meter.read()
            if reason := self._limit_passed(meter, seconds):
                raise Stopped(reason, self._interrupt(child), used)
        line = unread[:end]
        del unread[:end]
        return line, used

    def _limit_passed(self, meter: Meter, seconds: float) -> Code | None:
        if meter.memory > self._most_memory:
            return Code.MEMORY
        # With room to spare, so that one large file fails at its own write().
        if (self.folder.added_mb() or 0) >= 2 * self._limits.disk_mb:
            return Code.DISK
        if meter.cpu > seconds:
            return Code.CPU
        # Load stretches wall time, so only waiting counts, with a distant backstop.
        if meter.idle > seconds or meter.wall > 30 + 30 * seconds:
            return Code.WALL
        return None

    def _interrupt(self, child: Child) -> tuple[Place, ...]:
        """Wait by the child's own clock, since marks can depend on its whole stack."""
        child.interrupt()
        meter = Meter(child.pid)
        while meter.cpu < 0.1 and meter.idle < 0.2 and meter.wall < 5:
            if child.receive(_POLL / 5) == b"" or self._log.has_whole_stack():
                break
            meter.read()
        return self._log.last_stack()
