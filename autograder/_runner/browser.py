"""The runner inside a web page. Its child is a second Pyodide: see web/static/child.js."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from autograder._limits import Limits
from autograder._records import Code
from autograder._runner.child import parsing
from autograder._runner.child.messages import Request
from autograder._runner.one_child import OneChildRunner
from autograder._runner.protocol import Answer, Message, Stopped, Watch
from autograder._runner.replies import read_stop

# Python runs at about a third of its usual speed in WebAssembly.
_SLOWER = 3
_SECONDS_OF_PLAY = 5
_GONE: Message = {"stopped": Code.EXIT, "frames": []}


class BrowserRunner(OneChildRunner):
    def __init__(
        self,
        child: Any,
        limits: Limits,
        packages: list[str],
        runners: list[str],
        on_hang: Callable[[], None],
    ) -> None:
        """`packages` are the paths of allowed ones. `runners` of tests are warmed up."""
        super().__init__(limits)
        self.python = sys.version_info[:2]
        self._child, self._on_hang = child, on_hang
        settings = {
            "output_kb": limits.output_kb,
            "packages": packages,
            "runners": runners,
        }
        child.prepare(json.dumps(settings), limits.memory_mb, limits.disk_mb)

    def play(
        self,
        files: Mapping[str, bytes],
        command: list[str],
        answers: list[str | None],
        *,
        is_new: bool,
    ) -> Message:
        """Have child/playing.py run a command. Unless it is new, it has the same luck."""
        self.restart()
        self._fill_folder(files)
        request = json.dumps({"command": command, "answers": answers})
        reply, *_ = json.loads(self._child.replay(request, _SECONDS_OF_PLAY, is_new))
        return reply or _GONE

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        """Here, since the only work that a slow parse holds up is its author's."""
        try:
            return json.loads(_parsed(json.dumps({"job": job, "arguments": arguments})))
        except Exception:  # which would have ended a child
            raise Stopped(Code.EXIT) from None

    def _fill_folder(self, files: Mapping[str, bytes]) -> None:
        self._child.folder.fill(
            json.dumps({n: data.decode("latin-1") for n, data in files.items()})
        )

    def _exchange(
        self, request: Request, seconds: float, watch: Watch | None
    ) -> tuple[Answer, float | None]:
        reply, used, added, events = json.loads(
            self._child.ask(json.dumps(request), seconds * _SLOWER, _SLOWER)
        )
        if watch:  # child.js has kept each test's time meanwhile
            for line in events:
                watch(line["event"])
        if "stopped" in (reply := reply or _GONE):
            self._end_child()
            if reply["stopped"] == Code.CPU:
                self._on_hang()
            raise replace(read_stop(reply), seconds=used / _SLOWER)
        return Answer(reply, used / _SLOWER), added

    def _end_child(self) -> None:
        self._child.rewind()


@lru_cache(maxsize=100)  # black is slow, and most files have not changed
def _parsed(request: str) -> str:
    return json.dumps(parsing.answer(json.loads(request))["value"])
