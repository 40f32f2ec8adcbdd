"""Measure a child from outside, where it cannot interfere."""

import contextlib
import math
import time
from pathlib import Path

import psutil

_LONGEST_STEP = 0.015  # a longer gap means that we were paused, not that it waited
# Where a container's limit is, under each version of Linux's control groups.
_CONTAINER_LIMITS = (
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
)
_FOR_THE_GRADER = 300 * 2**20


def memory_to_spare() -> float:
    """The bytes that a child can have before its container would kill the grader."""
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # no file, or it says "max"
            limit = int(Path(path).read_bytes())
            return max(limit - _FOR_THE_GRADER, limit / 2)
    return math.inf


class Meter:
    """What a process has used since this meter was made."""

    def __init__(self, pid: int) -> None:
        self.cpu = self.idle = self.wall = self.memory = 0.0
        self._pid = pid
        self._clock = time.monotonic()
        self._total: float | None = None

    def read(self) -> float:
        """Update the figures, and return the time spent working or waiting since."""
        now = time.monotonic()
        step, self._clock = min(now - self._clock, _LONGEST_STEP), now
        self.wall += step
        try:
            process = psutil.Process(self._pid)
            with process.oneshot():
                total = sum(process.cpu_times()[:2])
                self.memory = process.memory_info().rss
                asleep = process.status() == psutil.STATUS_SLEEPING
        except psutil.Error:  # it has just ended
            return 0
        used = 0 if self._total is None else total - self._total
        self._total = total
        self.cpu += used
        if psutil.LINUX:
            # CPU time comes in steps of 10 ms. A finer clock would show the portable
            # child's watching thread, and then no wait would ever count.
            waited = step if asleep and not used else 0
            self.idle += waited
            return used + waited
        # Here, waiting for a lock looks like waiting for a core. So allow four times
        # as long, and only while it gets less than a twentieth of a core.
        self.idle = max(0, self.idle + (step - 20 * used) / 4)
        return used
