"""The first files of a course, and of a new assignment."""

import keyword
import re
import sys
from collections.abc import Collection
from pathlib import Path

from autograder._course.discovery import bundled_course, enclosing_course
from autograder._errors import UserError
from autograder._files import read_folder, write_new_folder

_PACKAGE = Path(__file__).resolve().parents[1]
# A student's NAME.py would hide these, or be taken for a check, or fail on Windows.
_TAKEN = re.compile(
    r"autograder|black|checks|click|conftest|pack|probes|psutil|py|pytest|test_.*"
    r"|con|prn|aux|nul|com\d|lpt\d"
)


def copy_bundled(folders: tuple[str, ...], to: Path) -> None:
    files: dict[str, bytes] = {}
    for folder in folders:
        files |= read_folder(bundled_course() / folder, f"{folder}/")
    write_new_folder(to, files)


def course_for_new(
    name: str, here: Path, brought: Collection[Path] = (), *, may_exist: bool = False
) -> Path:
    """The course in which an assignment of this name can be made.

    A new course's folder must be empty, but for the folders that are `brought` into it.
    """
    _check_name(name)
    course = _course_for(here.resolve(), [path.resolve() for path in brought])
    for folder in ("assignments", "solutions", "starter"):
        for path in (course / folder).glob("*"):
            if path.name.lower() == name and not (may_exist and path.name == name):
                other = ", or add --replace" if brought else ""
                raise UserError(f"{path} exists already. Choose another name{other}.")
    return course


def add_assignment(name: str, here: Path) -> Path:
    """Write a small working assignment, and return the course that it is in."""
    course = course_for_new(name, here)
    _check_module_name(name)
    for folder in ("assignments", "solutions"):
        template = read_folder(Path(__file__).with_name("template") / folder)
        files = {}
        for file, content in template.items():
            target = file.removesuffix(".in").replace("NAME", name)
            files[target] = content.replace(b"NAME", name.encode())
        write_new_folder(course / folder / name, files)
    return course


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise UserError(
            f"{name!r} cannot name an assignment. Use up to 40 small letters, digits "
            "and underscores, starting with a letter, like: word_count"
        )


def _check_module_name(name: str) -> None:
    if (
        keyword.iskeyword(name)
        or name in sys.stdlib_module_names
        or _TAKEN.fullmatch(name)
    ):
        raise UserError(
            f"Students would write {name}.py, but that name has another use. "
            f"Choose one like: my_{name}"
        )


def _course_for(here: Path, brought: list[Path]) -> Path:
    if here.is_relative_to(_PACKAGE):
        raise UserError(
            f"{here} is part of cardlab itself, and an upgrade would erase your work. "
            "Make a course elsewhere with: grade init DIR"
        )
    if course := enclosing_course(here):
        return course
    others = (path for path in here.iterdir() if not path.name.startswith("."))
    if any(not any(b.is_relative_to(path) for b in brought) for path in others):
        raise UserError(
            f"{here} is neither a course nor empty. Run this in an empty folder, or "
            "in one made by: grade init DIR"
        )
    return here
