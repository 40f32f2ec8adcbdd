"""A student's working folder: a hand-out, or a starter/ folder of a course."""

import json
import os
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder._course.assignment import Assignment, Part, SecondHint
from autograder._course.mending import source_text
from autograder._course.starters import provided_bytes
from autograder._course.work import (
    ENGINE,
    MAX_SOURCE,
    counted,
    folded,
    is_passed_over,
    left_out_notes,
    listing,
    read_within_limits,
)
from autograder._errors import UserError
from autograder._files import write_file, zipped
from autograder._limits import Limits
from autograder._records import Submission
from autograder._text import printable

_PACKED_BY = b"Made by pack.py"


def assignment_json(assignment: Assignment) -> str:
    """An assignment that has been checked already, for a hand-out to carry."""
    public = "".join(
        p.read_text("utf-8", "replace") for p in assignment.checks.glob("*.py")
    )
    shares: dict[str, float] = defaultdict(float)
    for name, share in assignment.shares.items():  # a hidden check's name stays hidden
        shares[name if f"def {name.partition('[')[0]}(" in public else ""] += share
    blanked = {"folder": None, "handout": None, "shares": shares}
    return json.dumps(asdict(assignment) | blanked, indent=1)


def open_assignment(folder: Path, name: str) -> tuple[Assignment, dict[str, bytes]]:
    """The assignment, and unedited copies of its provided files."""
    packed = folder / ENGINE / name
    if not (folder / ENGINE / f"{name}.json").exists():
        if Path(__file__).resolve().is_relative_to((folder / ENGINE).resolve()):
            raise UserError(f"{ENGINE} is damaged. Get a fresh copy of the hand-out.")
        from autograder._course.discovery import find_course, load_assignments
        from autograder._gradebook.settings import settings_in
        from autograder._variants.hints import with_hints

        (assignment,) = load_assignments(find_course(folder), name)
        settings = settings_in(assignment.course).of(name)
        assignment = with_hints(settings.applied_to(assignment))
        return replace(assignment, limits=settings.limits), provided_bytes(assignment)
    saved = json.loads((folder / ENGINE / f"{name}.json").read_bytes())
    parts = {name: Part(**_tuples(part)) for name, part in saved["parts"].items()}
    places: dict[str, Any] = {"parts": parts, "folder": packed, "handout": folder}
    saved["limits"] = Limits(**saved["limits"])
    saved["second_hints"] = {
        n: SecondHint(**h) for n, h in saved["second_hints"].items()
    }
    assignment = Assignment(**_tuples(saved) | places)
    return assignment, {n: (packed / n).read_bytes() for n in assignment.provided}


def _tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()}


def read_work(folder: Path, assignment: Assignment) -> Submission:
    """The files that count. `data` has the .py files too, exactly as they are saved."""
    readers = {
        path.relative_to(folder).as_posix(): partial(_read_up_to, path)
        for path in walk(folder)
    }
    code = b""
    for name in (n for n in readers if n.endswith(".py") and "/" not in n):
        with suppress(OSError):  # reported below
            code += readers[name](MAX_SOURCE) or b""
    names = counted(readers, code.decode(errors="replace"), assignment)
    data, left_out = read_within_limits({n: readers[n] for n in names}, assignment)
    files, notes = {}, left_out_notes(left_out)
    spellings = {folded(name): name for name in assignment.files}
    for name in data:
        if (right := spellings.get(folded(name), name)) != name:
            notes.append(f"Rename {name} to {right}: capital letters matter to Python.")
        if not name.endswith(".py"):
            continue
        if (text := source_text(data[name])) is None:
            notes.append(f"Python cannot read {name} as it is saved. Save it as UTF-8.")
            text = data[name].decode(errors="replace").replace("\0", "")
        files[name] = text
    return Submission(
        "",
        assignment.name,
        files,
        notes=tuple(notes),
        data=data,
        left_out=tuple(left_out),
    )


def walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        where = Path(parent).name, {*folders, *files}
        folders[:] = [f for f in folders if not is_passed_over(f, True, *where)]
        paths = (Path(parent, f) for f in files if not is_passed_over(f, False, *where))
        yield from filter(Path.is_file, paths)


def _read_up_to(path: Path, limit: int) -> bytes | None:
    return path.read_bytes() if path.stat().st_size <= limit else None


def pack(folder: Path, name: str) -> str:
    """Zip the files to hand in, and say what was done."""
    archive = folder / f"{name}.zip"
    try:
        assignment, _ = open_assignment(folder, name)
        if archive.exists() and not _was_packed(archive):
            raise UserError(
                f"{archive.name} was not made by pack.py, so it was left as it is. "
                "Move it out of this folder, and run this again."
            )
        work = read_work(folder, assignment)
        write_file(archive, zipped(work.data, _PACKED_BY))
    except UserError as error:
        sys.exit(printable(str(error)))
    lines = [f"Hand in {archive.name}. It holds: {listing(work.data)}", *work.notes]
    if missing := [file for file in assignment.files if file not in work.files]:
        lines.append(f"But these are missing: {', '.join(missing)}")
    return printable("\n".join(lines))


def _was_packed(archive: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(archive) as bundle:
        return bundle.comment == _PACKED_BY
    return False
