"""Expected output: from files for public checks, from the reference for hidden ones."""

import re
from functools import cached_property

from autograder._checks.output.layout import shapes
from autograder._course.assignment import Assignment
from autograder._errors import UserError

FOLDER = "goldens"
SCRIPTS = "only-run.txt"  # no check can be called this


class Goldens:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._folder = assignment.checks / FOLDER
        self.recording = False  # only ever while the reference runs
        self.public = {
            path.name: path.read_text("utf-8-sig")
            for path in self._folder.glob("*.txt")
        }
        self.hidden: dict[str, str] = {}

    def get(self, name: str, actual: str, *, hidden: bool = False) -> str:
        file = re.sub(r"[^\w.]+", "-", name.removeprefix("test_")).strip("-") + ".txt"
        store = self.hidden if hidden else self.public
        if self.recording and store.setdefault(file, actual) != actual:
            raise UserError(f"Two checks would share the golden {file}. Rename one.")
        if file not in store:
            raise UserError(
                f"The golden {self._folder / file} is missing. "
                f"Record it with: grade build {self._assignment.name}"
            )
        return store[file]

    @property
    def scripts(self) -> list[str]:
        """The files that checks run but never import, so that they need no guard."""
        return self.public.get(SCRIPTS, "").splitlines()

    @cached_property
    def answers(self) -> set[object]:
        """The shapes of the lines that a right program can print."""
        return set().union(*map(shapes, self.public.values()))
