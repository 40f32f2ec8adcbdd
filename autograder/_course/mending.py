"""Read a Python file's bytes: as Python does, or else as its writer meant them."""

import re
from importlib.util import decode_source

_CODING_LINE = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def source_text(data: bytes) -> str | None:
    """A .py file's text as Python reads it, or None if Python would refuse it."""
    try:
        text = decode_source(data)
        text.encode()
    except (SyntaxError, ValueError, LookupError):
        return None
    return None if "\0" in text else text.replace("\r", "\n")


def mended_source(data: bytes) -> tuple[str, bool]:
    """The text, and whether Python would have refused the file."""
    if (text := source_text(data)) is not None:
        return text, False
    # Imported here, since a hand-out has neither that module nor its library.
    from autograder._decoding import decode

    # Whatever a coding line says, it was not true of this file.
    return declaring_utf8(decode(data)), True


def declaring_utf8(text: str) -> str:
    """The same source, with any coding line changed to say UTF-8."""
    return _CODING_LINE.sub(r"\1utf-8", text)
