"""Dates and times as people, spreadsheets and LMSs write them."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

# dateutil fills in whatever the text lacks. Reading with both shows what that was.
_FILLERS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))


def parse_time(text: str) -> datetime:
    """A date alone means the end of that day. ValueError says what is wrong."""
    if re.match(r"20\d\d-\d\d-\d\d.\d\d:", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    text = re.sub(r"(UTC|GMT)(?=[+-])", "", text)  # dateutil would reverse the sign
    orders = [False] if re.match(r"\s*\d{4}", text) else [False, True]
    try:
        first, *others = sorted({_reading(text, day_first) for day_first in orders})
    except (ValueError, OverflowError, KeyError, OSError):
        raise ValueError("is not a date") from None
    if others:
        one, other = (f"{day.day} {day:%B %Y}" for day in (first, *others))
        raise ValueError(f"could be {one} or {other}")
    return first


def _reading(text: str, day_first: bool) -> datetime:
    from dateutil.parser import parse  # slow to load, and most runs never need it

    one, other = (
        parse(text, default=filler, dayfirst=day_first, tzinfos=_zone)
        for filler in _FILLERS
    )
    if one.date() != other.date() or not 2000 <= one.year < 2100:
        raise ValueError
    one.utcoffset()  # raises ValueError if the offset is impossible
    return one if one.hour == other.hour else one.replace(hour=23, minute=59)


def _zone(name: str | None, offset: int | None) -> ZoneInfo | int | None:
    return ZoneInfo(name) if name and offset is None else offset


def brightspace_time(text: str) -> str:
    """In ISO 8601, or empty if unclear. Brightspace writes 9:05 PM as 905 PM."""
    with suppress(ValueError):
        clocked = re.sub(r"(\d{4},? \d\d?)[_.]?(\d\d)(?!\d)", r"\1:\2", text)
        return parse_time(clocked).isoformat()
    return ""


def nbgrader_time(text: str) -> str:
    """In ISO 8601, or empty if unclear. It may end in a zone like America/Chicago."""
    stamp, *zone = re.split(r"\s+(?=[A-Za-z])", text.strip(), maxsplit=1)
    with suppress(ValueError, KeyError, OSError):
        time = parse_time(stamp)
        return (time.replace(tzinfo=ZoneInfo(*zone)) if zone else time).isoformat()
    return ""
