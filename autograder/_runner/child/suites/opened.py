"""In a survey, see which files in the folder a run reads, and which it makes."""

import os
from pathlib import Path
from typing import Any


class Opened:
    def __init__(self, home: Path) -> None:
        self._home = home
        self.read: dict[str, list[str]] = {}  # by the file of tests that was running
        self.made: list[str] = []  # written before anything read them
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
        flags = arguments[2] if event == "open" else 0
        if flags & (os.O_TRUNC | os.O_APPEND) and name not in self._seen:
            self.made.append(name)
        read = self.read.setdefault(test_file, [])
        if not flags & os.O_TRUNC and name not in read:
            read.append(name)
        self._seen.add(name)
