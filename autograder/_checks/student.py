"""The `student` fixture: everything that a check can do with a submission."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NoReturn

from autograder._checks import transcript
from autograder._checks.failure import Failure
from autograder._checks.goldens import Goldens
from autograder._checks.remote import source_of
from autograder._checks.session import Session
from autograder._checks.style import Style
from autograder._checks.transcript import Fault, Judge
from autograder._checks.trial import Trial
from autograder._records import Finding, Kind
from autograder._runner.replies import Piece
from autograder._text import clip


class Student:
    """The student's code, imported afresh for each check, in another process."""

    def __init__(
        self, trial: Trial, style: Style, goldens: Goldens, secret: str
    ) -> None:
        self._style = style
        self._trial = trial
        self._goldens = goldens
        self._goldens_used = 0
        self._secret = secret if trial.check.hidden else ""

    @property
    def style(self) -> Style:
        """Checks on how the code is written."""
        self._trial.reads_source = True
        return self._style

    def use(self, name: str) -> Any:
        """Import "module" or "module.name", and return a stand-in for it."""
        module, _, member = name.rpartition(".")
        code = f"from {module} import {member}" if module else f"import {member}"
        value = self._trial.session.run(code, name=member)
        if self._trial.part.alone:  # elsewhere these lines are left out, at no cost
            for finding in self._trial.program.on_import:
                self._trial.report(finding)
        return value

    def run(self, code: str, *objects: object) -> Any:
        """Run a line of Python among the imports so far. Each {} is one of the objects."""
        code = code.format(*map(source_of, objects)) if objects else code
        return self._trial.session.run(code)

    def restart(self) -> None:
        """Forget every import and object, and begin a new session."""
        self._trial.session = Session(self._trial.program)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Try something on the side: it is not shown, and an exception is no failure."""
        with self._trial.session.unnoted():
            try:
                yield
            except Failure as failure:
                if failure.finding.kind is Kind.LIMIT:
                    raise

    @property
    def printed(self) -> str:
        """What the last call printed."""
        return "".join(piece.text for piece in self._trial.session.printed)

    @cached_property
    def random(self) -> random.Random:
        """Repeatable random numbers. In a hidden check they depend on the secret."""
        return random.Random(f"{self._secret}/{self._trial.check.name}")

    def golden(self, actual: str) -> str:
        """Return the text that the reference passed at this point of this check."""
        check = self._trial.check
        self._goldens_used += 1
        suffix = f".{self._goldens_used}" if self._goldens_used > 1 else ""
        return self._goldens.get(check.name + suffix, actual, hidden=check.hidden)

    def compare(
        self, actual: object, expected: str, *, judge: Judge | None = None
    ) -> None:
        """Require this text, charging little for its layout or wording."""
        if not isinstance(actual, str):
            raise Failure(self._trial.mismatch(actual, expected))
        pieces = (
            self._trial.session.printed
            if actual == self.printed
            else [Piece("", 0, actual)]
        )
        if finding := self._difference(expected, pieces, judge)[0]:
            self._trial.report(finding)

    def replay(
        self,
        function: Callable[..., object],
        *args: object,
        answers: Sequence[str] = (),
        judge: Judge | None = None,
        topic: str = "",
    ) -> None:
        """Call a function, type the answers, and compare its output with the golden.

        With a topic, only the judge's faults of that topic fail this check.
        """
        session, crash = self._trial.session, None
        session.answers = answers
        try:
            function(*args)
        except Failure as failure:
            crash = failure.finding
        expected = self.golden(self.printed)
        finding, faults = self._difference(expected, session.printed, judge, topic)
        if crash and (
            self._goldens.recording or not _is_harmless(crash, finding, topic)
        ):
            diff = finding.diff if finding and finding.kind is Kind.WRONG else None
            if not (diff and diff.actual_at + 1 < len(diff.actual)):
                finding = crash  # unless the output had gone wrong before it
        is_off_topic = (
            topic and faults and all(fault.topic != topic for fault in faults)
        )
        if finding and not is_off_topic:
            self._trial.report(replace(finding, replay=session.command(answers)))

    def fail(
        self,
        summary: str,
        *,
        rule: str = "",
        at: str = "",
        expected: str = "",
        actual: str = "",
        picture: str = "",
    ) -> NoReturn:
        """Fail with your own diagnosis. The rule defaults to the check's hint."""
        summary, expected, actual = (
            clip(text, 400) for text in (summary, expected, actual)
        )
        place = self._trial.find(at)
        raise Failure(
            Finding(
                Kind.WRONG,
                summary,
                rule,
                place,
                expected=expected,
                actual=actual,
                picture=clip(picture, 2000),
            )
        )

    def slip(self, summary: str, *, rule: str = "", at: str = "") -> None:
        """Note a difference of layout, at layout's small cost, and carry on."""
        self._trial.report(Finding(Kind.LAYOUT, summary, rule, self._trial.find(at)))

    def _difference(
        self,
        expected: str,
        pieces: Sequence[Piece],
        judge: Judge | None,
        topic: str = "",
    ) -> tuple[Finding | None, list[Fault]]:
        finding, faults = transcript.compare(
            expected, pieces, lambda: self._goldens.answers, judge, topic
        )
        if finding and faults and faults[0].at:
            finding = replace(finding, place=self._trial.find(faults[0].at))
        return finding, faults


def _is_harmless(crash: Finding, finding: Finding | None, topic: str) -> bool:
    """After the last line, exit() or a "press Enter" does no harm.

    Nor is a crash there the business of a check about one topic.
    """
    is_complete = finding is None or finding.kind is not Kind.WRONG
    return is_complete and (
        bool(topic) or crash.exception in ("SystemExit", "EOFError")
    )
