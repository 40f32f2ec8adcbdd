"""The file in which a child leaves its stack when it crashes or is stopped."""

import re
from pathlib import Path

from autograder._records import Code, Place
from autograder._runner.child.names import FOLDER, OUT_OF_TIME

_TAIL = 2**15
_FRAME = re.compile(r'^  File "(.+)", line (\d{1,7}) in (.{1,300})$', re.MULTILINE)
_HOME = re.compile(rf".*/cardlab-\w+/{FOLDER}/")
_WHOLE_STACK = re.compile(r'(in main\n  File "<string>".*|\n  \.\.\.)\n')
_FATAL = re.compile("Fatal Python error|Windows fatal exception")


class CrashLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.file = path.open("ab", buffering=0)

    def clear(self) -> None:
        self.file.truncate(self.file.seek(0))

    def read(self) -> str:
        try:  # not through self.file, whose position the child shares
            with self._path.open("rb") as log:
                log.seek(max(0, log.seek(0, 2) - _TAIL))
                return log.read(_TAIL).decode(errors="replace").replace("\r", "")
        except OSError:
            return ""

    def why_it_ended(self) -> Code:
        text = self.read()
        if OUT_OF_TIME in text:
            return Code.CPU
        return Code.CRASH if _FATAL.search(text) else Code.EXIT

    def has_whole_stack(self) -> bool:
        return bool(_WHOLE_STACK.search(self._dump()))

    def last_stack(self) -> tuple[Place, ...]:
        return tuple(
            Place(_HOME.sub("", file.replace("\\", "/")), int(line), name)
            for file, line, name in reversed(_FRAME.findall(self._dump()))
        )

    def _dump(self) -> str:
        """The main thread's frames as faulthandler writes them: last, and reversed."""
        return self.read().rpartition("(most recent call first):")[2]
