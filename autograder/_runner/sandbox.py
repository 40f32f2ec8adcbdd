"""The runner that keeps student code in confined child processes."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Literal, Self

from autograder._limits import Options
from autograder._records import Code
from autograder._runner.launchers import CAN_FORK, find_python
from autograder._runner.protocol import Answer, Message, Stopped
from autograder._runner.supervisor import Supervisor


class Sandbox:
    """Each method is explained in protocol.Runner. No process starts until it is needed."""

    def __init__(self, options: Options) -> None:
        self.limits = options.limits
        theirs, self.python = find_python(options.python)
        ours = find_python("")[0]
        self._exits = ExitStack()
        forks = CAN_FORK and not options.portable
        self._code = self._supervisor("fork" if forks else "spawn", theirs)
        # Only their Python reads their syntax, and only ours has black installed.
        self._our_parser = self._their_parser = self._supervisor("parse", ours)
        if theirs != ours:
            self._their_parser = self._supervisor("parse", theirs)
        self._files: Mapping[str, bytes] = {}
        self._setup: Message = {}
        self._is_soiled = (
            False  # by a changed folder, threads that live on, or a script
        )

    def _supervisor(
        self, role: Literal["fork", "spawn", "parse"], python: str
    ) -> Supervisor:
        supervisor = Supervisor(role, python, self.limits)
        self._exits.callback(supervisor.close)
        return supervisor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def warm_up(self) -> None:
        """Let black load while the first checks run."""
        self._our_parser.start_child()

    def protections(self) -> list[str]:
        return list(self._code.greeting()["protections"])

    def load(self, files: Mapping[str, bytes], setup: Message) -> None:
        self.restart()
        self._files, self._setup = files, setup

    def restart(self) -> None:
        self._code.end_child()
        self._is_soiled = False

    def ask(self, request: Message, seconds: float) -> Answer:
        if self._is_soiled and request.get("fresh"):
            self.restart()  # it may be holding files open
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
