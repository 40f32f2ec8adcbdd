"""The child as a Pyodide of its own. Its memory is copied back in place of a fork."""

import gc
import json
import os
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FrameType

from .allowed import AllowedPackages
from .channel import sender, take_standard_streams
from .imports import preload
from .interpreter import Interpreter
from .playing import Terminal
from .suites import warm_up

# These lead to JavaScript, whose side of things cannot be copied back.
_BRIDGES = ("js", "pyodide_js")
_MOST_SAID = 50  # times for each line, in one request


def get_ready(
    says_lines: bool, output_kb: float, packages: list[str], runners: list[str]
) -> tuple[Callable[[], None], Callable[[], None]]:
    """Return what answers one request, and what reports a crash in the middle of one."""
    del sys.path[0]  # where this package is
    sys.path[:] = filter(None, sys.path)
    sys.meta_path[:] = [f for f in sys.meta_path if type(f).__name__ != "JsFinder"]
    vars(sys)["_bridges"] = [sys.modules.pop(name, None) for name in _BRIDGES]
    sys.dont_write_bytecode = True
    os.environ["HOME"] = tempfile.tempdir = str(Path.cwd())
    allowed = AllowedPackages(packages)
    allowed.preload()
    preload()
    for runner in runners:  # or compiling it would use up a test's time
        warm_up(runner, [])
    reader, writer = take_standard_streams()
    requests, send = os.fdopen(reader, "rb"), sender(os.fdopen(writer, "wb"))
    interpreter = Interpreter(send, output_kb, allowed, is_confined=False)
    terminal = Terminal(send, output_kb, Path.cwd())
    decode, end = json.JSONDecoder().decode, os._exit
    stop, home = interpreter.stop, f"{Path.cwd()}/"
    counts: Counter[tuple[str, int]] = Counter()

    def on_limit(number: int, frame: FrameType | None) -> None:
        stop("cpu" if number == signal.SIGXCPU else "disk")

    def answer() -> None:
        nonlocal stop
        try:
            request = decode(requests.readline().decode())
            counts.clear()
            if "command" in request:
                stop = terminal.stop
                terminal.run(request["command"], request["answers"])
            send(interpreter.run(request))
        except BaseException:
            end(0)

    def say_line(code: CodeType, line: int) -> object:
        if not code.co_filename.startswith(home):
            return monitoring.DISABLE
        counts[place := (code.co_filename.removeprefix(home), line)] += 1
        return send({"at": place}) if counts[place] <= _MOST_SAID else None

    if says_lines:  # so that the page knows the last one, if Python never comes back
        monitoring = vars(sys)["monitoring"]
        monitoring.use_tool_id(0, "cardlab")
        monitoring.register_callback(0, monitoring.events.LINE, say_line)
        monitoring.set_events(0, monitoring.events.LINE)
    signal.signal(signal.SIGXCPU, on_limit)
    signal.signal(signal.SIGUSR1, on_limit)
    gc.freeze()
    gc.set_threshold(10_000)
    return answer, lambda: stop("crash")
