"""Measure a child from outside, where it cannot interfere."""

import contextlib
import time

import psutil

_LONGEST_STEP = 0.05  # a longer gap means that we were paused, not that it waited


class Meter:
    """What a process has used since this meter was made."""

    def __init__(self, pid: int) -> None:
        self.cpu = self.idle = self.wall = self.memory = 0.0
        self._pid = pid
        self._clock = time.monotonic()
        self._total: float | None = None

    def read(self) -> float:
        """Update the figures, and return the CPU time used since the last reading."""
        now = time.monotonic()
        step, self._clock = min(now - self._clock, _LONGEST_STEP), now
        self.wall += step
        used = 0.0
        with contextlib.suppress(psutil.Error):  # it has just ended
            process = psutil.Process(self._pid)
            with process.oneshot():
                total = sum(process.cpu_times()[:2])
                self.memory = process.memory_info().rss
                # Only Linux tells waiting for a lock from waiting for a core.
                asleep = process.status() == psutil.STATUS_SLEEPING or not psutil.LINUX
            used = 0 if self._total is None else total - self._total
            self._total = total
            self.cpu += used
            self.idle = self.idle + step if asleep and not used else 0
        return used
