"""Where a course is, and what its assignment.toml files say."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder._errors import UserError
from autograder._text import decode, did_you_mean
from autograder._toml import NUMBER, check_keys, refuse_newer

SETTINGS = "assignment.toml"
_VERSION = 1
_KEYS = {
    "version": (int, "1"),
    "title": (str, '"Twenty-One"'),
    "provided": (list, '["helpers.py"]'),
    "layout_cost": (NUMBER, "3"),
    "wording_cost": (NUMBER, "10"),
    "parts": (dict, "{ main = { points = 100, files = ['main.py'] } }"),
}
_PART_KEYS = {
    "title": (str, '"The game"'),
    "points": (NUMBER, "50"),
    "files": (list, '["game.py"]'),
    "needs": (list, '["basics"]'),
    "alone": (bool, "true"),
}


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    points: float
    files: tuple[str, ...]
    needs: tuple[str, ...]  # directly or not, in the order of the parts
    alone: bool  # never tried beside the reference


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    folder: Path  # holds assignment.toml, the brief and mistakes.toml
    parts: dict[str, Part]
    provided: tuple[str, ...]
    layout_cost: float
    wording_cost: float
    handout: Path | None = None  # the student's folder, if the checks are kept there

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
    def points(self) -> float:
        return sum(part.points for part in self.parts.values())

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
        return {name: decode(data) for name, data in self.solution_bytes(names).items()}


def bundled_course() -> Path:
    """The course that comes with cardlab. A checkout's wins over a wheel's copy."""
    package = Path(__file__).resolve().parents[1]
    return package.parent if _is_course(package.parent) else package / "_bundled"


def enclosing_course(start: Path) -> Path | None:
    start = start.resolve()
    return next(filter(_is_course, (start, *start.parents)), None)


def find_course(start: Path | None = None) -> Path:
    """The course that this folder is in, else the bundled one."""
    return enclosing_course(start or Path.cwd()) or bundled_course()


def _is_course(folder: Path) -> bool:
    return any(folder.glob(f"assignments/*/{SETTINGS}"))


def load_assignments(course: Path, name: str | None = None) -> list[Assignment]:
    """Load the named assignment, or all of them."""
    paths = sorted(course.glob(f"assignments/*/{SETTINGS}"))
    folders = {path.parent.name: path.parent for path in paths}
    if name is not None and name not in folders:
        raise UserError(
            f"There is no assignment called {name}.{did_you_mean(name, folders)} "
            f"This course has: {', '.join(folders)}."
        )
    return [load_assignment(folders[each]) for each in folders if name in (None, each)]


def load_assignment(folder: Path) -> Assignment:
    path = folder / SETTINGS
    try:
        return _assignment(folder, tomllib.loads(decode(path.read_bytes())))
    except (tomllib.TOMLDecodeError, UserError) as error:
        raise UserError(f"{path}: {error}") from None


def _assignment(folder: Path, table: dict[str, Any]) -> Assignment:
    refuse_newer(table, _VERSION)
    check_keys(table, _KEYS, "")
    parts: dict[str, Part] = {}
    for name, part in table.get("parts", {}).items():
        parts[name] = _part(name, part, parts)
    assignment = Assignment(
        name=folder.name,
        title=table.get("title", folder.name),
        folder=folder,
        parts=parts,
        provided=tuple(table.get("provided", ())),
        layout_cost=table.get("layout_cost", 3),
        wording_cost=table.get("wording_cost", 10),
    )
    if not assignment.files:
        raise UserError('no part has files. Add files = ["name.py"] to a [parts.NAME].')
    for file in (*assignment.files, *assignment.provided):
        if Path(file).name != file:
            raise UserError(f"{file} must be a plain file name, with no folder.")
        if file in assignment.files and file in assignment.provided:
            raise UserError(f"{file} is both provided and in a part. Keep one.")
        if file in assignment.files and not file.endswith(".py"):
            raise UserError(f"{file} is in a part, so its name must end in .py.")
    return assignment


def _part(name: str, table: object, earlier: dict[str, Part]) -> Part:
    where = f" in [parts.{name}]"
    if not isinstance(table, dict):
        raise UserError(f"start the part {name} with the line [parts.{name}].")
    check_keys(table, _PART_KEYS, where)
    if "points" not in table:
        raise UserError(f"points is missing{where}. Add a line like: points = 50")
    needs: set[str] = set()
    for need in table.get("needs", ()):
        if need not in earlier:
            raise UserError(
                f"needs{where} names {need}, which is not a part above it."
                + (did_you_mean(need, earlier) or " Put that part first.")
            )
        needs |= {need, *earlier[need].needs}
    return Part(
        name=name,
        title=table.get("title", name),
        points=table["points"],
        files=tuple(table.get("files", ())),
        needs=tuple(part for part in earlier if part in needs),
        alone=table.get("alone", False),
    )
