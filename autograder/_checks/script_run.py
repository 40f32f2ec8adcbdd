"""What `student.script(...)` returns: one run of a file, for a check to look at."""

import re
from dataclasses import replace
from typing import Self

from autograder._checks.check_run import CheckRun
from autograder._checks.failure import Failure
from autograder._checks.session import with_answers
from autograder._checks.transcript import Judge
from autograder._records import Finding, Kind, Place


class ScriptRun:
    """A run that raises an exception fails the check, unless it only ran out of input."""

    def __init__(self, run: CheckRun, argv: list[str], answers: list[str]) -> None:
        self._run, self._file = run, argv[0]
        words = [w if re.fullmatch(r"[\w./=:,+-]+", w) else f'"{w}"' for w in argv]
        self._replay = with_answers(" ".join(["python", *words]), answers)
        self._crash: Finding | None = None
        self.status, self.errors, self._wanted_more = 1, "", True
        run.session.answers = answers
        if (
            self._file in run.work.assignment.files
            and self._file not in run.work.sources
        ):
            summary, rule = f"{self._file} is missing.", "Use exactly this name."
            raise Failure(Finding(Kind.UNFINISHED, summary, rule, Place(self._file)))
        try:
            ending = run.session.send({"script": argv}, f"python {self._file}")
            self.status, self.errors, self._wanted_more = ending
        except Failure as failure:
            self._crash = replace(failure.finding, replay=self._replay)
            if self._crash.exception != "EOFError":
                raise Failure(self._crash) from None
        self._pieces = run.session.printed
        self.output = "".join(piece.text for piece in self._pieces)

    def matches(
        self, expected: str | None = None, *, judge: Judge | None = None
    ) -> Self:
        """Require this whole transcript, or else the reference's."""
        self._run.require_text(
            self._run.golden(self.output) if expected is None else expected,
            self._pieces,
            judge,
            crash=self._crash,
            replay=self._replay,
        )
        return self
