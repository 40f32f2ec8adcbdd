"""Put a submission's files into the runner, ready for the checks."""

import contextlib
import io
import tokenize
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from autograder._checks.check import HIDDEN
from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.import_repair import Repairs, repair_imports
from autograder._course.assignment import ADOPTED, Assignment, digest_of
from autograder._diagnosis.definitions import imported_from
from autograder._diagnosis.misspellings import own_module_like
from autograder._diagnosis.raised import explain_error
from autograder._diagnosis.stops import explain_stop, locate_stop
from autograder._files import read_folder
from autograder._limits import Limits
from autograder._records import Finding, Kind, Need, Place, Refusal, Submission
from autograder._runner.child.messages import Setup, Step
from autograder._runner.program import HANGS, StudentProgram
from autograder._runner.protocol import Runner, Stopped
from autograder._runner.replies import MakeStandIn, Reply
from autograder._runner.time_budget import TimeBudget

_PROBES = "probes.py"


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
    is_rerun: bool = False  # for diagnosis, so an adopted test runs without its suite

    @property
    def is_reference(self) -> bool:
        return self.submission.is_solution

    @cached_property
    def is_untouched(self) -> bool:
        """Whether it is an adopted starter, which might pass some tests as it is."""
        wanted = self.assignment.stubs_digest
        texts = (self.submission.files.get(name, "") for name in self.assignment.files)
        return bool(wanted) and not self.is_reference and digest_of(texts) == wanted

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
            raise Failure(explain_stop(stopped, self.sources, self.limits)) from None
        if reply.refusal and self._is_own_mistake(reply.refusal):
            reply = replace(reply, refusal=None)
        if not reply.raised:
            return reply, None
        finding = explain_error(reply.raised, self.sources, self.assignment)
        return reply, replace(finding, refusal=reply.refusal)

    def _is_own_mistake(self, refusal: Refusal) -> bool:
        """A file that is missing or misspelt is not a package that we lack."""
        files = [*self.assignment.files, *self.assignment.provided, *self.sources]
        return refusal.need is Need.PACKAGE and (
            f"{refusal.name}.py" in self.assignment.files
            or bool(own_module_like(refusal.name, files))
        )


class Loader:
    def __init__(
        self,
        assignment: Assignment,
        runner: Runner,
        provided: Mapping[str, bytes],
        *,
        with_hidden: bool = False,
    ) -> None:
        self._assignment = assignment
        self._runner = runner
        self._provided = dict(provided)
        if (probes := assignment.checks / _PROBES).exists():
            self._provided[_PROBES] = probes.read_bytes()
        self._provided |= read_folder(assignment.checks / ADOPTED)
        hidden = assignment.checks / HIDDEN / ADOPTED
        self._hidden = read_folder(hidden) if with_hidden else {}

    def load(
        self, submission: Submission, *, unrepaired: Collection[str]
    ) -> LoadedWork:
        """`unrepaired` files need not be fit to import."""
        modules = [f for f in self._assignment.files if f not in unrepaired]
        if self._assignment.stubs_digest:  # adopted tests import files in their own way
            modules = []
        budget = TimeBudget(self._runner.limits.cpu_seconds)
        return self._load(submission, budget, modules, {}, {}, [])

    def load_beside(
        self, first: LoadedWork, reference: Mapping[str, str], *, lends_helpers: bool
    ) -> LoadedWork:
        """Load the same work, with some of its files replaced by the reference's."""
        lent = {
            name: first.sources[name]
            for name in reference
            if lends_helpers and name in first.sources.keys() - first.repairs.broken
        }
        # Beside the reference a failing line may work, but a hang is not worth the wait.
        left_out = [
            finding.place
            for finding in first.crashes_on_import
            if finding.place and (finding.code in HANGS or finding.place.file in lent)
        ]
        modules = first.repairs.modules
        return self._load(
            first.submission, first.budget, modules, reference, lent, left_out
        )

    def _load(
        self,
        submission: Submission,
        budget: TimeBudget,
        modules: Collection[str],
        reference: Mapping[str, str],
        lent: Mapping[str, str],
        left_out: list[Place],
    ) -> LoadedWork:
        given = self._provided | {n: _as_saved(text) for n, text in reference.items()}
        sources = {n: text for n, text in submission.files.items() if n not in given}
        theirs = {n: _as_saved(text) for n, text in sources.items()} | submission.data
        files = given | {n: data for n, data in theirs.items() if n not in given}
        setup: Setup = {
            "own": list(sources),
            "given": list(given),
            "lent": lent,
            "packages": self._assignment.packages,
        }

        def load_without(lines: Collection[Place]) -> LoadedWork:
            skip = [(place.file, place.line) for place in (*left_out, *lines)]
            self._runner.load(files, setup | {"skip": skip}, self._hidden)
            program = StudentProgram(
                self._runner, budget, lambda s: locate_stop(s, sources) or Place("")
            )
            limits = self._runner.limits
            return LoadedWork(
                self._assignment, submission, sources, program, budget, limits
            )

        work = load_without(())

        uses = _forbidden_uses(work)  # before any student code can sway the answer

        def try_import(module: str) -> tuple[Reply, Finding | None]:
            return work.run(
                {"code": f"import {module}", "fresh": True, "importing": True}
            )

        def leave_out(lines: Collection[Place]) -> None:
            nonlocal work
            work = load_without(lines)

        repairs = repair_imports(modules, sources, try_import, leave_out)
        return replace(work, repairs=repairs, forbidden_uses=uses)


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
