"""Run one student's program in the runner: under its public checks, and under watch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import msgspec

from autograder._checks.api.check_plugin import CHECK, CheckRecord
from autograder._questions.calls import Call, CallName, Sighting, WatchedCall
from autograder._questions.source import SourceFile
from autograder._records import Outcome, Submission
from autograder._runner.child.messages import Request, Step
from autograder._runner.protocol import Stopped
from autograder._scoring.driver import Driver

_T = TypeVar("_T")
_SLOWER = 5  # how many times as long a watched run may take


@dataclass(frozen=True, eq=False)
class Session:
    """Steps that start afresh, and the calls that they lead to."""

    steps: Sequence[Step]
    sightings: Sequence[Sighting]
    outcome: Outcome | None = None  # of the check that took these steps


class Runs:
    def __init__(
        self, driver: Driver, submission: Submission, sources: dict[str, SourceFile]
    ) -> None:
        self.sources = sources
        self._driver, self._submission = driver, submission
        self.load()

    @property
    def public_checks(self) -> list[str]:
        """A question is put to the student, so it must not rest on a hidden check."""
        items = self._driver.items.items()
        return [name for name, item in items if not item.stash[CHECK].hidden]

    def load(self, changed: dict[str, str] | None = None) -> None:
        """Start a new process, with the student's files or with some of them changed."""
        files = self._submission.files | (changed or {})
        self._work = self._driver.load(replace(self._submission, files=files))

    def check(self, name: str) -> CheckRecord:
        return self._driver.run(name, self._work)

    def survey(self, steps: Sequence[Step], outcome: Outcome | None = None) -> Session:
        sightings = self._ask(steps, [], Sighting)
        own = [each for each in sightings if each.name.file in self.sources]
        return Session(steps, own, outcome)

    def watch(self, session: Session, names: Sequence[CallName]) -> list[Call]:
        return [
            Call(each, self.sources)
            for each in self._ask(session.steps, names, WatchedCall)
            if each.name in names and _is_whole(each)
        ]

    def _ask(
        self, steps: Sequence[Step], calls: Sequence[CallName], kind: type[_T]
    ) -> list[_T]:
        """Nothing, if the program had to be stopped or its reply is out of shape."""
        runner = self._driver.runner
        request: Request = {"watch": (steps, calls), "fresh": True}
        if any("script" in step for step in steps):  # which expects a process to itself
            request["script"] = ()
        try:
            reply = runner.ask(request, _SLOWER * runner.limits.cpu_seconds).message
            return [msgspec.convert(c, kind, str_keys=True) for c in reply["answers"]]
        except (Stopped, KeyError, TypeError, msgspec.ValidationError):
            runner.restart()
            return []


def sessions_in(record: CheckRecord) -> list[list[Step]]:
    sessions: list[list[Step]] = []
    for step in record.steps:
        if step.get("fresh") or not sessions:
            sessions.append([])
        sessions[-1].append(step)
    return sessions


def _is_whole(call: WatchedCall) -> bool:
    """Whether every box that it refers to is there."""
    states = [moment.state for moment in call.moments]
    states += [each.result for moment in call.moments for each in moment.outside]
    return all(
        value in state.boxes
        for state in states
        for value in [
            *state.values.values(),
            *(value for _, rows in state.boxes.values() for _, value in rows),
        ]
        if isinstance(value, int)
    )
