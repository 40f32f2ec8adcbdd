"""The `student` fixture: everything that a check can do with a submission."""

import random
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NoReturn

from autograder._checks.api.adopted import run_adopted_test
from autograder._checks.api.printed import OutputCheck, Printed
from autograder._checks.api.script_run import ScriptRun
from autograder._checks.api.style import Style
from autograder._checks.check_run import CheckRun
from autograder._checks.models.answers import ComparisonSpec
from autograder._checks.models.comparison import Comparison
from autograder._checks.models.links import Links, as_links
from autograder._checks.models.operations import Operations, arguments_of
from autograder._checks.output.compare import Rules, Strictness
from autograder._checks.output.judges import Judge
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.session import PromptSession
from autograder._diagnosis.assertions import mismatch
from autograder._records import Finding, Kind
from autograder._runner.replies import Piece
from autograder._text import clip


class Student:
    """The student's code, imported afresh for each check, in another process."""

    def __init__(self, run: CheckRun, style: Style, secret: str) -> None:
        self._run = run
        self._style = style
        self._secret = secret if run.check.hidden else ""

    @property
    def style(self) -> Style:
        """Checks on how the code is written."""
        self._run.reads_source = True
        return self._style

    def use(self, name: str) -> Any:
        """Import "module" or "module.name", and return a stand-in for it."""
        module, _, member = name.rpartition(".")
        code = f"from {module} import {member}" if module else f"import {member}"
        value = self._run.session.run(code, name=member)
        if self._run.part.alone:  # elsewhere these lines are left out, at no cost
            for finding in self._run.work.on_import:
                self._run.report(finding)
        return value

    def run(self, code: str, *objects: object) -> Any:
        """Run a line of Python among the imports so far. Each {} is one of the objects."""
        code = (
            code.format(*map(self._run.session.source_of, objects)) if objects else code
        )
        return self._run.session.run(code)

    def restart(self) -> None:
        """Forget every import, object and file written, and begin a new session."""
        self._run.sessions.append(PromptSession(self._run.work))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Try something on the side: an exception is no failure.

        The replay shows it only if it uses an object that was made before it.
        """
        with self._run.session.aside():
            try:
                yield
            except Failure as failure:
                if failure.finding.kind is Kind.LIMIT:
                    raise

    @property
    def printed(self) -> str:
        """What the last call printed."""
        self._run.reads_output = True
        return self._run.session.printed_text

    @cached_property
    def random(self) -> random.Random:
        """Repeatable random numbers. In a hidden check they depend on the secret."""
        return random.Random(f"{self._secret}/{self._run.check.name}")

    def golden(self, actual: str) -> str:
        """Return the text that the solution passed at this point of this check."""
        return self._run.golden(actual)

    def compare(
        self,
        actual: object,
        expected: str,
        *,
        judge: Judge | None = None,
        tolerance: float = 0,
    ) -> None:
        """Require this text, charging little for its layout or wording."""
        if not isinstance(actual, str):
            raise Failure(mismatch(self._run.session.last_call, actual, expected))
        is_printed = actual == self._run.session.printed_text
        pieces = self._run.session.printed if is_printed else [Piece("", 0, actual)]
        rules = Rules(Strictness.WORDS, judge)
        check = OutputCheck(self._run, Printed(pieces), expected, rules)
        if finding := check.finding(tolerance):
            self._run.report(finding)

    def replay(
        self,
        function: Callable[..., object],
        *args: object,
        answers: Sequence[str] = (),
        judge: Judge | None = None,
        topic: str = "",
        tolerance: float = 0,
    ) -> None:
        """Call a function, type the answers, and compare its output with the golden.

        With a topic, only the judge's faults of that topic fail this check.
        """
        session, crash = self._run.session, None
        session.answers = answers
        try:
            function(*args)
        except Failure as failure:
            crash = failure.finding
        # The functions of one part are taken for one program.
        given = " ".join(str(each) for each in args if type(each) in (str, int, float))
        printed = Printed(
            session.printed, self._run.part.name, answers, given, crash=crash
        )
        check = OutputCheck(self._run, printed, None, Rules(judge=judge, topic=topic))
        if finding := check.finding(tolerance):
            replay = session.command()
            typed = tuple(answers) if replay else ()
            self._run.report(replace(finding, replay=replay, typed=typed))

    def script(
        self,
        file: str,
        *arguments: object,
        answers: Sequence[object] = (),
        files: Mapping[str, str | bytes] | None = None,
        seconds: float = 0,
        seed: int = 0,
    ) -> ScriptRun:
        """Write the files, run `python FILE ARGUMENTS`, and type the answers.

        `random` starts from the seed.
        """
        argv, typed = [file, *map(str, arguments)], [str(each) for each in answers]
        return ScriptRun(self._run, argv, typed, files or {}, seconds, seed)

    def run_test(self, name: str, *, seconds: float = 0) -> None:
        """Run one adopted test, such as "test_cards.py::Cards::test_ace"."""
        run_adopted_test(self._run, name, seconds)

    def like_solution(
        self,
        kind: str,
        operations: Operations,
        *,
        model: Callable[..., object] | None = None,
        made_with: object = (),
        looks: Sequence[str] = (),
        links: Links | Sequence[str] = (),
        when: Mapping[str, str] | None = None,
        ignore_results: Collection[str] = (),
        separate: bool = True,
        depth: int = 4,
        runs: int = 20,
    ) -> None:
        """Require that these methods, in any order, do what the solution's do.

        operations: each method's name, with the values that its argument takes in turn.
        model: a class of your own, to answer in the solution's place.
        made_with: the constructor's argument, or a tuple of them.
        looks: Python that is compared after every call, like "len({})".
        links: the fields by which to compare and draw linked nodes.
        when: a method's condition, like {"pop": "len({}) > 0"}, asked of the model.
        ignore_results: methods that may return anything, and refuse in any way.
        separate: whether it is a failure here that two objects share their contents.
        depth: every order of this many calls is tried.
        runs: how many longer random orders are tried.
        """
        spec = ComparisonSpec(
            kind,
            operations,
            arguments_of(made_with),
            looks,
            as_links(links),
            when or {},
            ignore_results,
            separate,
            depth,
            runs,
        )
        Comparison(self._run, spec, model).require_alike(self.random)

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
        place = self._run.sources.find(at)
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
        self._run.report(
            Finding(Kind.LAYOUT, summary, rule, self._run.sources.find(at))
        )
