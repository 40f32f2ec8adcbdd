"""In a survey, see which files in the folder a run reads, and which it makes."""

import os
from pathlib import Path
from typing import Any


class Opened:
    def __init__(self, home: Path) -> None:
        self._home = home
        self.read: dict[str, list[str]] = {}  # by the file of tests that was running
        self.made: list[str] = []  # written from the start, before anything read them
        self._seen: set[str] = set()

    def note(self, test_file: str, event: str, arguments: tuple[Any, ...]) -> None:
        """Take one of Python's audit events."""
        if event not in ("open", "sqlite3.connect"):
            return
        if not isinstance(target := arguments[0], str | Path):
            return
        if event != "open" and str(target).startswith("file:"):
            target = str(target).removeprefix("file:").partition("?")[0]
        path = Path(os.path.abspath(target))  # noqa: PTH100
        if not path.is_relative_to(self._home):
            return
        name = path.relative_to(self._home).as_posix()
        if event == "open" and arguments[2] & os.O_TRUNC:
            self.made += [] if name in self._seen else [name]
        elif name not in (read := self.read.setdefault(test_file, [])):
            read.append(name)
        self._seen.add(name)
