"""An assignment and its parts, as plain records."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder._course.mending import mended_source
from autograder._errors import UserError
from autograder._limits import Limits

SETTINGS = "assignment.toml"
BRIEF = "README.md"
STUDENT_TESTS = "student_tests"  # the part in which students write tests
OWN_TESTS = "test_mine.py"  # where they write them
GUIDE = "GUIDE.md"  # in a hand-out: the manual's page for students
STUBS = "stubs"  # beside it: students' copies of files that have no solution markers
# In checks/: tests that were written for elsewhere, and a hand-out's copy of them.
SUITE, ADOPTED = "suite", "adopted"

Values = dict[str, Any]  # of an assignment's parameters, by name


def digest_of(texts: Iterable[str]) -> str:
    """The same for files that differ only in their spaces and line ends."""
    words = [word for text in texts for word in text.split()]
    return hashlib.sha256(ascii(words).encode()).hexdigest()


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    points: float
    files: tuple[str, ...]
    needs: tuple[str, ...]  # directly or not, in the order of the parts
    alone: bool  # never tried beside the solution


@dataclass(frozen=True)
class SecondHint:
    text: str
    picture: str = ""  # for a fixed-width font


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    folder: Path  # holds assignment.toml, the brief and mistakes.toml
    parts: dict[str, Part]
    provided: tuple[str, ...]
    layout_cost: float
    wording_cost: float
    packages: tuple[str, ...] = ()  # installed ones that the student may import
    forbidden: tuple[str, ...] = ()  # names and modules that the student may not use
    shares: dict[str, float] = field(default_factory=dict)  # of checks without points
    stubs_digest: str = ""  # of the starter, if that is kept in stubs/ and not cut
    is_adopted: bool = False  # so its files are imported only as its tests import them
    keeps_tests: bool = False  # students get the results of its checks, but no source
    limits: Limits = Limits()  # for the student's own runs, from grading.toml
    python: tuple[int, ...] = ()  # the version that grades it, if a hand-out knows
    second_hints: dict[str, SecondHint] = field(default_factory=dict)  # by check
    student_tests: float = 0  # the marks for that part, from grading.toml
    handout: Path | None = None  # the student's folder, if the checks are kept there
    variant: int = 0  # its number; 0 is the assignment as published
    values: Values = field(default_factory=dict)

    @property
    def checks(self) -> Path:
        """The folder of the public checks, which also holds hidden/ and goldens/."""
        return (self.handout or self.folder) / "checks"

    @property
    def files(self) -> tuple[str, ...]:
        """The files that the student writes."""
        every = (file for part in self.parts.values() for file in part.files)
        return tuple(dict.fromkeys(every))

    @property
    def notebooks(self) -> tuple[str, ...]:
        """Its files, if this is a notebook assignment."""
        return tuple(file for file in self.files if file.endswith(".ipynb"))

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts.values()) + self.student_tests

    @property
    def course(self) -> Path:
        return self.folder.parent.parent

    @property
    def solution(self) -> Path:
        return self.course / "solutions" / self.name

    @property
    def starter(self) -> Path:
        return self.course / "starter" / self.name

    def solution_bytes(self, names: tuple[str, ...]) -> dict[str, bytes]:
        for name in names:
            if not (self.solution / name).is_file():
                raise UserError(
                    f"{self.folder / SETTINGS} lists {name}, but it is not in "
                    f"{self.solution}. Add the file, or take it off the list."
                )
        return {name: (self.solution / name).read_bytes() for name in names}

    def read_solution(self, names: tuple[str, ...]) -> dict[str, str]:
        files = self.solution_bytes(names)
        return {name: mended_source(data)[0] for name, data in files.items()}


FORGEABLE = (
    "Adopted tests run beside the student's code, so their verdicts are easier to forge "
    "than those of cardlab's own checks. Read the code behind a mark that surprises you."
)


def is_forgeable(assignment: Assignment) -> bool:
    if (record := assignment.checks / "suite.json").exists():
        return b'"runner"' in record.read_bytes()  # it has none if there are only cases
    return any(assignment.checks.glob(f"**/{ADOPTED}/**/*.py"))
