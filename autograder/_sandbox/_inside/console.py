"""The terminal that student code sees: scripted input and recorded output."""

import io
import sys
from collections.abc import Callable, Container
from types import FrameType
from typing import Any, NoReturn

_MOST_READS_PAST_END = 100


class Console:
    def __init__(self, limit: int, stop: Callable[[str], NoReturn]) -> None:
        self.own_files: Container[str] = ()
        self.answers: list[str] = []
        self.importing = False  # then the top-level line is the one to name
        self._limit = limit
        self._stop = stop
        self._pieces: list[tuple[str, int, bytearray]] = []
        self._size = self._reads_past_end = 0
        # The same streams serve every check, since `logging` holds on to them.
        self._screen = _Screen(self._record)
        self._streams = (
            io.TextIOWrapper(_Keyboard(self._type), "utf-8"),
            _Output(self._screen),
            _Output(_Screen(self._count)),
        )

    def reset(self) -> None:
        """Undo whatever the last check did to the streams."""
        keyboard, screen, errors = self._streams
        self._screen.shut = errors.screen.shut = False
        try:
            screen.reconfigure(encoding="utf-8", errors="replace", newline="\n")
        except ValueError:  # detached
            self._streams = keyboard, _Output(self._screen), errors
        sys.stdin, sys.stdout, sys.stderr = self._streams
        vars(sys).update(__stdin__=keyboard, __stdout__=sys.stdout, __stderr__=errors)

    def take(self) -> list[tuple[str, int, str]]:
        """What was printed since the last call, with the file and line that did it."""
        pieces, self._pieces = self._pieces, []
        self._size = self._reads_past_end = 0
        return [(f, line, data.decode(errors="replace")) for f, line, data in pieces]

    def _count(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > self._limit:
            self._stop("output")

    def _record(self, data: bytes) -> None:
        self._count(data)
        frame: FrameType | None = sys._getframe(2) if self.own_files else None
        while frame and (
            frame.f_code.co_filename not in self.own_files
            or (self.importing and frame.f_code.co_name != "<module>")
        ):
            frame = frame.f_back
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
        if self._pieces and self._pieces[-1][:2] == place:
            self._pieces[-1][2].extend(data)
        else:
            self._pieces.append((*place, bytearray(data)))

    def _type(self) -> bytes:
        if not self.answers:
            self._reads_past_end += 1
            if self._reads_past_end > _MOST_READS_PAST_END:
                self._stop("input")  # raising would be swallowed by a bare except
            return b""
        line = self.answers.pop(0).encode() + b"\n"
        self._record(line)  # a terminal shows what is typed
        return line


class _Output(io.TextIOWrapper):
    """A real text stream, since students reconfigure it and wrap its buffer."""

    def __init__(self, screen: "_Screen") -> None:
        super().__init__(screen, "utf-8", "replace", "\n", write_through=True)
        self.screen = screen

    def close(self) -> None:
        self.screen.shut = True

    def __del__(self) -> None:
        """Being thrown away must not close the screen."""


class _Stream(io.RawIOBase):
    name = "<console>"

    def close(self) -> None:
        """Stay open for the next check."""


class _Screen(_Stream):
    def __init__(self, record: Callable[[bytes], None]) -> None:
        self._record = record
        self.shut = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.shut:
            raise ValueError("sys.stdout has been closed, so nothing can be printed")
        self._record(data)
        return len(data)


class _Keyboard(_Stream):
    def __init__(self, next_line: Callable[[], bytes]) -> None:
        self._next_line = next_line

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        line = self._next_line()
        buffer[: len(line)] = line
        return len(line)
