"""Read source that Python refuses, as its writer meant it."""

import re

from autograder._course.work import source_text
from autograder._decoding import decode

_CODING_LINE = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def mended_source(data: bytes) -> tuple[str, bool]:
    """The text, and whether Python would have refused the file."""
    if (text := source_text(data)) is not None:
        return text, False
    # Whatever a coding line says, it was not true of this file.
    return _CODING_LINE.sub(r"\1utf-8", decode(data)), True
