"""Where a child lives: its scratch folder, and the log of its last words."""

import re
import shutil
import tempfile
from pathlib import Path

from autograder._records import Place

_LOG_TAIL = 2**15
_FRAME = re.compile(r'^  File "(.+)", line (\d{1,7}) in (.{1,300})$', re.MULTILINE)
_WHOLE_STACK = re.compile(r'(in main\n  File "<string>".*|\n  \.\.\.)\n')
_FATAL = re.compile("Fatal Python error|Windows fatal exception")


class Room:
    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="cardlab-"))
        self.scratch = self._folder / "scratch"
        self.scratch.mkdir()
        self.log = (self._folder / "log").open("ab", buffering=0)

    def close(self) -> None:
        self.log.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def clear_log(self) -> None:
        self.log.truncate(self.log.seek(0))

    def read_log(self) -> str:
        try:  # not through self.log, whose position the child shares
            with (self._folder / "log").open("rb") as log:
                log.seek(max(0, log.seek(0, 2) - _LOG_TAIL))
                return log.read(_LOG_TAIL).decode(errors="replace").replace("\r", "")
        except OSError:
            return ""

    def has_crash(self) -> bool:
        return bool(_FATAL.search(self.read_log()))

    def has_whole_stack(self) -> bool:
        return bool(_WHOLE_STACK.search(self._dump()))

    def last_stack(self) -> tuple[Place, ...]:
        frames = _FRAME.findall(self._dump())
        return tuple(Place(f, int(line), name) for f, line, name in reversed(frames))

    def _dump(self) -> str:
        """The main thread's frames as faulthandler writes them: last, and reversed."""
        return self.read_log().rpartition("(most recent call first):")[2]
