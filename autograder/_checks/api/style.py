"""Checks on how the code is written. The runner parses it; this module judges."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from autograder._checks.goldens import Goldens
from autograder._checks.proxy.failure import Failure
from autograder._course.assignment import Assignment
from autograder._course.starters import starter_files
from autograder._diagnosis.definitions import imported_from
from autograder._diagnosis.stops import explain_stop
from autograder._records import Code, Diff, Finding, Kind, Place
from autograder._runner.protocol import Runner, Stopped

_TOO_EARLY = "Style is marked once you have written some code that Python can read."


@dataclass(frozen=True)
class _Outline:
    functions: list[tuple[str, int, bool, bool]]  # name, line, has a docstring, written
    fields: list[tuple[str, str, int]]  # class, name, line


class Style:
    """Each method fails unless some work has been attempted.

    A file that does not parse is passed over, since that is charged to its own part.
    """

    def __init__(
        self,
        assignment: Assignment,
        files: Mapping[str, str],
        runner: Runner,
        goldens: Goldens,
    ) -> None:
        self._assignment = assignment
        self._files = files
        self._runner = runner
        self._goldens = goldens
        self._stopped: Failure | None = None

    def docstrings(self) -> None:
        """Require a docstring on every function and method that has been written."""
        missing = [
            Place(file, line, name)
            for file, outline in self._attempted().items()
            for name, line, documented, written in outline.functions
            if written and not documented
        ]
        if missing:
            names = ", ".join(place.function for place in missing[:8])
            raise Failure(
                Finding(Kind.WRONG, f"No docstring in: {names}.", place=missing[0])
            )

    def private_fields(self, *classes: str, public: Iterable[str] = ()) -> None:
        """Require an underscore on every field of these classes but the `public` ones."""
        for file, outline in self._attempted().items():
            for owner, name, line in outline.fields:
                if owner in classes and not name.startswith("_") and name not in public:
                    summary = f"{owner}'s field {name} is public. Call it _{name}."
                    raise Failure(Finding(Kind.WRONG, summary, place=Place(file, line)))

    def black(self) -> None:
        """Require that black would leave every file as it is."""
        for file in self._attempted():
            if change := self._parse("black", file, self._files[file]):
                raise Failure(_unformatted(file, *change))

    def _attempted(self) -> dict[str, _Outline]:
        outlines = self._outlines
        given = ""
        if self._goldens.recording:
            starter = self._read(starter_files(self._assignment))
            given = "".join(f"{name}\n" for name in sorted(_written(starter)))
        given = self._goldens.get("given_functions", given)
        if _written(outlines) <= set(given.split()):
            place = Place(self._assignment.files[0])
            raise Failure(Finding(Kind.UNFINISHED, _TOO_EARLY, place=place))
        return outlines

    @cached_property
    def _outlines(self) -> dict[str, _Outline]:
        names = imported_from(self._assignment.files, self._files)
        return self._read({name: self._files[name] for name in names})

    def _read(self, files: Mapping[str, str]) -> dict[str, _Outline]:
        found = {
            name: self._parse("outline", name, text) for name, text in files.items()
        }
        return {name: _Outline(*value) for name, value in found.items() if value}

    def _parse(self, job: str, name: str, source: str) -> Any:
        if self._stopped:
            raise self._stopped
        limits = self._runner.limits
        seconds = 4 * limits.cpu_seconds
        try:
            return self._runner.parse(job, seconds, source=source)
        except Stopped as stopped:
            summary = f"{name} is too large or too tangled for black to read."
            if stopped.reason in (Code.CPU, Code.WALL, Code.MEMORY):
                stop = explain_stop(replace(stopped, seconds=seconds), {}, limits)
                summary += " " + stop.summary.replace("Your code", "It")
            rule = "Make it shorter and simpler."
            self._stopped = Failure(Finding(Kind.LIMIT, summary, rule, Place(name)))
            raise self._stopped from None


def _unformatted(file: str, line: int, theirs: str, wanted: str) -> Finding:
    if theirs.strip() and wanted.strip() and theirs.split() != wanted.split():
        what, diff = file, Diff((wanted.rstrip(),), (theirs.rstrip(),), 0, 0)
    else:
        what, diff = f"the spaces or blank lines in {file}", None
    summary = f"black would change {what}."
    return Finding(
        Kind.WRONG, summary, place=Place(file, line), diff=diff, code=Code.BLACK
    )


def _written(outlines: Mapping[str, _Outline]) -> set[str]:
    return {
        f"{file}:{name}"
        for file, outline in outlines.items()
        for name, _, _, written in outline.functions
        if written
    }
