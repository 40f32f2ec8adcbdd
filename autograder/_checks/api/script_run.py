"""What `student.script(...)` returns: one run of a file, for a check to look at."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import NoReturn, Self

from autograder._checks.api.printed import OutputCheck, Printed
from autograder._checks.check_run import CheckRun
from autograder._checks.output.chance import (
    allowing_for_chance,
    command_with_seed,
    uses_chance,
)
from autograder._checks.output.compare import Rules, Strictness
from autograder._checks.output.judges import Judge
from autograder._checks.output.lines import ends_in_a_pause
from autograder._checks.output.numbers import same_text, with_near_numbers
from autograder._checks.output.tokens import ESCAPE_CODE, tidy
from autograder._checks.proxy.failure import Failure
from autograder._diagnosis.raised import missing_file
from autograder._records import Change, Finding, Kind, Place
from autograder._runner.child.messages import Step
from autograder._text import clip

_IMPORTS_RANDOM = re.compile(r"(?m)^\s*(from random\b|import .*\brandom\b)")


class ScriptRun:
    """A run that raises an exception fails the check, unless it only ran out of input.

    Each method that requires something returns the run, so that they can be chained.
    """

    def __init__(
        self,
        run: CheckRun,
        argv: list[str],
        answers: list[str],
        files: Mapping[str, str | bytes],
        seconds: float,
        seed: int,
    ) -> None:
        self._run, self._script, self._answers, self._seed = run, argv[0], answers, seed
        self._source = "\n".join(run.work.sources.values())
        words = [w if re.fullmatch(r"[\w./=:,+-]+", w) else f'"{w}"' for w in argv]
        self._replay = " ".join(["python", *words])
        if _IMPORTS_RANDOM.search(self._source):
            self._replay = command_with_seed([argv[0], *words[1:]], seed)
        for name, content in files.items():
            self._replay += f"\nwith a file {name} that holds: {clip(repr(content))}"
        texts = [text for text in files.values() if isinstance(text, str)]
        self._other_input = "\n".join([*argv[1:], *texts])
        if self._script in set(run.work.assignment.files) - set(run.work.sources):
            raise Failure(missing_file(self._script, run.work.sources))
        step: Step = {"script": argv, "limit": seconds, "hidden": run.check.hidden}
        if seed:
            step["seed"] = seed
        if files:
            step["files"] = {
                name: (data.encode() if isinstance(data, str) else data).hex()
                for name, data in files.items()
            }
        self._crash: Finding | None = None
        self.status, self.errors, self._wanted_more = 1, "", True
        run.session.answers = answers
        try:
            match run.session.send(step, f"python {self._script}"):
                case (int(status), str(errors), wanted):
                    self.status, self.errors = status, errors
                    self._wanted_more = wanted is True
        except Failure as failure:
            self._crash = self._with_replay(failure.finding)
            if self._crash.exception != "EOFError":
                raise Failure(self._crash) from None
        self._pieces = run.session.printed
        self._transcript = self._pieces
        if self._crash and ends_in_a_pause(self._pieces):  # so it has done its work
            self._crash, self.status, self._transcript = None, 0, self._pieces[:-1]
        self._read_up_to = 0
        self._is_undecided = False  # chance may explain whatever else differs too

    @property
    def output(self) -> str:
        """What it printed, without the typed answers."""
        self._run.reads_output = True
        return "".join(p.text for p in self._pieces if not p.typed)

    def file(self, name: str) -> str:
        """The text of a file that it wrote."""
        session = self._run.session
        with session.unnoted():
            if not session.run(f"__import__('os').path.isfile({name!r})"):
                self._fail(f"The program did not write {name}.")
            code = f"open({name!r}, encoding='utf-8', errors='replace').read()"
            return str(session.run(code))

    def writes(self, name: str) -> Self:
        """Require the solution's text in this file. Blank lines and spacing are free."""
        text = self.file(name).removeprefix("\ufeff")
        for wanted, line in zip_longest(tidy(self._run.golden(text)), tidy(text)):
            if not (self._is_undecided or same_text(wanted or "", line or "")):
                summary = f"The program wrote a wrong line in {name}, or left one out."
                self._fail(summary, wanted or "(no more lines)", line or "")
        return self

    def prints(self, *texts: str | re.Pattern[str], tolerance: float = 0) -> Self:
        """Require each text, in this order, and not as part of a longer word or number."""
        for text in texts:
            rest = ESCAPE_CODE.sub("", self.output)[self._read_up_to :]
            if isinstance(text, str):
                seen = with_near_numbers(rest, text, tolerance)
                found = re.search(_pattern_for(text), seen)
            else:
                seen, found = rest, text.search(rest)
            if not found:
                wanted = text if isinstance(text, str) else f"text like {text.pattern}"
                self._fail("The program did not print this.", wanted, rest)
            # Rewriting numbers may have changed lengths, but not the count of words.
            words = list(re.finditer(r"\S+", rest))[: len(seen[: found.end()].split())]
            self._read_up_to += words[-1].end() if words else 0
        return self

    def exits(self, status: int = 0) -> Self:
        if self._crash or self.status != status:
            summary = "The program ended with the wrong exit status."
            self._fail(summary, str(status), str(self.status))
        return self

    def fails(self) -> Self:
        """Require any exit status but 0."""
        if self._crash or not self.status:
            summary = "The program should end with an exit status that means failure."
            self._fail(summary, "any but 0, as from sys.exit(1)", str(self.status))
        return self

    def asks_again(self) -> Self:
        """Require that it wanted another answer after the last one."""
        if not self._wanted_more:
            self._fail(
                "The program should ask again after these answers, but it ended."
            )
        return self

    def matches(
        self,
        expected: str | None = None,
        *,
        judge: Judge | None = None,
        tolerance: float = 0,
        strict: bool = False,
        exact: bool = False,
    ) -> Self:
        """Require this whole transcript, or else the solution's.

        If `strict`, capitals, punctuation and indentation are part of the answer.
        If `exact`, so is everything else but the spaces at the end of a line.
        """
        strictness = Strictness.STRICT if strict else Strictness.FAIR
        rules = Rules(Strictness.EXACT if exact else strictness, judge)
        draws = self._draws()
        printed = Printed(
            self._transcript,
            self._script,
            self._answers,
            self._other_input,
            draws,
            self._crash,
        )
        check = OutputCheck(self._run, printed, expected, rules)
        if not (finding := check.finding(tolerance)):
            return self
        if check.case and check.case.draws and not self._run.work.is_solution:
            both = check.case.draws, draws
            finding = allowing_for_chance(
                finding, both, check.expected.text, self._source, self._seed
            )
            self._is_undecided = any(
                d.change is Change.CHANCE for d in finding.differences
            )
        self._run.report(self._with_replay(finding))
        return self

    def _draws(self) -> list[str]:
        """What `random` gave the script."""
        if not uses_chance(self._source):
            return []
        with self._run.session.unnoted():
            draws = self._run.session.send({"job": "draws", "arguments": []}, "")
        return [str(draw) for draw in draws] if type(draws) is list else []

    def _fail(self, summary: str, expected: str = "", actual: str = "") -> NoReturn:
        finding = Finding(
            Kind.WRONG,
            summary,
            place=Place(self._script),
            expected=clip(expected.strip(), 400),
            actual=clip(" ".join(actual.split()), 400)
            or ("(nothing)" if expected else ""),
        )
        raise Failure(self._crash or self._with_replay(finding))

    def _with_replay(self, finding: Finding) -> Finding:
        return replace(finding, replay=self._replay, typed=tuple(self._answers))


def _pattern_for(text: str) -> str:
    """It does not match inside a longer word or number, nor after a minus sign."""
    text = text.strip()
    start = r"(?<!\w)" if text[:1].isalnum() else ""
    if text[:1].isdigit():
        start += r"(?<!\d[.,])(?<!(?<!\w)-)(?<!(?<!\w)-[$€£])"
    elif re.match(r"[$€£]\d", text):
        start = r"(?<!(?<!\w)-)"
    end = r"(?!\w|[.,]\d)" if text[-1:].isalnum() else ""
    return start + r"\s+".join(map(re.escape, text.split())) + end
