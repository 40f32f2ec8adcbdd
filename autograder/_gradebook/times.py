"""Dates and times as people, spreadsheets and LMSs write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache

_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?$", re.IGNORECASE)
_DAYS = ["%Y %m %d", "%A %d %B %Y", "%A %B %d %Y"] + [
    f"{start} {year}"
    for start in ("%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d")
    for year in ("%Y", "%y")
]


def parse_time(text: str) -> datetime:
    """A date alone means the end of that day. ValueError says what is wrong."""
    if re.match(r"20\d\d-\d\d-\d\d.\d\d:", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    clock = _CLOCK.search(text)
    days = _readings(text[: clock.start()] if clock else text)
    if len(days) > 1:
        first, second = (f"{day.day} {day:%B %Y}" for day in sorted(days))
        raise ValueError(f"could be {first} or {second}")
    with suppress(ValueError):
        (day,) = days
        return datetime.combine(day, _time(clock) if clock else time(23, 59))
    raise ValueError("is not a date")


def _time(clock: re.Match[str]) -> time:
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4].lower() == "pm" else 0)
    return time(hour, int(clock[2]), int(clock[3] or 0))


@cache
def _readings(text: str) -> frozenset[date]:
    words = re.sub(r"[\s,./-]+", " ", text).strip()
    days = set()
    for layout in _DAYS:
        with suppress(ValueError):
            days.add(datetime.strptime(words, layout).date())
    return frozenset(day for day in days if 2000 <= day.year < 2100)
