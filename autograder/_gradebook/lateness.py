"""What handing in late costs."""

from datetime import datetime, timedelta, timezone
from math import ceil

from autograder._dates import parse_time
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.settings import Settings
from autograder._text import number, plural

_LAST_ZONE = timezone(timedelta(hours=-12))


class UnknownLateness(Exception):
    """There may be a penalty, but it cannot be worked out. The text says why."""


def late_penalty(
    entry: RawMark, extension: timedelta | datetime | None, settings: Settings
) -> tuple[float, str]:
    """The marks to take off, and how they came about."""
    deadline = settings.deadline(entry.assignment)
    if deadline is None or not settings.percent_per_day:
        return 0, ""
    # Python adds to and subtracts times in one zone by the clock on the wall, so a day
    # ends at the deadline's hour even if the clocks have changed.
    zone = deadline.tzinfo
    if isinstance(extension, datetime):
        extension = extension.replace(tzinfo=extension.tzinfo or zone)
        if extension < deadline:
            raise UnknownLateness(
                "The extension in adjustments.csv ends before the deadline."
            )
        deadline = extension.astimezone(zone)
    elif extension:
        deadline += extension
    if not entry.submitted and not entry.late:
        return 0, ""
    try:
        written = parse_time(entry.submitted)
    except ValueError:
        problem = "The LMS says that this was late, but not how late."
        if entry.submitted:
            problem = f'The time "{entry.submitted}" cannot be read.'
        raise UnknownLateness(
            f"{problem} Fill in submitted in adjustments.csv."
        ) from None
    own_zone = written.tzinfo or settings.timezone
    # Some LMSs give no seconds, and the same work must get the same mark from each.
    minute = written.replace(second=0, microsecond=0, tzinfo=own_zone or _LAST_ZONE)
    submitted = minute.astimezone(zone)
    if submitted.timestamp() <= deadline.timestamp() + settings.grace_minutes * 60:
        return 0, ""
    if own_zone is None:
        raise UnknownLateness(
            "The LMS's time has no zone. Set timezone in grading.toml."
        )
    days = max(1, ceil((submitted - deadline) / timedelta(days=1)))
    percent = min(days * settings.percent_per_day, settings.max_percent)
    return round(entry.max_score * percent / 100, 2), (
        f"Handed in {submitted:%Y-%m-%d %H:%M %Z}, due {deadline:%Y-%m-%d %H:%M %Z}: "
        f"{plural(days, 'day')} late, which costs {number(percent)}% of the maximum."
    )
