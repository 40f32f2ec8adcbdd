"""One check running on one submission, and the finding that it ends with."""

import traceback
from dataclasses import replace
from pathlib import Path

from autograder._checks.check import Check
from autograder._checks.goldens import Goldens
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork
from autograder._checks.proxy.session import PromptSession
from autograder._diagnosis.assertions import failed_assertion, wrong_type
from autograder._diagnosis.placing import PartSources
from autograder._errors import UserError
from autograder._records import SLIPS, Finding, Kind, Place
from autograder._text import clip

_BY_SERIOUSNESS = (Kind.WRONG, Kind.WORDING, Kind.LAYOUT)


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
        self.slip: Finding | None = None  # the most serious that did not end the check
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
        """A fault ends the check. Anything that may yet be right is noted, and it goes on."""
        if finding.kind not in SLIPS and not finding.is_undecided:
            raise Failure(finding)
        noted = [*filter(None, [self.slip]), self._complete(finding)]
        noted.sort(key=lambda each: _BY_SERIOUSNESS.index(each.kind))
        differences = dict.fromkeys(d for each in noted for d in each.differences)
        self.slip = replace(noted[0], differences=tuple(differences))

    def next_golden(self) -> str:
        """The name of the next golden that this check uses."""
        self._goldens_used += 1
        suffix = f".{self._goldens_used}" if self._goldens_used > 1 else ""
        return self.check.name + suffix

    def golden(self, actual: str) -> str:
        return self.goldens.get(self.next_golden(), actual, hidden=self.check.hidden)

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


def our_fault(error: BaseException, checks: Path) -> Finding:
    if isinstance(error, UserError):
        return Finding(Kind.OURS, str(error))
    frames = traceback.extract_tb(error.__traceback__)
    in_checks = [f for f in frames if Path(f.filename).is_relative_to(checks)]
    frame = (in_checks or frames)[-1]
    place = Place(Path(frame.filename).name, frame.lineno or 0)
    return Finding(Kind.OURS, clip(f"{type(error).__name__} at {place}: {error}", 400))
