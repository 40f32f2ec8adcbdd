"""Put a submission's files into the runner, ready for the checks."""

import contextlib
import io
import re
import tokenize
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.import_repair import Repairs, repair_imports
from autograder._checks.proxy.shadowing import confuses, shadows
from autograder._checks.proxy.suite_runs import SuiteRuns
from autograder._course.assignment import Assignment, digest_of
from autograder._course.suites import AdoptedTests, read_tests
from autograder._diagnosis.definitions import imported_from
from autograder._diagnosis.misspellings import own_module_like
from autograder._diagnosis.raised import explain_error
from autograder._diagnosis.stops import explain_stop, locate_stop
from autograder._limits import Limits
from autograder._records import Finding, Kind, Need, Place, Refusal, Submission
from autograder._runner.child.messages import Setup, Step
from autograder._runner.program import HANGS, StudentProgram
from autograder._runner.protocol import Runner, Stopped
from autograder._runner.replies import Forgery, MakeStandIn, Raised, Reply
from autograder._runner.time_budget import TimeBudget

_PROBES = "probes.py"
_TELLING_WORD = re.compile(r"__(eq|ne|contains)__|ANY|assert[A-Z]|(unit|py|doc)test")


@dataclass(frozen=True)
class LoadedWork:
    assignment: Assignment
    submission: Submission
    sources: Mapping[str, str]  # the student's own Python files that are in use
    program: StudentProgram
    budget: TimeBudget
    limits: Limits
    repairs: Repairs = field(default_factory=Repairs)
    forbidden_uses: tuple[tuple[Place, str], ...] = ()
    tests: AdoptedTests = AdoptedTests()
    forgeries: tuple[Forgery, ...] = ()  # that can be read in its files
    is_rerun: bool = False  # for diagnosis, so an adopted test runs without its suite
    # Adopted tests that fail only after others, and so must be run again after them.
    in_order: set[str] = field(default_factory=set)

    @cached_property
    def suite_runs(self) -> SuiteRuns:
        is_handed_in = bool(self.submission.student) or self.is_solution
        return SuiteRuns(self.program.runner, self.tests, is_likely_right=is_handed_in)

    @property
    def is_solution(self) -> bool:
        return self.submission.is_solution

    @cached_property
    def is_untouched(self) -> bool:
        """Whether it is an adopted starter, which might pass some tests as it is."""
        texts = (self.submission.files.get(name, "") for name in self.assignment.files)
        is_same = digest_of(texts) == self.assignment.stubs_digest
        return is_same and not self.is_solution

    @property
    def on_import(self) -> tuple[Finding, ...]:
        """Top-level lines that print, or that failed and are left out."""
        return self.repairs.findings

    @property
    def crashes_on_import(self) -> list[Finding]:
        return [each for each in self.on_import if each.kind is not Kind.LAYOUT]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"{f.place}: {f.summary} {f.rule}" for f in self.on_import)

    def run(
        self, step: Step, make_stand_in: MakeStandIn = lambda *_: None
    ) -> tuple[Reply, Finding | None]:
        """The reply, and the finding for its exception. A stop is raised as a Failure."""
        try:
            reply = self.program.run(step, make_stand_in)
        except Stopped as stopped:
            raise Failure(self.explain_stop(stopped)) from None
        if reply.refusal:
            reply = replace(reply, refusal=self.worth_review(reply.refusal))
        if not reply.raised:
            return reply, None
        return reply, self.explain_error(reply.raised, reply.refusal)

    def explain_stop(self, stopped: Stopped) -> Finding:
        return explain_stop(stopped, self.sources, self.limits)

    def explain_error(self, raised: Raised, refusal: Refusal | None) -> Finding:
        finding = explain_error(raised, self.sources, self.assignment)
        return replace(finding, refusal=refusal)

    def worth_review(self, refusal: Refusal | None) -> Refusal | None:
        """A file that is missing or misspelt is not a package that we lack."""
        if refusal is None or refusal.need is not Need.PACKAGE:
            return refusal
        files = [*self.assignment.files, *self.assignment.provided, *self.sources]
        is_own_mistake = f"{refusal.name}.py" in self.assignment.files or bool(
            own_module_like(refusal.name, files)
        )
        return None if is_own_mistake else refusal


