"""Catch what a program prints, and compare it with what another printed."""

import difflib
import io
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from itertools import zip_longest

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m", "@": "\x1b[34m"}


def transcript(program: Callable[..., object], *arguments: object) -> str:
    """Call `program(*arguments)` and return what it printed."""
    # Unlike a StringIO, this has a real stdout's `buffer` and `reconfigure`.
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed:
        program(*arguments)
    printed.seek(0)
    return printed.read()


def side_by_side(columns: Mapping[str, list[str]]) -> None:
    """Print lists of lines as columns under their titles."""
    titled = [[title, "=" * len(title), *lines] for title, lines in columns.items()]
    width = 4 + max(len(line) for column in titled for line in column)
    for row in zip_longest(*titled, fillvalue=""):
        print("".join(line.ljust(width) for line in row).rstrip())


def diff(golden: str, yours: str, most: int = 30) -> None:
    """Print the first `most` lines of a unified diff, in colour."""
    old, new = golden.splitlines(), yours.splitlines()
    lines = list(difflib.unified_diff(old, new, "golden", "yours", n=2, lineterm=""))
    for line in lines[:most] or ["No differences."]:
        print(f"{_COLOURS[line[0]]}{line}\x1b[0m" if line[0] in _COLOURS else line)
    if len(lines) > most:
        print(f"... and {len(lines) - most} more lines")
