"""What all runners share: one child serves a program, until it cannot be trusted."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from autograder._limits import Limits
from autograder._records import Code
from autograder._runner.child.messages import Request, Setup
from autograder._runner.protocol import Answer, Watch


class OneChildRunner(ABC):
    """Each public method is explained in protocol.Runner."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._files: Mapping[str, bytes] = {}
        self._hidden: Mapping[str, bytes] = {}
        self._has_hidden = False  # whether they are in the folder
        self._setup: Setup = {}
        self._is_set_up = False
        self._is_soiled = False  # by a changed folder, or by threads that live on
        self._has_run_script = False
        self._has_exited = False  # as a script may, leaving files for the check to read

    def load(
        self,
        files: Mapping[str, bytes],
        setup: Setup,
        hidden: Mapping[str, bytes] | None = None,
    ) -> None:
        self.restart()
        self._files, self._setup, self._hidden = files, setup, hidden or {}
        self._has_hidden = False

    def restart(self) -> None:
        self._end_child()
        self._is_set_up = self._is_soiled = self._has_run_script = False

    def ask(
        self, request: Request, seconds: float, watch: Watch | None = None
    ) -> Answer:
        if request.get("fresh"):
            # A script expects a process to itself, and may have changed anything in it.
            is_second_script = self._has_run_script and "script" in request
            had_hidden = self._has_hidden
            self._has_hidden = bool(self._hidden and request.get("hidden"))
            if self._is_soiled or is_second_script or had_hidden != self._has_hidden:
                self.restart()
        self._has_run_script |= "script" in request
        if not self._is_set_up:
            hidden = self._hidden if self._has_hidden else {}
            self._fill_folder({**self._files, **hidden})
        if self._has_exited or not self._is_set_up:
            request = {**request, "setup": self._setup, "fresh": True}
        self._is_set_up = False  # unless an answer comes
        answer, added = self._exchange(request, seconds, watch)
        self._is_set_up = True
        self._has_exited = bool(answer.message.pop("exited", False))
        if self._has_exited:
            answer.message["soiled"] = True
            self._end_child()
        if (added or 0) >= self.limits.disk_mb:
            answer.message["stopped"] = Code.DISK
        answer.message["soiled"] = added is not None or answer.message.get("soiled")
        self._is_soiled |= bool(answer.message["soiled"])
        return answer

    @abstractmethod
    def _fill_folder(self, files: Mapping[str, bytes]) -> None: ...

    @abstractmethod
    def _exchange(
        self, request: Request, seconds: float, watch: Watch | None
    ) -> tuple[Answer, float | None]:
        """The answer, and the MB added to the folder, or None if it is unchanged.

        If there is no answer, end the child and raise.
        """

    @abstractmethod
    def _end_child(self) -> None: ...
