"""One check's conversation with a program, noted as it would look at Python's prompt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from autograder._checks.failure import Failure, as_raised
from autograder._checks.program import Program
from autograder._checks.remote import Remote, is_callable
from autograder._diagnosis.explain import explain_error
from autograder._records import Finding
from autograder._runner.replies import Piece
from autograder._text import clip

_MOST_LINES = 40
_PROBES = re.compile(r"\bprobes\b")  # the student has no such module to import


class Session:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.answers: Sequence[str] = ()
        self.printed: tuple[Piece, ...] = ()
        self.code = ""  # the last line that was run, and its value
        self.value: object = None
        self.paused = False
        self._steps: list[tuple[str, str, object]] = []
        self._values: list[tuple[str, object]] = []
        self._handles: dict[str, Remote] = {}

    def run(self, code: str, *, name: str = "", lookup: bool = False) -> Any:
        """`name` is what an import binds. A `lookup` of a function is not a step."""
        if self.paused:
            raise TypeError("the check has already failed")
        known = set(self._handles)
        request = {"name": name, "importing": bool(name), "fresh": not self.code}
        self._steps.append((code, "", None))
        self.code, self.value, self.printed = code, None, ()
        answers, self.answers = list(self.answers), ()
        reply = self.program.run(self._handle, code=code, answers=answers, **request)
        self.printed, self.value = reply.printed, reply.value
        self._values.append((code, reply.value))
        if error := reply.raised:
            self._steps[-1] = (code, f"{error.type}: {error.message}", None)
            finding = explain_error(error, self.program.own, self.program.assignment)
            raise as_raised(self._root_cause(finding), error.builtin)
        value = reply.value
        if name:
            return value
        if isinstance(value, Remote) and lookup and is_callable(value):
            self._steps.pop()
            return Remote(self.run, code, "function", frozenset())
        if isinstance(value, Remote) and value._source not in known:
            code, value = f"{value._source} = {code}", None
        self._steps[-1] = (code, "".join(piece.text for piece in reply.printed), value)
        return reply.value

    @contextmanager
    def unnoted(self) -> Iterator[None]:
        count = len(self._steps)
        try:
            yield
        finally:
            del self._steps[count:]

    def _handle(self, name: str, kind: str, methods: frozenset[str]) -> Remote:
        return self._handles.setdefault(name, Remote(self.run, name, kind, methods))

    def _root_cause(self, finding: Finding) -> Finding:
        """A name may be missing only because the line that sets it was left out."""
        if finding.exception == "NameError" and finding.place:
            for earlier in self.program.on_import:
                if (
                    earlier.frames
                    and earlier.place
                    and earlier.place.file == finding.place.file
                ):
                    raise Failure(earlier)
        return finding

    def recent_values(self) -> list[tuple[str, object]]:
        """Lines and their values, last first. Most calls rightly give None."""
        earlier = [step for step in self._values[:-1] if step[1] is not None]
        return [*earlier, *self._values[-1:]][::-1]

    @property
    def last_called(self) -> str:
        """The function that the last line went to, as find_definition wants it."""
        if match := re.match(r"(len|str|bool)\(", self.code):
            return f"__{match[1]}__"
        if self.code.startswith("[item for"):
            return "__iter__"
        name = re.split(r"[( ]", self.code)[0].rpartition(".")[2]
        if re.match(r"[\w.]+ = ", self.code):
            return f"{name}.{name}"  # a property's second def is its setter
        return f"{name}.__init__" if name[:1].isupper() else name

    def lines(self) -> tuple[str, ...]:
        lines = []
        for code, printed, value in self._steps:
            if not _PROBES.search(code):
                lines.append(f">>> {clip(code, 400)}")
                shown = printed.splitlines() + ([] if value is None else [repr(value)])
                lines += map(clip, [*shown[:3], "..."] if len(shown) > 3 else shown)
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["..."]
        return tuple(lines)

    def command(self, answers: Sequence[str]) -> str:
        """The whole session for a terminal, if every shell would read it alike."""
        code = "; ".join(code for code, _, _ in self._steps)
        if re.search(r'["$`%!\\]', code) or _PROBES.search(code):
            return ""
        typed = ", ".join(answer or "(nothing)" for answer in answers)
        return f'python -c "{code}"' + (
            f"\nand type, one to a line: {typed}" if typed else ""
        )
