"""Type out the replay that a student is given, on their code and on the solution."""

import contextlib
import re
from collections.abc import Mapping

from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import Loader
from autograder._checks.proxy.session import PromptSession
from autograder._course.assignment import Assignment
from autograder._course.starters import provided_bytes
from autograder._records import Finding, Kind, Submission
from autograder._runner.protocol import Runner

_COMMAND = re.compile(r'python -c "(.*)"')


def can_be_typed(finding: Finding) -> bool:
    """Whether it has a replay at the prompt. A hang is not worth waiting for again."""
    has_replay = bool(finding.session) or bool(_COMMAND.fullmatch(finding.replay))
    return has_replay and finding.kind not in (Kind.LIMIT, Kind.UNFINISHED)


def _answers(session: tuple[str, ...]) -> list[str]:
    """An object is shown or given a name, depending on who typed the lines before."""
    return [line for line in session if not re.fullmatch(r">>> .*|<\w+ object>", line)]


class Replays:
    def __init__(self, assignment: Assignment, runner: Runner) -> None:
        self._assignment = assignment
        self._loader = Loader(assignment, runner, provided_bytes(assignment))
        self._solution = assignment.read_solution(assignment.files)

    def problem(self, finding: Finding, files: Mapping[str, str]) -> str:
        """Why it would mislead, if it would."""
        code = [line[4:] for line in finding.session if line.startswith(">>> ")]
        if command := _COMMAND.fullmatch(finding.replay):
            code = command[1].split("; ")
        answers = list(finding.typed)
        theirs, ours = (self._typed(code, answers, f) for f in (files, self._solution))
        if finding.session and _answers(theirs[0]) != _answers(finding.session):
            return "it does not give what it shows"
        if theirs == ours and not finding.picture:  # a picture is of the objects left
            return "the solution gives the same"
        return ""

    def _typed(
        self, code: list[str], answers: list[str], files: Mapping[str, str]
    ) -> tuple[tuple[str, ...], list[object]]:
        """The session as it is shown, and every line's value and output in full."""
        assignment = self._assignment
        submission = Submission("", assignment.name, dict(files))
        session = PromptSession(
            self._loader.load(submission, unrepaired=assignment.files)
        )
        seen: list[object] = []
        for number, line in enumerate(code, 1):
            session.answers = answers if number == len(code) else ()
            with contextlib.suppress(Failure):
                seen.append(repr(session.run(line)))
            seen.append("".join(piece.text for piece in session.printed))
        return session.lines(), seen
