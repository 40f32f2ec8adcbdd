"""Dates as Brightspace and nbgrader write them, in ISO 8601. Empty if unclear."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

# Not strptime's %b and %p, which follow the grader's locale.
_MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
_BRIGHTSPACE = re.compile(
    r"(?:(?P<month>[a-z]{3})[a-z.]* (?P<day>\d+)|(?P<d>\d+) (?P<m>[a-z]{3})[a-z.]*),? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)\s?(?:(?P<half>[ap])\.?m\.?)?"
)


def brightspace_time(text: str) -> str:
    if match := _BRIGHTSPACE.fullmatch(text.lower()):
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + (12 if match["half"] == "p" else 0)
        with suppress(ValueError):
            month = re.findall("...", _MONTHS).index(match["month"] or match["m"]) + 1
            date = int(match["year"]), month, int(match["day"] or match["d"])
            return datetime(*date, hour, int(match["minute"])).isoformat()
    return ""


def nbgrader_time(text: str) -> str:
    stamp, zone = re.sub(r"\s+(?=[A-Za-z+-])", "\n", text.strip()).partition("\n")[::2]
    with suppress(ValueError, KeyError, OSError):
        if zone[:1] in ("", "+", "-"):
            return datetime.fromisoformat(stamp + zone).isoformat()
        return datetime.fromisoformat(stamp).replace(tzinfo=ZoneInfo(zone)).isoformat()
    return ""
