"""One check on one program, and the finding that it ends with."""

import re
import traceback
from dataclasses import replace
from pathlib import Path

from autograder._checks.check import Check
from autograder._checks.failure import Failure
from autograder._checks.program import Program
from autograder._checks.session import Session
from autograder._diagnosis.definitions import find_definition
from autograder._diagnosis.misspellings import suggest_special
from autograder._errors import UserError
from autograder._records import SLIPS, Finding, Kind, Place
from autograder._text import clip


class Trial:
    def __init__(self, check: Check, program: Program) -> None:
        self.check = check
        self.program = program
        self.part = program.assignment.parts[check.part]
        self.session = Session(program)
        program.asked.clear()
        self.reads_source = False
        self.slip: Finding | None = None
        self.compared: tuple[object, object] | None = None  # by a failing assert

    def report(self, finding: Finding) -> None:
        """A fault ends the check. A slip is noted, and the check goes on."""
        if finding.kind not in SLIPS:
            raise Failure(finding)
        if self.slip is None or (self.slip.kind, finding.kind) == SLIPS:
            self.slip = self._complete(finding)

    def explain(self, error: BaseException, is_assertion: bool) -> Finding:
        if isinstance(error, Failure):
            return self._complete(error.finding)
        if is_assertion:
            return self._complete(self._failed_assertion(str(error)))
        # The reference passes this check, so a value of another type is the student's.
        if isinstance(error, TypeError | AttributeError):
            for code, value in self.session.recent_values():
                if re.search(rf"\b{type(value).__name__}\b", str(error)):
                    summary = (
                        f"{clip(code, 80)} gave {clip(repr(value), 80)}, which is not "
                        "the kind of value that the brief asks for."
                    )
                    return self._complete(Finding(Kind.WRONG, summary))
        return our_fault(error, self.program.assignment.checks)

    def find(self, name: str) -> Place | None:
        if not name:
            return None
        # Another part's method may have the name of one that is missing here.
        own = self.part.files or self.program.assignment.files
        others = set(self.program.assignment.files) - set(own)
        files = {n: text for n, text in self.program.own.items() if n not in others}
        return find_definition(name, files, self.part.files)

    def mismatch(self, actual: object, expected: object) -> Finding:
        code, summary = clip(self.session.code, 80), "The result is wrong."
        if actual == self.session.value:
            summary = f"{code} gave the wrong answer."
            if actual is None:
                summary = f"{code} gave None. Is a return missing?"
            elif repr(actual) == "<method object>" and code.endswith(")"):
                summary = f"{code} gave a method, not its result. Are brackets missing?"
            elif repr(actual) == "<method object>":
                summary = f"{code} is a method, but it should be a property or field."
        wanted, got = clip(repr(expected), 400), clip(repr(actual), 400)
        if got == wanted:
            got += " (another one)"
        return Finding(Kind.WRONG, summary, expected=wanted, actual=got)

    def _failed_assertion(self, message: str) -> Finding:
        if match := re.match(r"DID NOT RAISE (?:<class ')?(\w+)", message):
            summary = (
                f"{clip(self.session.code, 80)} should raise {match[1]}, but did not."
            )
            return Finding(
                Kind.WRONG,
                summary,
                expected=f"raises {match[1]}",
                actual=clip(repr(self.session.value)),
            )
        # pytest puts the check's own message, if any, before its "assert ..." line.
        own_words, *claim = re.split(r"(?:^|\n)assert (.*)", message)
        if self.compared:
            finding = self.mismatch(*self.compared)
        else:
            finding = Finding(
                Kind.WRONG,
                f"This does not hold: {clip(''.join(claim[:1]) or self.check.title)}",
            )
        return replace(finding, summary=clip(own_words, 400) or finding.summary)

    def _complete(self, finding: Finding) -> Finding:
        """Fill in whatever the finding does not say for itself."""
        files = self.program.assignment.files
        place = finding.place
        if place and place.file not in (*files, *self.program.own):
            place = None  # the child named it, and the child is not trusted
        if not (place and (place.line or finding.kind is not Kind.WRONG)):
            names = [self.check.at, self.session.last_called]
            first, second = reversed(names) if finding.kind is Kind.ERROR else names
            place = self.find(first) or self.find(second) or place
        rule = finding.rule or self.check.hint
        if finding.exception == "NotImplementedError":
            rule += " The brief, README.md, says what it must do."
        finding = replace(
            finding,
            rule=rule,
            place=place or Place((self.part.files or files)[-1]),
            session=() if finding.replay else self.session.lines(),
        )
        is_fault = finding.kind in (Kind.WRONG, Kind.ERROR)
        return self._blame_spelling(finding) if is_fault else finding

    def _blame_spelling(self, finding: Finding) -> Finding:
        specials = re.findall(r"^__\w+__$", self.session.last_called) + ["__init__"]
        for special in specials:
            for file in self.part.files:
                source = self.program.own.get(file, "")
                finding = suggest_special(finding, special, file, source)
        return finding


def our_fault(error: BaseException, checks: Path) -> Finding:
    if isinstance(error, UserError):
        return Finding(Kind.OURS, str(error))
    frames = traceback.extract_tb(error.__traceback__)
    in_checks = [f for f in frames if Path(f.filename).is_relative_to(checks)]
    frame = (in_checks or frames)[-1]
    place = Place(Path(frame.filename).name, frame.lineno or 0)
    return Finding(Kind.OURS, clip(f"{type(error).__name__} at {place}: {error}", 400))
