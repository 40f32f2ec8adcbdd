"""A student's working folder: a hand-out, or a starter/ folder of a course."""

import zipfile
from dataclasses import replace
from pathlib import Path

from autograder._course.assignment import (
    SETTINGS,
    Assignment,
    find_course,
    load_assignment,
    load_assignments,
)
from autograder._course.starters import provided_bytes
from autograder._diagnosis.definitions import imported_from
from autograder._records import Submission
from autograder._text import decode

ENGINE = "_engine"


def open_assignment(folder: Path, name: str) -> tuple[Assignment, dict[str, bytes]]:
    """The assignment, and unedited copies of its provided files."""
    packed = folder / ENGINE / name
    if not (packed / SETTINGS).exists():
        (assignment,) = load_assignments(find_course(folder), name)
        return assignment, provided_bytes(assignment)
    assignment = replace(load_assignment(packed), handout=folder)
    return assignment, {n: (packed / n).read_bytes() for n in assignment.provided}


def read_work(folder: Path, assignment: Assignment) -> Submission:
    """The assignment's files, and the helper files that they import."""
    paths = [p for p in folder.glob("*.py") if p.name not in assignment.provided]
    for package in filter(_may_be_own_package, folder.iterdir()):
        paths += package.rglob("*.py")
    files = {
        p.relative_to(folder).as_posix(): decode(p.read_bytes())
        for p in paths
        if p.is_file()
    }
    files = {name: files[name] for name in imported_from(assignment.files, files)}
    return Submission("", assignment.name, files)


def _may_be_own_package(path: Path) -> bool:
    is_theirs = path.name.isidentifier() and path.name not in (ENGINE, "checks")
    return is_theirs and not (path / "pyvenv.cfg").exists()


def pack(folder: Path, name: str) -> str:
    """Zip the files to hand in, and say what was done."""
    assignment, _ = open_assignment(folder, name)
    files = read_work(folder, assignment).files
    archive = folder / f"{name}.zip"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as bundle:
        for file in files:
            bundle.write(folder / file, file)
    missing = [file for file in assignment.files if file not in files]
    warning = f"\nBut these are missing: {', '.join(missing)}" if missing else ""
    return f"Hand in {archive.name}. It holds: {', '.join(files)}{warning}"
