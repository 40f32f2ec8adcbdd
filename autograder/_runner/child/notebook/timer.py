"""Interrupt a cell that is out of time, as Jupyter's stop button does.

What the cell has made so far is then still there for the cells after it. A cell that
goes on regardless, or only waits, is stopped from outside like any other test.
"""

import _thread
import signal
import traceback
from collections.abc import Container
from time import process_time, sleep
from types import FrameType

_PAUSE = 0.05
_NEVER = float("inf")


class Timer:
    def __init__(self, files: Container[str]) -> None:
        """`files` has the name that each cell has in a frame."""
        self._files = files
        self._deadline = _NEVER
        self._has_asked = False
        _thread.start_new_thread(self._watch, ())

    def start(self, seconds: float) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        self._has_asked = False
        self._deadline = process_time() + seconds

    def stop(self) -> bool:
        """Return whether the time had run out."""
        deadline, self._deadline = self._deadline, _NEVER
        return process_time() > deadline

    def _watch(self) -> None:
        while True:
            if process_time() > self._deadline and not self._has_asked:
                self._has_asked = True
                _thread.interrupt_main()
            sleep(_PAUSE)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        frames = traceback.walk_stack(frame) if frame else ()
        if any(each.f_code.co_filename in self._files for each, _ in frames):
            raise KeyboardInterrupt
        self._has_asked = False  # it is between two statements, so ask again
