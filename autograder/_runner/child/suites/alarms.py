"""Make a test's own alarm count CPU time, so that load cannot change a verdict.

pytest-timeout and timeout-decorator both set the alarm that follows the wall clock.
"""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def by_cpu_time(note: Callable[[float], None]) -> Iterator[None]:
    """`note` is told of each limit that is set."""
    if sys.platform == "win32" or sys.platform == "emscripten":
        yield
        return
    if not hasattr(signal, "setitimer"):
        yield
        return
    set_timer, alarm, sleep = signal.setitimer, signal.alarm, time.sleep

    def set_cpu_timer(
        which: int, seconds: float, interval: float = 0
    ) -> tuple[float, float]:
        note(seconds)
        which = signal.ITIMER_PROF if which == signal.ITIMER_REAL else which
        return set_timer(which, seconds, interval)

    def counted_sleep(seconds: float) -> None:
        left, interval = signal.getitimer(signal.ITIMER_PROF)
        if 0 < left <= seconds:
            set_timer(signal.ITIMER_PROF, interval, interval)
            _ring_alarm(signal.SIGPROF, sys._getframe())
        elif left:
            set_timer(signal.ITIMER_PROF, left - seconds, interval)
        sleep(seconds)

    signal.signal(signal.SIGPROF, _ring_alarm)
    vars(time)["sleep"] = counted_sleep
    vars(signal).update(
        setitimer=set_cpu_timer,
        alarm=lambda seconds: round(set_cpu_timer(signal.ITIMER_REAL, seconds)[0]),
    )
    try:
        yield
    finally:
        set_timer(signal.ITIMER_PROF, 0)
        vars(time)["sleep"] = sleep
        vars(signal).update(setitimer=set_timer, alarm=alarm)


def _ring_alarm(number: int, frame: FrameType | None) -> None:
    """assertions.py knows a timeout by this name in its traceback."""
    if sys.platform != "win32" and callable(ring := signal.getsignal(signal.SIGALRM)):
        ring(signal.SIGALRM, frame)
