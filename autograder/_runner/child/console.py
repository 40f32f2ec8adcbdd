"""The terminal that student code sees: scripted input and recorded output."""

import io
import sys
from collections.abc import Callable, Container
from types import FrameType
from typing import Any, NoReturn

_MOST_READS_PAST_END = 100

Write = Callable[[bytes], int]


class Console:
    def __init__(self, stop: Callable[[str], NoReturn]) -> None:
        self.limit = 0.0  # bytes for one call
        self.answers: list[str] = []
        self.importing = False  # then the top-level line is the one to name
        self._own_files: Container[str] = ()
        self._stop = stop
        self._pieces: list[tuple[str, int, bytearray]] = []
        self._plain = io.BytesIO()
        self._show: Write = self._record
        self._size = self._reads_past_end = 0
        # The same streams serve every check, since `logging` holds on to them.
        self._streams = (
            io.TextIOWrapper(_Keyboard(self._type), "utf-8"),
            _Output(_Screen()),
            _Output(_Screen()),
        )

    def reset(self, own_files: Container[str] | None) -> None:
        """Undo whatever the last check did to the streams.

        Without `own_files` the output is kept plain, which is several times as quick,
        but is held to its limit only when it is taken.
        """
        keyboard, output, errors = self._streams
        self._own_files = own_files or ()
        self._show = self._plain.write if own_files is None else self._record
        output.screen.send_to(self._show)
        errors.screen.send_to(self._count)
        try:
            output.reconfigure(encoding="utf-8", errors="replace", newline="\n")
        except ValueError:  # detached
            self._streams = keyboard, _Output(output.screen), errors
        sys.stdin, sys.stdout, sys.stderr = self._streams
        vars(sys).update(__stdin__=keyboard, __stdout__=sys.stdout, __stderr__=errors)

    def take(self) -> list[tuple[str, int, str]]:
        """What was printed since the last call, with the file and line that did it."""
        pieces, self._pieces = self._pieces, []
        self._size = self._reads_past_end = 0
        return [(f, line, data.decode(errors="replace")) for f, line, data in pieces]

    def take_plain(self) -> bytes:
        data = self._plain.getvalue()
        self._count(data)
        self._plain.truncate(self._plain.seek(0))
        self._size = self._reads_past_end = 0
        return data

    def _count(self, data: bytes) -> int:
        self._size += len(data)
        if self._size > self.limit:
            self._stop("output")
        return len(data)

    def _record(self, data: bytes) -> int:
        size = self._count(data)
        frame: FrameType | None = sys._getframe(1)
        while frame and (
            frame.f_code.co_filename not in self._own_files
            or (self.importing and frame.f_code.co_name != "<module>")
        ):
            frame = frame.f_back
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
        if self._pieces and self._pieces[-1][:2] == place:
            self._pieces[-1][2].extend(data)
        else:
            self._pieces.append((*place, bytearray(data)))
        return size

    def _type(self) -> bytes:
        if not self.answers:
            self._reads_past_end += 1
            if self._reads_past_end > _MOST_READS_PAST_END:
                self._stop("input")  # raising would be swallowed by a bare except
            return b""
        line = self.answers.pop(0).encode() + b"\n"
        self._show(line)  # a terminal shows what is typed
        return line


class _Output(io.TextIOWrapper):
    """A real text stream, since students reconfigure it and wrap its buffer."""

    def __init__(self, screen: "_Screen") -> None:
        super().__init__(screen, "utf-8", "replace", "\n", write_through=True)
        self.screen = screen

    def close(self) -> None:
        self.screen.send_to(_refuse)

    def __del__(self) -> None:
        """Being thrown away must not close the screen."""


def _refuse(data: bytes) -> NoReturn:
    raise ValueError("sys.stdout has been closed, so nothing can be printed")


class _Stream(io.RawIOBase):
    name = "<console>"

    def close(self) -> None:
        """Stay open for the next check."""


class _Screen(_Stream):
    def writable(self) -> bool:
        return True

    def send_to(self, write: Write) -> None:
        vars(self)["write"] = write  # a method in between would slow every print


class _Keyboard(_Stream):
    def __init__(self, next_line: Callable[[], bytes]) -> None:
        self._next_line = next_line

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        line = self._next_line()
        buffer[: len(line)] = line
        return len(line)