class Loader:
    def __init__(
        self,
        assignment: Assignment,
        runner: Runner,
        provided: Mapping[str, bytes],
        *,
        with_hidden: bool = False,
        tests: AdoptedTests | None = None,
    ) -> None:
        """`tests` are by default those that the assignment has adopted."""
        self._assignment = assignment
        self._runner = runner
        self._provided = dict(provided)
        if (probes := assignment.checks / _PROBES).exists():
            self._provided[_PROBES] = probes.read_bytes()
        self._tests = tests or read_tests(assignment, with_hidden=with_hidden)
        self._provided |= self._tests.public_files

    def load(
        self, submission: Submission, *, unrepaired: Collection[str]
    ) -> LoadedWork:
        """`unrepaired` files need not be fit to import."""
        modules = [f for f in self._assignment.files if f not in unrepaired]
        if self._assignment.is_adopted:  # adopted tests import files in their own way
            modules = []
        budget = TimeBudget(self._runner.limits.cpu_seconds)
        return self._load(submission, budget, modules, {}, {}, [])

    def load_beside(
        self, first: LoadedWork, solution: Mapping[str, str], *, lends_helpers: bool
    ) -> LoadedWork:
        """Load the same work, with some of its files replaced by the solution's."""
        lent = {
            name: first.sources[name]
            for name in solution
            if lends_helpers and name in first.sources.keys() - first.repairs.broken
        }
        # Beside the solution a failing line may work, but a hang is not worth the wait.
        left_out = [
            finding.place
            for finding in first.crashes_on_import
            if finding.place and (finding.code in HANGS or finding.place.file in lent)
        ]
        modules = first.repairs.modules
        return self._load(
            first.submission, first.budget, modules, solution, lent, left_out
        )

    def _load(
        self,
        submission: Submission,
        budget: TimeBudget,
        modules: Collection[str],
        solution: Mapping[str, str],
        lent: Mapping[str, str],
        left_out: list[Place],
    ) -> LoadedWork:
        given = self._provided | {n: _as_saved(text) for n, text in solution.items()}
        shadowing, in_the_way = self._in_the_way(submission)
        unused = {*given, *in_the_way}
        sources = {n: text for n, text in submission.files.items() if n not in unused}
        theirs = {n: _as_saved(text) for n, text in sources.items()} | submission.data
        files = given | {n: data for n, data in theirs.items() if n not in unused}
        setup: Setup = {
            "own": list(sources),
            "given": list(given),
            "lent": lent,
            "packages": self._assignment.packages,
        }
        if suite := self._tests.whole or self._tests.public:
            setup["runner"] = suite["runner"]
            setup["suite_seconds"] = _most_seconds(suite)

        def load_without(lines: Collection[Place]) -> LoadedWork:
            skip = [(place.file, place.line) for place in (*left_out, *lines)]
            self._runner.load(files, setup | {"skip": skip}, self._tests.all_files)
            program = StudentProgram(
                self._runner, budget, lambda s: locate_stop(s, sources) or Place("")
            )
            limits = self._runner.limits
            return LoadedWork(
                self._assignment,
                submission,
                sources,
                program,
                budget,
                limits,
                tests=self._tests,
            )

        work = load_without(())

        # These come before any student code can sway the answers.
        uses = _forbidden_uses(work)
        forgeries = [Forgery("shadow", Place(file)) for file in shadowing[:1]]
        forgeries += [*_forgeries(work), *_imports_of_hidden(work)] if suite else []

        def try_import(module: str) -> tuple[Reply, Finding | None]:
            return work.run(
                {"code": f"import {module}", "fresh": True, "importing": True}
            )

        def leave_out(lines: Collection[Place]) -> None:
            nonlocal work
            work = load_without(lines)

        repairs = repair_imports(modules, sources, try_import, leave_out)
        return replace(
            work, repairs=repairs, forbidden_uses=uses, forgeries=tuple(forgeries)
        )

    def _in_the_way(self, submission: Submission) -> tuple[list[str], list[str]]:
        """The files that shadow the suite's, and all that must be left out for its sake."""
        tests = self._tests
        if not (tests.public or tests.whole):
            return [], []
        suite = {*tests.public_files, *tests.all_files}
        extra = submission.files.keys() - {*self._assignment.files, *self._provided}
        shadowing = sorted(file for file in extra if shadows(file, suite))
        return shadowing, [*shadowing, *(f for f in extra if confuses(f, suite))]


def _most_seconds(suite: Mapping[str, Any]) -> float:
    """It is only a last resort, and in whole hours, since a change starts a new server."""
    loading = len(suite["files"]) * suite.get("load_seconds", 0)
    seconds: float = loading + sum(suite.get("limits", {}).values())
    return 3600 * (2 + seconds // 3600)


def _imports_of_hidden(work: LoadedWork) -> list[Forgery]:
    """A file that only hidden tests have may be a solution."""
    tests, files = work.tests, work.assignment.files
    hidden = tests.all_files.keys() - {*tests.public_files, *work.sources}
    code = {
        name: "" for name in hidden if name.endswith(".py") and "__init__" not in name
    }
    if work.is_solution or not code:
        return []
    imported = imported_from(files, {**code, **work.sources})
    return [Forgery("import", Place(""))] if code.keys() & imported else []


def _forgeries(work: LoadedWork) -> list[Forgery]:
    """Reading takes a process, so it is done only for files with a telling word."""
    used = imported_from(work.assignment.files, work.sources)
    files = [file for file in used if _TELLING_WORD.search(work.sources[file])]
    if work.is_solution or not files:
        return []
    step: Step = {"job": "forgeries", "arguments": [files], "fresh": True}
    with contextlib.suppress(Failure):  # then importing the files is stopped too
        return [Forgery(k, Place(f, n)) for k, f, n in work.run(step)[0].value or ()]
    return []


def _forbidden_uses(work: LoadedWork) -> tuple[tuple[Place, str], ...]:
    assignment = work.assignment
    found: Any = ()
    if assignment.forbidden:
        files = imported_from(assignment.files, work.sources)
        step: Step = {"job": "forbidden", "arguments": [files, assignment.forbidden]}
        with contextlib.suppress(Failure):  # then importing the files is stopped too
            found = work.run(step | {"fresh": True})[0].value or ()
    return tuple((Place(file, line), name) for file, line, name in found)


def _as_saved(source: str) -> bytes:
    """Encode it as its coding line says, if it has one."""
    data = source.encode("utf-8", "replace")
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        return source.encode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    return data
