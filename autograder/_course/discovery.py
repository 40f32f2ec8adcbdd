"""Where a course is, and which assignments it has."""

from pathlib import Path

from autograder._course.assignment import SETTINGS, Assignment
from autograder._course.schema import load_assignment
from autograder._errors import UserError
from autograder._text import did_you_mean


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
