"""Expected output: from files for public checks, from the solution for hidden ones."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from autograder._checks.output.cases import Cases
from autograder._checks.output.lines import Position, Transcript
from autograder._checks.output.stray_prints import shapes
from autograder._checks.output.tokens import as_seen
from autograder._course.assignment import Assignment
from autograder._errors import UserError

FOLDER = "goldens"
# No check can have these names.
SCRIPTS = "only-run.txt"
INDEX = "case--index.txt"  # a line with its version, then a line of JSON for each Case
_INDEX_VERSION = "version 1\n"


class Case(NamedTuple):
    """What the text of a golden does not show about the run that printed it."""

    program: str  # its cases are compared with each other
    typed: Sequence[Position]
    draws: Sequence[str] = ()  # what `random` gave it


class Goldens:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._folder = assignment.checks / FOLDER
        self.recording = False  # only ever while the solution runs
        self.public = {
            path.name: path.read_text("utf-8-sig")
            for path in self._folder.glob("*.txt")
        }
        self.hidden: dict[str, str] = {}

    def get(
        self, name: str, actual: str, *, hidden: bool = False, case: Case | None = None
    ) -> str:
        """The solution's text. While recording, that is `actual`, from this `case`."""
        file, store = _file_for(name), self.hidden if hidden else self.public
        if self.recording and case and file not in store:
            row = json.dumps([file, *case])
            store[INDEX] = f"{store.get(INDEX, _INDEX_VERSION)}{row}\n"
        if self.recording and store.setdefault(file, actual) != actual:
            raise UserError(f"Two checks would share the golden {file}. Rename one.")
        if file not in store:
            raise UserError(
                f"The golden {self._folder / file} is missing. "
                f"Record it with: grade build {self._assignment.name}"
            )
        return store[file]

    def case(self, name: str, *, hidden: bool) -> Case | None:
        """None for a golden that was recorded without one."""
        store = self.hidden if hidden else self.public
        return _read_index(store.get(INDEX, "")).get(_file_for(name))

    def cases_of(self, program: str, *, hidden: bool) -> Cases:
        """A public check learns only from public cases, as in a student's own run."""
        return _cases(
            tuple(
                (store[file], tuple(case.typed))
                for store in ([self.public, self.hidden] if hidden else [self.public])
                for file, case in _read_index(store.get(INDEX, "")).items()
                if case.program == program and file in store
            )
        )

    @property
    def scripts(self) -> list[str]:
        """The files that checks run but never import, so that they need no guard."""
        return self.public.get(SCRIPTS, "").splitlines()

    def answer_shapes(self) -> set[object]:
        """The shapes of the lines that a right program can print."""
        return _shapes(tuple(t for file, t in self.public.items() if file != INDEX))


def _file_for(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name.removeprefix("test_")).strip("-") + ".txt"


@lru_cache(maxsize=32)
def _read_index(text: str) -> dict[str, Case]:
    try:
        if text and not text.startswith(_INDEX_VERSION):
            raise ValueError
        return {
            file: Case(program, [Position(*each) for each in typed], draws)
            for file, program, typed, draws in map(json.loads, text.splitlines()[1:])
        }
    except (ValueError, TypeError):
        raise UserError(
            f"{FOLDER}/{INDEX} is damaged, or from a newer cardlab. Run: grade build"
        ) from None


@lru_cache(maxsize=32)
def _cases(runs: tuple[tuple[str, tuple[Position, ...]], ...]) -> Cases:
    return Cases(Transcript(as_seen(text), typed) for text, typed in runs)


@lru_cache(maxsize=32)
def _shapes(texts: tuple[str, ...]) -> set[object]:
    return set().union(*map(shapes, texts))
