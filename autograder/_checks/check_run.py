"""One check running on one submission, and the finding that it ends with."""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder._checks.check import Check
from autograder._checks.goldens import Goldens
from autograder._checks.output import transcript
from autograder._checks.output.leniency import with_expected_prompts, with_near_numbers
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork
from autograder._checks.proxy.session import PromptSession
from autograder._diagnosis.assertions import failed_assertion, wrong_type
from autograder._diagnosis.placing import PartSources
from autograder._errors import UserError
from autograder._records import SLIPS, Finding, Kind, Place
from autograder._runner.replies import Piece
from autograder._text import clip


class CheckRun:
    def __init__(self, check: Check, work: LoadedWork, goldens: Goldens) -> None:
        self.check = check
        self.work = work
        self.part = work.assignment.parts[check.part]
        self.sources = PartSources(work.assignment, self.part, work.sources)
        self.sessions = [PromptSession(work)]
        self.reads_source = bool(work.assignment.forbidden)
        self.score = 0.0  # if an adopted test gives other than all its points or none
        self.reads_output = False  # in a way that spaces and blank lines could sway
        self.slip: Finding | None = None
        self.compared: tuple[object, object] | None = None  # by a failing assert
        self.goldens = goldens
        self._goldens_used = 0

    @property
    def session(self) -> PromptSession:
        return self.sessions[-1]

    def require_rules_kept(self) -> None:
        """Fail at once if the work is an untouched starter, or uses a forbidden name."""
        files = self.work.assignment.files
        if self.work.is_untouched:
            summary = f"{files[0]} is still as it was handed out."
            rule = "Write your code there. The brief, README.md, says what it must do."
            raise Failure(Finding(Kind.UNFINISHED, summary, rule, Place(files[0])))
        for place, name in self.work.forbidden_uses:
            if place.file in self.part.files or (
                self.part.files and place.file not in files
            ):
                summary = f"This assignment does not allow {name}."
                raise Failure(Finding(Kind.WRONG, summary, "Do without it.", place))

    def report(self, finding: Finding) -> None:
        """A fault ends the check. A slip is noted, and the check goes on."""
        if finding.kind not in SLIPS:
            raise Failure(finding)
        if self.slip is None or (self.slip.kind, finding.kind) == SLIPS:
            self.slip = self._complete(finding)

    def golden(self, actual: str) -> str:
        self._goldens_used += 1
        suffix = f".{self._goldens_used}" if self._goldens_used > 1 else ""
        name = self.check.name + suffix
        return self.goldens.get(name, actual, hidden=self.check.hidden)

    def require_text(
        self,
        expected: str,
        pieces: Sequence[Piece],
        judge: transcript.Judge | None,
        *,
        topic: str = "",
        crash: Finding | None = None,
        replay: str = "",
        tolerance: float = 0,
        strict: bool = False,
    ) -> None:
        """Report how the text differs, or the `crash` that cut it short."""
        pieces = (
            [
                p._replace(text=with_near_numbers(p.text, expected, tolerance))
                for p in pieces
            ]
            if tolerance
            else pieces
        )

        def compare(
            pieces: Sequence[Piece],
        ) -> tuple[Finding | None, list[transcript.Fault]]:
            if strict:
                return transcript.compare_strictly(expected, pieces), []
            answers = self.goldens
            return transcript.compare(
                expected, pieces, lambda: answers.answers, judge, topic
            )

        finding, faults = compare(pieces)
        if finding and finding.kind is Kind.WRONG and any(p.typed for p in pieces):
            mended, its_faults = compare(with_expected_prompts(pieces, expected))
            if mended and mended.kind is Kind.WRONG:
                finding, faults = (finding, faults) if judge else (mended, its_faults)
            else:
                summary, rule = (
                    "A prompt is in your own words.",
                    "Use the brief's words.",
                )
                finding = replace(
                    finding, kind=Kind.WORDING, summary=summary, rule=rule
                )
                faults = []
        if finding and faults and faults[0].at:
            finding = replace(finding, place=self.sources.find(faults[0].at))
        if crash and (
            self.goldens.recording or not _is_harmless(crash, finding, topic)
        ):
            diff = finding.diff if finding and finding.kind is Kind.WRONG else None
            if not (diff and diff.actual_at + 1 < len(diff.actual)):
                finding = crash  # unless the output had gone wrong before it
        is_off_topic = topic and faults and all(f.topic != topic for f in faults)
        if finding and not is_off_topic:
            self.report(replace(finding, replay=replay))

    def explain(self, error: BaseException, is_assertion: bool) -> Finding:
        finding: Finding | None
        if isinstance(error, Failure):
            finding = error.finding
        elif is_assertion:
            calls, title = self.session.calls, self.check.title
            finding = failed_assertion(str(error), self.compared, calls, title)
        else:
            finding = wrong_type(error, self.session.calls)
        if finding is None:
            return our_fault(error, self.work.assignment.checks)
        return self._complete(finding)

    def _complete(self, finding: Finding) -> Finding:
        """Fill in whatever the finding does not say for itself."""
        rule = finding.rule or self.check.hint
        if finding.exception == "NotImplementedError":
            rule += " The brief, README.md, says what it must do."
        refusals = (finding.refusal, *(session.refusal for session in self.sessions))
        finding = replace(
            finding,
            rule=rule,
            session=() if finding.replay else self.session.lines(),
            refusal=next(filter(None, refusals), None),
        )
        called, calls = self.session.last_called, self.session.calls
        return self.sources.placed(finding, self.check.at, called, calls)


def _is_harmless(crash: Finding, finding: Finding | None, topic: str) -> bool:
    """After the last line, exit() or a "press Enter" does no harm.

    Nor is a crash there the business of a check about one topic.
    """
    is_complete = finding is None or finding.kind is not Kind.WRONG
    return is_complete and (
        bool(topic) or crash.exception in ("SystemExit", "EOFError")
    )


def our_fault(error: BaseException, checks: Path) -> Finding:
    if isinstance(error, UserError):
        return Finding(Kind.OURS, str(error))
    frames = traceback.extract_tb(error.__traceback__)
    in_checks = [f for f in frames if Path(f.filename).is_relative_to(checks)]
    frame = (in_checks or frames)[-1]
    place = Place(Path(frame.filename).name, frame.lineno or 0)
    return Finding(Kind.OURS, clip(f"{type(error).__name__} at {place}: {error}", 400))
