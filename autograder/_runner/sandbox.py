"""The runner that keeps student code in confined child processes."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Literal, Self

from autograder._limits import Options
from autograder._records import Code
from autograder._runner.launchers import CAN_FORK, find_python
from autograder._runner.packages import package_paths
from autograder._runner.protocol import Answer, Message, Stopped
from autograder._runner.supervisor import Supervisor

_MB_FOR_PACKAGES = 512  # numpy and pandas reserve far more than they use


class Sandbox:
    """Each method is explained in protocol.Runner. No process starts until it is needed."""

    def __init__(self, options: Options) -> None:
        self.limits = options.limits
        self._theirs, ours = find_python(options.python), find_python("")
        self.python = self._theirs.version
        self._forks = CAN_FORK and not options.portable
        self._packages: Sequence[str] = ()
        self._code = self._code_supervisor()
        # Only their Python reads their syntax, and only ours has black installed.
        self._our_parser = Supervisor("parse", ours.program, self.limits, [])
        self._their_parser = self._our_parser
        if self._theirs.program != ours.program:
            self._their_parser = Supervisor(
                "parse", self._theirs.program, self.limits, []
            )
        self._files: Mapping[str, bytes] = {}
        self._setup: Message = {}
        self._is_soiled = False  # by a changed folder, or by threads that live on
        self._has_run_script = False

    def _code_supervisor(self) -> Supervisor:
        paths, limits = [], self.limits
        if self._packages:
            paths = package_paths(self._packages, self._theirs.path)
            limits = replace(limits, memory_mb=limits.memory_mb + _MB_FOR_PACKAGES)
        role: Literal["fork", "spawn"] = "fork" if self._forks else "spawn"
        return Supervisor(role, self._theirs.program, limits, paths)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with ExitStack() as stack:
            for each in {self._code, self._our_parser, self._their_parser}:
                stack.callback(each.close)

    def warm_up(self) -> None:
        """Let black load while the first checks run."""
        self._our_parser.start_child()

    def protections(self) -> list[str]:
        return list(self._code.greeting()["protections"])

    def load(self, files: Mapping[str, bytes], setup: Message) -> None:
        self.restart()
        if (packages := setup.get("packages", ())) != self._packages:
            self._packages, before = packages, self._code
            self._code = self._code_supervisor()
            before.close()
        self._files, self._setup = files, setup

    def restart(self) -> None:
        self._code.end_child()
        self._is_soiled = self._has_run_script = False

    def ask(self, request: Message, seconds: float) -> Answer:
        # A script expects a process to itself, and may have changed anything in it.
        is_second_script = self._has_run_script and "script" in request
        if request.get("fresh") and (self._is_soiled or is_second_script):
            self.restart()
        self._has_run_script |= "script" in request
        if not self._code.has_child:
            self._code.folder.fill(self._files)
            request = request | {"setup": self._setup, "fresh": True}
        try:
            answer = self._code.ask(request, seconds)
        except Stopped:
            self._code.folder.require_room()
            raise
        added = self._code.folder.added_mb()
        if added is not None or answer.message.get("refusal"):
            self._code.folder.require_room()
        if (added or 0) >= self.limits.disk_mb:
            answer.message["stopped"] = Code.DISK
        answer.message["soiled"] = added is not None or answer.message.get("soiled")
        self._is_soiled |= bool(answer.message["soiled"])
        return answer

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        parser = self._their_parser if job == "outline" else self._our_parser
        request = {"job": job, "arguments": arguments}
        try:
            return parser.ask(request, seconds).message["value"]
        except Stopped as stopped:
            if not stopped.is_unexplained:
                raise
        return parser.ask(request, seconds).message["value"]
