"""A submission's files, running in the sandbox."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autograder._checks.allowance import Allowance, function_of
from autograder._checks.failure import Failure
from autograder._course.assignment import Assignment
from autograder._diagnosis.explain import HANGS, UNREADABLE, explain_error, explain_stop
from autograder._records import Finding, Kind, Place
from autograder._runner.compiled import compiled_files
from autograder._runner.replies import MakeHandle, Reply, read_reply
from autograder._runner.sandbox import Stopped

_GUARD = (
    'Put code that starts the program, or tries it out, under `if __name__ == "__main__":`, '
    "so that it runs only when you run this file yourself."
)
_MOST_SKIPS = 30

Request = dict[str, Any]


class Program:
    def __init__(
        self,
        assignment: Assignment,
        allowance: Allowance,
        own: Mapping[str, str],
        given: Mapping[str, str],
        lender: "Program | None" = None,
    ) -> None:
        """`given` holds the provided files, and any reference files for a second try.

        Those borrow the helpers of the `lender`'s versions, if it could import them.
        """
        self.assignment = assignment
        self.own = {name: text for name, text in own.items() if name not in given}
        self.on_import: list[Finding] = []  # top-level statements that misbehave
        self.asked: list[Request] = []  # by the present check
        self._files = {**own, **given}
        self._compiled = compiled_files(given)
        self._extras: dict[str, str] = {}
        self._skip: dict[str, list[int]] = {}
        self._unimportable: set[str] = set()
        if lender:
            for name in sorted(lender.own.keys() & given.keys() - lender._unimportable):
                self._extras[name] = lender.own[name]
                self._skip[name] = lender._skip.get(name, [])
        for place in allowance.hung_on_import:  # no need to wait for them again
            if place.file in self.own:
                self._skip.setdefault(place.file, []).append(place.line)
        self._history: list[Request] = []  # since a fresh start
        self._hangs: list[tuple[list[Request], Finding]] = []
        self._allowance = allowance
        self._sandbox = allowance.sandbox
        self._loaded = self._left_threads = self._is_unruly = False
        # A new process, so that nothing seen in one program can be told in the next.
        self._sandbox.end_child()
        for file in assignment.files:
            if file in self.own:
                self._note_failure(self._try_importing(file.removesuffix(".py")))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"{f.place}: {f.summary} {f.rule}" for f in self.on_import)

    def run(self, make_handle: MakeHandle, **request: Any) -> Reply:
        """Raise Failure if the program had to be stopped."""
        self.asked.append(request)
        if request.get("fresh") and (self._left_threads or self._sandbox.is_littered):
            self._sandbox.end_child()  # which may be holding files open
        if request.get("fresh") or not self._sandbox.has_child:
            self._history = []
        self._history.append(request)
        # The same steps would hang again, unless the machine caused a wait.
        known = [finding for steps, finding in self._hangs if steps == self._history]
        is_sure = len(known) > 1 or self._allowance.is_blocked
        if known and (known[-1].code != "wall" or is_sure):
            self._loaded, self._history = False, []  # as if it had been stopped
            raise Failure(known[-1])
        reply = self._ask([request], self._seconds(request), make_handle)
        self._left_threads = reply.left_threads
        return reply

    def run_at_once(self, checks: list[str]) -> list[object]:
        """Each check's answers as one text, or nothing unless the program behaves.

        Nothing that happens here is held against the program.
        """
        sandbox, allowance = self._sandbox, self._allowance
        self._is_unruly |= self._left_threads or sandbox.is_littered
        if self._is_unruly or self.on_import or allowance.hung_in or not checks:
            return []
        cpu_used, reply = sandbox.cpu_used, {}
        with contextlib.suppress(Stopped):
            reply = self._send({"checks": checks}, allowance.seconds(False) / 5)
        sandbox.cpu_used = cpu_used
        if (
            isinstance(answers := reply.get("answers"), list)
            and not sandbox.is_littered
        ):
            return answers
        self._is_unruly = True
        sandbox.end_child()
        return []

    def _ask(
        self, steps: list[Request], seconds: float, make_handle: MakeHandle
    ) -> Reply:
        """Send the steps, and read the last reply. A doubtful stop gets one more run."""
        sandbox, allowance = self._sandbox, self._allowance
        importing = steps[-1].get("importing", False)
        try:
            for step in steps:
                start = sandbox.cpu_used
                data = self._send(step, max(seconds, self._seconds(step)))
            reply = read_reply(data, make_handle)
        except Stopped as stopped:
            sandbox.end_child()
            allowed = seconds, allowance.output_kb
            finding = explain_stop(stopped, self.own, sandbox.limits, *allowed)
            is_rerun = steps is self._history
            is_doubtful = stopped.is_unexplained or self._may_be_slow(finding, seconds)
            if is_doubtful and not is_rerun:
                seconds = max(seconds, allowance.longer)
                return self._ask(self._history, seconds, make_handle)
            if stopped.reason in HANGS:
                allowance.note_hang(finding, importing)
                self._hangs.append((self._history, finding))
            raise Failure(finding) from None
        if not importing:
            allowance.slowest = max(allowance.slowest, sandbox.cpu_used - start)
        return reply

    def _may_be_slow(self, finding: Finding, seconds: float) -> bool:
        """Whether a short allowance ran out in a function that has not hung here."""
        return (
            finding.code in ("cpu", "wall")
            and seconds < self._allowance.longer
            and all(
                function_of(hang) != function_of(finding) for _, hang in self._hangs
            )
        )

    def _send(self, request: Request, seconds: float) -> dict[str, Any]:
        request = request | {"output_kb": self._allowance.output_kb}
        if not (self._loaded and self._sandbox.has_child):
            files = {
                "sources": self._files,
                "compiled": self._compiled,
                "skip": self._skip,
                "extras": self._extras,
            }
            request |= {"files": files, "own": list(self.own), "fresh": True}
            self._loaded = True
        return self._sandbox.ask(request, seconds)

    def _seconds(self, request: Request) -> float:
        return self._allowance.seconds(request.get("importing", False))

    def _try_importing(self, module: str) -> Finding | None:
        """Leave out top-level statements that fail, so that the rest can be graded."""
        while finding := self._import(module):
            top = [frame for frame in finding.frames if frame.function == "<module>"]
            unreadable = finding.exception in UNREADABLE or (
                finding.kind is Kind.UNFINISHED
                and finding.exception == "ModuleNotFoundError"
            )
            if not top or unreadable or len(self.on_import) > _MOST_SKIPS:
                break
            place = Place(top[-1].file, top[-1].line)
            lines = self._skip.setdefault(place.file, [])
            if place.line in lines:
                break  # a def or class, which is never left out
            lines.append(place.line)
            if finding.code in HANGS:
                self._allowance.hung_on_import.append(place)
            self._loaded = False
            self._hangs.clear()
            summary = f"This line runs on import, and fails. {finding.summary}"
            source = self.own[place.file].split("\n")[place.line - 1 : place.line]
            is_setup = "".join(source).startswith(("import ", "from ")) or (
                len(finding.frames) == len(top) and finding.exception == "NameError"
            )
            rule = finding.rule if is_setup else _GUARD
            self.on_import.append(
                replace(finding, summary=summary, rule=rule, place=place)
            )
        return finding

    def _note_failure(self, finding: Finding | None) -> None:
        """Blame the last file that was being imported, and not those that wanted it."""
        files = [
            frame.file
            for frame in (finding.frames if finding else ())
            if frame.file in self.assignment.files
            and frame.function in ("<module>", "")
        ]
        self._unimportable.update(files[-1:])

    def _import(self, module: str) -> Finding | None:
        try:
            reply = self.run(
                _no_handle, code=f"import {module}", fresh=True, importing=True
            )
        except Failure as failure:
            return failure.finding
        if reply.raised:
            return explain_error(reply.raised, self.own, self.assignment)
        for piece in reply.printed:
            place = Place(piece.file, piece.line)
            known = [finding.place for finding in self.on_import]
            if piece.text.strip() and piece.file in self.own and place not in known:
                summary = "This line runs on import, and prints."
                self.on_import.append(Finding(Kind.LAYOUT, summary, _GUARD, place))
                break
        return None


def _no_handle(name: str, kind: str, methods: frozenset[str]) -> None:
    return None
