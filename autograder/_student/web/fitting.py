"""Whether the files that a student brings in belong to this page's assignment and release."""

import io
import json
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from zipfile import BadZipFile, ZipFile

from autograder._course.work import listing

# As text, since work in progress often does not parse.
_DEFINITION = re.compile(r"^[ \t]*(?:def|class) +(\w+)", re.MULTILINE)


def fitted(
    files: Mapping[str, str], content: bytes, name: str, starter: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Return the files to use, and a warning for each sign that they do not fit.

    `content` is the upload that they came from. An older starter that the student
    never edited gives way to the present one.
    """
    made_for, begun_from = _label(content)
    if made_for not in ("", name):
        return dict(files), [f"This zip was made for {made_for}, not for {name}."]
    kept, warnings = dict(files), []
    for file in (file for file in starter if file in files):
        defined = set(_DEFINITION.findall(files[file]))
        if begun_from.get(file) == _checksum(files[file]):
            kept[file] = starter[file]
        elif missing := set(_DEFINITION.findall(starter[file])) - defined:
            warnings.append(
                f"This {file} lacks {listing(missing)}, which the starter has. It may "
                "be from another assignment, or from an older release of this one."
            )
        elif begun_from.get(file) not in (None, _checksum(starter[file])):
            warnings.append(f"The starter of {file} has changed since this was begun.")
    return kept, warnings


def _label(content: bytes) -> tuple[str, dict[str, object]]:
    """Return the assignment and the starters' checksums that hand_in.js put in a zip."""
    with suppress(BadZipFile, ValueError, RecursionError):
        match json.loads(ZipFile(io.BytesIO(content)).comment):
            case {"cardlab": 1, "assignment": str(name), "starters": dict(starters)}:
                return name, starters
    return "", {}


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
