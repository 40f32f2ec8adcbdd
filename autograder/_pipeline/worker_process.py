"""The process that a worker lives in. However it ends, it leaves nothing behind.

This imports little, so that a worker can be started before `grade` has loaded the rest.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from autograder._errors import UserError
from autograder._runner import scratch

_spares: list["WorkerProcess"] = []


def machine_fault(error: OSError) -> UserError:
    return UserError(
        f"Grading stopped through a fault of this machine: {error.strerror}. Its "
        "temporary folder may be full. Finished results are kept: mend that, and run "
        "this again."
    )


class WorkerProcess:
    """It runs worker_loop.serve on the other end of `pipe`."""

    def __init__(self, *, loads_early: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        # Its temporary files go here, so that either process can remove them.
        self._folder = tempfile.mkdtemp(prefix="cardlab-")
        self._process = context.Process(
            target=_live, args=(theirs, self._folder, loads_early)
        )
        with theirs, _ignoring_ctrl_c():
            self._process.start()
        assert self._process.pid
        self.pid = self._process.pid

    def stop(self, wait: float) -> None:
        """Give it `wait` seconds to end by itself, and then kill it."""
        self.pipe.close()
        self._process.join(wait)
        children = _children(self.pid) if self._process.is_alive() else []
        self._process.kill()
        self._process.join()
        _clear_up(children, self._folder)


def next_process() -> WorkerProcess:
    """Return the spare process, or else a new one."""
    return _spares.pop() if _spares else WorkerProcess()


@contextlib.contextmanager
def spare_process() -> Iterator[None]:
    """Load pytest on another core now, in case there is something to mark."""
    with contextlib.suppress(OSError):  # a worker that is needed will meet it again
        _spares.append(WorkerProcess(loads_early=True))
    try:
        yield
    finally:
        while _spares:
            _spares.pop().stop(wait=0)


def _live(pipe: Any, folder: str, loads_early: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass it down
    tempfile.tempdir = folder
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()
    gc.set_threshold(50_000)  # imports and checks make objects far faster than garbage
    if loads_early:
        importlib.import_module("autograder._scoring.collection")
    from autograder._pipeline.worker_loop import serve

    serve(pipe)
    _clear_up([], folder)
    os._exit(0)  # the run is waiting, and unloading pytest would be slow


def _end_with_parent(folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _clear_up(_children(os.getpid()), folder)
        os._exit(1)


def _children(pid: int | None) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _clear_up(processes: list[psutil.Process], folder: str) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    for _ in range(20):  # a killed process takes a moment to let go of its files
        with contextlib.suppress(OSError):
            scratch.empty(Path(folder))
            Path(folder).rmdir()
        if not Path(folder).exists():
            break
        time.sleep(0.05)


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A worker inherits this, and so leaves Ctrl-C to the main process."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
