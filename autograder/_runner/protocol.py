"""What the checks need from whatever runs student code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from autograder._errors import UserError
from autograder._limits import Limits
from autograder._records import Code, Place
from autograder._runner.child.messages import Request, Setup

Message = dict[str, Any]  # JSON whose shape nobody has checked
# Takes an event of a suite, and returns the seconds allowed until the next.
Watch = Callable[[Any], float]


class RunnerError(UserError):
    """The machine failed. This is never the student's fault, and never a result."""


@dataclass
class Stopped(Exception):
    """The program had to be stopped, or ended its process."""

    reason: Code
    frames: tuple[Place, ...] = ()  # outermost first
    seconds: float = 0  # that it had
    lasting: tuple[Place, ...] = ()  # the frames that lasted through a flood of output

    @property
    def is_unexplained(self) -> bool:
        """Whether it vanished without a word, as when the system kills it."""
        return self.reason is Code.EXIT and not self.frames


class Answer(NamedTuple):
    message: Message  # untrusted: replies.py checks its shape
    seconds: float  # spent working or waiting; 0 for a quick answer


class Runner(Protocol):
    limits: Limits
    python: tuple[int, int]  # the version that runs student code

    def load(
        self,
        files: Mapping[str, bytes],
        setup: Setup,
        hidden: Mapping[str, bytes] | None = None,
    ) -> None:
        """Put these files in an empty folder, for a process that knows no others.

        The `hidden` files are added for requests that are marked so. No process that
        has had them serves any other request.
        """

    def ask(
        self, request: Request, seconds: float, watch: Watch | None = None
    ) -> Answer:
        """Raise Stopped if there is no answer within the limits."""

    def restart(self) -> None:
        """End the process. The next request gets a new one, and a clean folder."""

    def parse(self, job: str, seconds: float, **arguments: object) -> Any:
        """Call a function of child/parsing.py, which reads code but never runs it."""
