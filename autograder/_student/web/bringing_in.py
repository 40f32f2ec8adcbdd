"""Files that a student adds to the page: from a zip, from a .py file, or new."""

import io
import re
import sys
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from autograder._course.assignment import Assignment
from autograder._course.mending import source_text
from autograder._course.work import (
    MAX_SOURCE,
    counted,
    folded,
    is_passed_over,
    left_out_notes,
    listing,
    read_within_limits,
)
from autograder._errors import UserError

_MOST_FILES = 30
_COPY = re.compile(r" ?\(\d+\)(?=\.py$)")  # as a browser names a second download


def brought_in(
    name: str, content: bytes, assignment: Assignment
) -> tuple[dict[str, str], list[str]]:
    """The text of each file that counts, and notes on the rest."""
    if name.lower().endswith(".py"):
        name = _COPY.sub("", name)
        if not counted([name], "", assignment):
            raise UserError(f"{name} is provided, so there is no need to bring it in.")
        readers = {name: lambda most: content if len(content) <= most else None}
        data, left_out = read_within_limits(readers, assignment)
    else:
        try:
            data, left_out = _from_zip(ZipFile(io.BytesIO(content)), name, assignment)
        except (BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
            raise UserError(
                f"{name} cannot be opened. Choose a zip with no password, or a .py file."
            ) from None
    spellings = {folded(each): each for each in assignment.files}
    files: dict[str, str] = {}
    for path, saved in data.items():
        text = source_text(saved) if path.endswith(".py") else _plain_text(saved)
        if text is None:
            left_out[path] = "the page can hold only text saved as UTF-8"
        elif len(files) >= _MOST_FILES:
            left_out[path] = f"the page can hold only {_MOST_FILES} files"
        else:
            files[spellings.get(folded(path), path)] = text
    return files, left_out_notes(left_out)


def _from_zip(
    bundle: ZipFile, name: str, assignment: Assignment
) -> tuple[dict[str, bytes], dict[str, str]]:
    entries = {
        path: entry
        for entry in bundle.infolist()
        for path in [PurePosixPath(entry.filename.replace("\\", "/"))]
        if not entry.filename.endswith(("/", "\\"))
        and not any(
            is_passed_over(part, part != path.name, parent, ())
            for parent, part in zip(("", *path.parts), path.parts, strict=False)
        )
    }
    wanted = set(map(folded, assignment.files))
    homes = {path.parent for path in entries if folded(path.name) in wanted}
    if not homes:
        raise UserError(f"{name} has none of {listing(assignment.files)} in it.")
    depth = min(len(home.parts) for home in homes)
    home, *others = (home for home in homes if len(home.parts) == depth)
    if others:
        folders = listing(map(str, (home, *others)))
        raise UserError(f"{name} has the work in each of {folders}. Zip just one.")
    readers = {
        str(path.relative_to(home)): partial(_read_up_to, bundle, entry)
        for path, entry in entries.items()
        if path.is_relative_to(home)
    }
    names = counted(readers, "", assignment)
    return read_within_limits({n: readers[n] for n in names}, assignment)


def _read_up_to(bundle: ZipFile, entry: ZipInfo, limit: int) -> bytes | None:
    if entry.file_size > MAX_SOURCE:
        raise OSError("it is too large for the page")
    return bundle.read(entry) if entry.file_size <= limit else None


def _plain_text(data: bytes) -> str | None:
    with suppress(UnicodeError):
        return None if b"\0" in data else data.decode("utf-8-sig")
    return None


def new_file_name(wanted: str, files: Collection[str], assignment: Assignment) -> str:
    name = wanted.strip()
    name += "" if "." in name else ".py"
    if not re.fullmatch(r"[A-Za-z_]\w{0,40}\.[a-z]{1,5}", name, re.ASCII):
        raise UserError(
            "Name it with the letters a to z, digits and _, like helpers.py."
        )
    is_taken = folded(name) in map(folded, (*files, *assignment.provided))
    if is_taken or not counted([name], "", assignment):
        raise UserError(f"The name {name} is in use. Choose another.")
    if name.removesuffix(".py") in sys.stdlib_module_names:
        raise UserError(f"{name} would hide Python's own module. Choose another name.")
    return name
