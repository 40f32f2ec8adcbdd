"""One check's conversation with a program, noted as it would look at Python's prompt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from autograder._checks.proxy.failure import Failure, as_raised, twin_of
from autograder._checks.proxy.loading import LoadedWork
from autograder._checks.proxy.sending import source_of
from autograder._checks.proxy.sharing import MUTABLE, SharedValues
from autograder._checks.proxy.stand_in import StandIn, is_callable, is_namespace
from autograder._diagnosis.calls import Call, function_behind
from autograder._errors import UserError
from autograder._records import Finding, Refusal
from autograder._runner.child.messages import Step
from autograder._runner.child.names import LAST_EXCEPTION
from autograder._runner.replies import Lineage, Piece, Raised
from autograder._text import clip

_MOST_LINES = 40
_PROBES = re.compile(r"\bprobes\b")  # the student has no such module to import


class PromptSession:
    def __init__(self, work: LoadedWork) -> None:
        self.steps: list[Step] = []  # as they were sent
        self.calls: list[Call] = []
        self.asked_about: set[str] = set()  # methods that an object may or may not have
        self.answers: Sequence[str] = ()  # to type during the next step
        self.printed: tuple[Piece, ...] = ()  # by the last step
        self.refusal: Refusal | None = None  # the first that the program met
        self.paused = self.has_read_exception = False
        self._work = work
        self._shown: list[tuple[str, str, str | None]] = []  # code, output and value
        self._stand_ins: dict[str, StandIn] = {}
        self._twins: dict[object, str] = {}
        self._shared = SharedValues(self._name_of)

    @property
    def printed_text(self) -> str:
        return "".join(piece.text for piece in self.printed)

    @property
    def last_call(self) -> Call:
        return self.calls[-1] if self.calls else Call()

    def source_of(self, value: object) -> str:
        """Lists, dicts and sets are shared, also where a function refers to them."""

        def name_or_share(item: object) -> str:
            is_mutable = type(item) in MUTABLE
            return self._shared.share(item) if is_mutable else self._name_of(item)

        return source_of(value, name_or_share)

    def _name_of(self, value: object) -> str:
        if type(value) is StandIn:
            return str(value._source)
        return self._twins.get(value, "") if isinstance(value, type) else ""

    def refuse_in_solution(self, message: str) -> None:
        if self._work.is_solution:
            raise UserError(message)

    def run(self, code: str, *, name: str = "", lookup: bool = False) -> Any:
        """`name` is what an import binds. A `lookup` of a function is not shown."""
        known = set(self._stand_ins)
        step: Step = {"code": code}
        if name:
            step |= {"name": name, "importing": True}
        result = value = self.send(step, code)
        if name:
            return value
        if type(value) is StandIn and lookup and is_callable(value):
            self._shown.pop()
            return StandIn(self, code, "function", frozenset())
        # A field is named again even for an object that is known, since in a correct
        # program it may be another one.
        if type(value) is StandIn and (lookup or value._source not in known):
            code, value = f"{value._source} = {code}", None
        self._shown[-1] = (
            code,
            self.printed_text,
            None if value is None else repr(value),
        )
        return result

    def send(self, step: Step, shown: str) -> Any:
        """Return the step's value. An exception or a stop is raised as a Failure."""
        if self.paused:
            raise TypeError("the check has already failed")
        if not self.steps:
            step["fresh"] = True
        if self.answers:
            step["answers"], self.answers = list(self.answers), ()
        if self._shared.values and (changed := self._shared.changed_here()):
            step["let"] = changed
        self.steps.append(step)
        self._shown.append((shown, "", None))
        self.calls.append(Call(self._shared.written_out(shown)))
        self.printed = ()
        reply, finding = self._work.run(step, self._stand_in)
        self._shared.update(reply.changed)
        value = reply.value
        if reply.shared in self._shared.values:
            value = self._shared.values[reply.shared]
        elif reply.shared and type(value) in MUTABLE:
            self._shared.adopt(reply.shared, value)
        self.printed, self.calls[-1] = reply.printed, self.calls[-1]._replace(
            value=value
        )
        self.refusal = self.refusal or reply.refusal
        if (raised := reply.raised) and finding:
            self._shown[-1] = (shown, f"{raised.type}: {raised.message}", None)
            raise as_raised(
                self._root_cause(finding), raised, partial(self._read_exception, raised)
            )
        return value

    def _read_exception(self, raised: Raised, name: str) -> Any:
        """Reading it is no step of the student's, so nothing about the last one changes."""
        self.has_read_exception = True
        if not name:
            return raised.message
        step: Step = {"code": f"{LAST_EXCEPTION}.{name}"}
        self.steps.append(step)
        reply = self._work.run(step, self._stand_in)[0]
        if reply.raised:
            raise AttributeError(name)
        return reply.value

    @contextmanager
    def unnoted(self) -> Iterator[None]:
        count = len(self._shown)
        try:
            yield
        finally:
            del self._shown[count:]

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Leave these lines out of the replay, unless one uses an object that is in it.

        Even a line that only seems to look at an object may change it.
        """
        count = len(self._shown)
        objects = {n for n, each in self._stand_ins.items() if not is_namespace(each)}
        try:
            yield
        finally:
            code = " ".join(code for code, _, _ in self._shown[count:])
            if objects.isdisjoint(re.findall(r"\w+", code)):
                del self._shown[count:]

    def _stand_in(
        self, name: str, kind: str, methods: frozenset[str], lineage: Lineage
    ) -> object:
        if lineage:  # an exception class, which pytest.raises must take for a real one
            self._twins[twin_of(lineage)] = name
            return twin_of(lineage)
        return self._stand_ins.setdefault(name, StandIn(self, name, kind, methods))

    def _root_cause(self, finding: Finding) -> Finding:
        """A name may be missing only because the line that sets it was left out."""
        if finding.exception == "NameError" and finding.place:
            for earlier in self._work.on_import:
                if (
                    earlier.frames
                    and earlier.place
                    and earlier.place.file == finding.place.file
                ):
                    raise Failure(earlier)
        return finding

    @property
    def last_called(self) -> str:
        """The function that the last line went to, as find_definition wants it."""
        return function_behind(self.last_call.code)

    def lines(self) -> tuple[str, ...]:
        """What a student can type to see the same, or nothing if that cannot be shown."""
        lines = []
        readable = self._shared.for_reading()
        for code, printed, value in self._shown:
            is_probe = _PROBES.search(code)
            if "lambda" in code or (is_probe and self._may_use_objects(code)):
                return ()
            if not is_probe:
                lines += [f">>> {clip(line, 400)}" for line in readable(code)]
                shown = printed.splitlines() + ([] if value is None else [value])
                lines += map(clip, [*shown[:3], "..."] if len(shown) > 3 else shown)
        return tuple(lines) if len(lines) <= _MOST_LINES else ()

    def _may_use_objects(self, code: str) -> bool:
        """Whether a probe was given anything, so that it may have changed it."""
        return bool(re.search(r"\bprobes\.\w+\((?!\))", code))

    def command(self) -> str:
        """The whole session for a terminal, if every shell would read it alike."""
        readable = self._shared.for_reading()
        code = "; ".join(line for code, _, _ in self._shown for line in readable(code))
        if re.search(r'["$`%!\\]', code) or _PROBES.search(code):
            return ""
        return f'python -c "{code}"'
