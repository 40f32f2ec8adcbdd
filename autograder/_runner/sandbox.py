"""The runner that keeps student code in confined child processes."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Literal, Self

from autograder._limits import Options
from autograder._runner.child.messages import ParseRequest, Request, Setup
from autograder._runner.launchers import CAN_FORK, find_python
from autograder._runner.one_child import OneChildRunner
from autograder._runner.packages import package_paths
from autograder._runner.protocol import Answer, Stopped, Watch
from autograder._runner.supervisor import Supervisor

_MB_FOR_PACKAGES = 512  # numpy and pandas reserve far more than they use


class Sandbox(OneChildRunner):
    """Each method is explained in protocol.Runner. No process starts until it is needed."""

    def __init__(self, options: Options, hash_seed: int = 0) -> None:
        super().__init__(options.limits)
        self._hash_seed = hash_seed
        self._theirs, ours = find_python(options.python), find_python("")
        self.python = self._theirs.version
        self._forks = CAN_FORK and not options.portable
        # The packages, the suite's runner and its time: all fixed when a child starts.
        self._needs: tuple[tuple[str, ...], str, float] = (), "", 0
        self._preload: tuple[str, ...] = ()
        self._code = self._code_supervisor()
        # Only their Python reads their syntax, and only ours has black installed.
        self._our_parser = Supervisor("parse", ours.program, self.limits, [])
        self._their_parser = self._our_parser
        if self._theirs.program != ours.program:
            self._their_parser = Supervisor(
                "parse", self._theirs.program, self.limits, []
            )

    def _code_supervisor(self) -> Supervisor:
        paths, limits = [], self.limits
        packages, runner, suite_seconds = self._needs
        if packages:
            paths = package_paths(packages, self._theirs.path)
            limits = replace(limits, memory_mb=limits.memory_mb + _MB_FOR_PACKAGES)
        role: Literal["fork", "spawn"] = "fork" if self._forks else "spawn"
        return Supervisor(
            role,
            self._theirs.program,
            limits,
            paths,
            runner,
            suite_seconds,
            self._preload,
            self._hash_seed,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with ExitStack() as stack:
            for each in {self._code, self._our_parser, self._their_parser}:
                stack.callback(each.close)

    def warm_up(self) -> None:
        """Let Python and black load while pytest collects the checks."""
        if self._forks:  # a spawned child must not start before its files are there
            self._code.warm_up()
        self._our_parser.warm_up()

    def protections(self) -> list[str]:
        return list(self._code.greeting()["protections"])

    def load(
        self,
        files: Mapping[str, bytes],
        setup: Setup,
        hidden: Mapping[str, bytes] | None = None,
    ) -> None:
        super().load(files, setup, hidden)
        packages, runner = tuple(setup.get("packages", ())), setup.get("runner", "")
        if runner == "pytest" and runner not in packages:
            packages += (runner,)
        if (needs := (packages, runner, setup.get("suite_seconds", 0))) != self._needs:
            self._needs, before = needs, self._code
            self._preload = tuple(setup.get("preload", ()))
            self._code = self._code_supervisor()
            before.close()

    def _fill_folder(self, files: Mapping[str, bytes]) -> None:
        self._code.folder.fill(files)

    def _exchange(
        self, request: Request, seconds: float, watch: Watch | None
    ) -> tuple[Answer, float | None]:
        try:
            answer = self._code.ask(request, seconds, watch)
        except Stopped:
            self._code.folder.require_room()
            raise
        added = self._code.folder.added_mb()
        if added is not None or answer.message.get("refusal"):
            self._code.folder.require_room()
        return answer, added

    def _end_child(self) -> None:
        self._code.end_child()

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        parser = self._their_parser if job == "outline" else self._our_parser
        request: ParseRequest = {"job": job, "arguments": arguments}
        try:
            value = parser.ask(request, seconds).message["value"]
        except Stopped as stopped:
            if not stopped.is_unexplained:
                raise
            value = parser.ask(request, seconds).message["value"]
        if job == "outline" and value is None:
            # Source that cannot be read may have used up memory that the next file needs.
            parser.end_child()
        return value
