"""Send a check's steps to a loaded program, and make sure of a stop before it counts."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from autograder._records import Code, Place
from autograder._runner.child.messages import Request, Step
from autograder._runner.protocol import Runner, Stopped
from autograder._runner.replies import MakeStandIn, Reply, read_reply
from autograder._runner.time_budget import TimeBudget

# The stops that an endless loop or wait is slow to reach.
HANGS = (Code.CPU, Code.WALL, Code.MEMORY, Code.OUTPUT, Code.DISK)


class StudentProgram:
    def __init__(
        self, runner: Runner, budget: TimeBudget, locate: Callable[[Stopped], Place]
    ) -> None:
        """`locate` says which of the student's lines is to blame for a stop."""
        self.runner = runner
        self._budget = budget
        self._locate = locate
        self._steps: list[Step] = []  # since the last fresh start
        self._known_hangs: list[tuple[list[Step], Stopped]] = []

    def run(self, step: Step, make_stand_in: MakeStandIn) -> Reply:
        """Raise Stopped if the program had to be stopped. The next step starts afresh."""
        if step.get("fresh") or not self._steps:
            self._steps, step = [], {**step, "fresh": True}
        self._steps.append(step)
        try:
            for steps, stopped in self._known_hangs:
                if steps == self._steps:
                    raise stopped
            return self._run_last_step(make_stand_in)
        except Stopped:
            self._steps = []
            raise

    def _run_last_step(self, make_stand_in: MakeStandIn) -> Reply:
        budget, step = self._budget, self._steps[-1]
        limit = max(budget.limit, step.get("limit", 0))  # a check may allow more
        # The standard library can be slow to import, so an import is never hurried.
        is_hurried = not step.get("importing") and limit == budget.limit
        seconds = budget.first_try if is_hurried else limit
        try:
            return self._send([step], seconds, make_stand_in)
        except Stopped as stopped:
            if not self._is_doubtful(stopped, seconds):
                raise self._remembered(stopped) from None
        try:
            return self._send(self._steps, limit, make_stand_in)
        except Stopped as stopped:
            raise self._remembered(stopped) from None

    def _is_doubtful(self, stopped: Stopped, seconds: float) -> bool:
        if stopped.reason in (Code.CPU, Code.WALL) and seconds < self._budget.limit:
            return self._budget.grant_whole_limit(self._locate(stopped))
        # A stalled machine looks like a wait, and one that is out of memory kills.
        return stopped.reason is Code.WALL or stopped.is_unexplained

    def _remembered(self, stopped: Stopped) -> Stopped:
        if stopped.reason in HANGS:
            self._budget.note_hang(self._locate(stopped))
            self._known_hangs.append((self._steps, stopped))
        return stopped

    def _send(
        self, steps: list[Step], seconds: float, make_stand_in: MakeStandIn
    ) -> Reply:
        try:
            for step in steps:
                message, used = self.runner.ask(cast(Request, step), seconds)
                self._budget.spent += used * min(1, self._budget.limit / seconds)
            return read_reply(message, make_stand_in)
        except Stopped as stopped:
            self._budget.spent += min(stopped.seconds, self._budget.limit)
            self.runner.restart()
            raise replace(stopped, seconds=seconds) from None
