"""Two ways to get a child: a fork from a clean server, or a new Python."""

import ast
import contextlib
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, Protocol

import psutil

from autograder._limits import Limits
from autograder._runner.child.names import STOP
from autograder._runner.protocol import RunnerError

CAN_FORK = sys.platform == "linux"  # Windows has no fork, and on macOS it is unsafe
_CHUNK = 2**16


class Child(Protocol):
    pid: int

    def send(self, data: bytes) -> None: ...

    def receive(self, timeout: float) -> bytes | None:
        """Return some bytes; no bytes if the child has ended; None on a timeout."""

    def interrupt(self) -> None:
        """Ask the child to write its stack to the log, and end."""

    def kill(self) -> None: ...


@dataclass(frozen=True)
class ChildSpec:
    role: Literal["fork", "spawn", "parse"]
    python: str
    limits: Limits
    folder: Path
    log: IO[bytes]
    packages: list[str]  # the paths of those that student code may import
    runner: str = ""  # these three are explained in messages.Setup
    suite_seconds: float = 0
    preload: tuple[str, ...] = ()
    hash_seed: int = 0  # it decides the order of a set


class Python(NamedTuple):
    program: str  # the real one, behind any launcher or virtual environment
    version: tuple[int, int]
    path: list[str]


def find_python(wanted: str) -> Python:
    if not wanted:
        program = getattr(sys, "_base_executable", sys.executable)
        return Python(program, sys.version_info[:2], sys.path)
    code = "import sys; print(ascii((sys._base_executable, sys.version_info[:2], sys.path)))"
    try:
        said = subprocess.check_output(
            [wanted, "-I", "-c", code],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=60,
        )
        if (python := Python(*ast.literal_eval(said.decode()))).version >= (3, 11):
            return python
    except (OSError, subprocess.SubprocessError, ValueError, SyntaxError, TypeError):
        pass
    raise RunnerError(f"{wanted} is not a working Python, version 3.11 or newer.")


def _start(spec: ChildSpec, **streams: Any) -> "subprocess.Popen[bytes]":
    libraries = [path for path in sys.path if path and Path(path) != Path.cwd()]
    limits = asdict(spec.limits) | {"suite_seconds": spec.suite_seconds}
    arguments = (
        spec.role,
        libraries,
        limits,
        spec.packages,
        spec.runner,
        [*spec.preload],
    )
    program = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!a}); "
        f"from child.server import main; main{arguments!a}"
    )
    kept = ("SYSTEMROOT", "LD_LIBRARY_PATH", "CARDLAB_SANDBOX_UID", "OPENBLAS_CORETYPE")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    # Not -I, which would ignore the hash seed and let sets change order.
    environment |= {
        "PYTHONHASHSEED": str(spec.hash_seed),
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",
    }
    environment |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    environment |= dict.fromkeys(
        ("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(spec.folder)
    )
    return subprocess.Popen(
        [spec.python, "-s", "-S", "-P", "-c", program],
        cwd=spec.folder,
        env=environment,
        stderr=spec.log,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


class ForkServer:
    """A single-threaded Python that has never seen an answer or a submission."""

    def __init__(self, spec: ChildSpec) -> None:
        self.control, theirs = socket.socketpair()
        with theirs:
            self._process = _start(spec, stdin=theirs, stdout=subprocess.DEVNULL)

    def close(self) -> None:
        self.control.close()
        self._process.wait()


class ForkedChild:
    pid: int
    _control: socket.socket
    _channel: socket.socket

    def __init__(self, server: ForkServer) -> None:
        if sys.platform == "win32":
            raise NotImplementedError
        self._control = server.control
        self._channel, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        self.pid = int.from_bytes(self._control.recv(4))
        if not self.pid:
            raise ConnectionError("the fork server has ended")

    def send(self, data: bytes) -> None:
        self._channel.settimeout(10)
        try:
            self._channel.sendall(data)
        except OSError:  # it has ended or stopped reading, as receive() will now say
            with contextlib.suppress(OSError):
                self._channel.shutdown(socket.SHUT_RDWR)

    def receive(self, timeout: float) -> bytes | None:
        self._channel.settimeout(timeout)
        try:
            return self._channel.recv(_CHUNK)
        except TimeoutError:
            return None
        except OSError:
            return b""

    def interrupt(self) -> None:
        with contextlib.suppress(OSError):
            os.kill(self.pid, signal.SIGABRT)  # unreaped until kill(), so still ours

    def kill(self) -> None:
        self._channel.close()
        with contextlib.suppress(OSError):
            self._control.sendall(b".")
            if self._control.recv(1):
                return
        with contextlib.suppress(psutil.Error):  # somebody has killed the server
            psutil.Process(self.pid).kill()


class SpawnedChild:
    """Needs neither fork nor signals. Threads give its pipes a timeout."""

    def __init__(self, spec: ChildSpec) -> None:
        pipe = subprocess.PIPE
        self._process = _start(spec, stdin=pipe, stdout=pipe)
        self.pid = self._process.pid
        self._stop_request = spec.folder.with_name(STOP)
        self._killed = False
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.Queue[bytes] = queue.Queue(maxsize=4)
        threading.Thread(
            target=self._write, args=(self._process.stdin,), daemon=True
        ).start()
        threading.Thread(
            target=self._read, args=(self._process.stdout,), daemon=True
        ).start()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := self._requests.get():
                pipe.write(data)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._killed and (data := os.read(pipe.fileno(), _CHUNK)):
                self._replies.put(data)
        self._replies.put(b"")

    def send(self, data: bytes) -> None:
        self._requests.put(data)

    def receive(self, timeout: float) -> bytes | None:
        try:
            return self._replies.get(timeout=timeout)
        except queue.Empty:
            return None

    def interrupt(self) -> None:
        with contextlib.suppress(OSError):
            self._stop_request.touch()

    def kill(self) -> None:
        self._killed = True
        if killpg := getattr(os, "killpg", None):  # for whatever it has started
            with contextlib.suppress(OSError):
                killpg(self.pid, 9)
        self._process.kill()
        self._process.wait()
        self._stop_request.unlink(missing_ok=True)
        self._requests.put(b"")
        while not self._replies.empty():  # so that the reading thread can finish
            self._replies.get()
