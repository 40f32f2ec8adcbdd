"""What handing in late costs."""

import re
from datetime import datetime, timedelta, timezone
from math import ceil
from typing import NamedTuple

from autograder._dates import parse_time
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.settings import Settings
from autograder._text import number, plural

_LAST_ZONE = timezone(timedelta(hours=-12))
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_FILL_IN = "Fill in submitted, in grade review or adjustments.csv."
Extension = timedelta | datetime | None


class UnknownLateness(Exception):
    """There may be a penalty, but it cannot be worked out. The text says why."""


class Lateness(NamedTuple):
    penalty: float = 0  # marks to take off
    story: str = ""  # how they came about
    free_days: int = 0  # used up


def lateness(
    entry: RawMark, extension: Extension, settings: Settings, free_days: int = 0
) -> Lateness:
    """`free_days` is how many the student has left."""
    settings = settings.of(entry.assignment)
    deadline, rule = settings.deadline(entry.assignment), settings.late
    if deadline is None or not rule.penalises or entry.missing:
        return Lateness()
    # Python adds to and subtracts times in one zone by the clock on the wall, so a day
    # ends at the deadline's hour even if the clocks have changed.
    deadline = extended(deadline, extension)
    if not entry.submitted and not entry.late:
        return Lateness()
    written = _time_handed_in(entry, settings)
    own_zone = written.tzinfo or settings.timezone
    # Some LMSs give no seconds, and the same work must get the same mark from each.
    minute = written.replace(second=0, microsecond=0, tzinfo=own_zone or _LAST_ZONE)
    submitted = minute.astimezone(deadline.tzinfo)

    def is_in_time(due: datetime) -> bool:
        return submitted.timestamp() <= due.timestamp() + rule.grace_minutes * 60

    if is_in_time(deadline):
        return Lateness()
    if own_zone is None:
        raise UnknownLateness(
            "The LMS's time has no zone. Set timezone in grading.toml."
        )
    if entry.due:
        try:
            due = parse_time(entry.due)
        except ValueError:
            if extension is None:
                raise UnknownLateness(
                    f'The gradebook\'s extension, "{entry.due}", cannot be read. '
                    "Give it again, in grade review or adjustments.csv."
                ) from None
        else:
            due = due.replace(tzinfo=due.tzinfo or settings.timezone or own_zone)
            deadline = max(deadline, due.astimezone(deadline.tzinfo))
            if is_in_time(deadline):
                return Lateness()
    story = (
        f"Handed in {submitted:%Y-%m-%d %H:%M %Z}, due {deadline:%Y-%m-%d %H:%M %Z}: "
    )
    used = 0
    while used < free_days and not is_in_time(deadline):
        used, deadline = used + 1, deadline + _DAY
    if used:
        story += f"{plural(used, 'free late day')} used, with {free_days - used} left"
        if is_in_time(deadline):
            return Lateness(0, f"{story}.", used)
        story += ", and then "
    if rule.percent_per_hour:
        hours = (submitted.timestamp() - deadline.timestamp()) / _HOUR.seconds
        count, unit, rate = ceil(hours), "hour", rule.percent_per_hour
    else:
        days = max(1, ceil((submitted - deadline) / _DAY))
        count, unit, rate = days, "day", rule.percent_per_day
    percent = min(count * rate, rule.max_percent)
    story += (
        f"{plural(count, unit)} late, which costs {number(percent)}% of the maximum."
    )
    return Lateness(round(entry.max_score * percent / 100, 2), story, used)


def extended(deadline: datetime, extension: Extension) -> datetime:
    if not isinstance(extension, datetime):
        return deadline + (extension or timedelta())
    extension = extension.replace(tzinfo=extension.tzinfo or deadline.tzinfo)
    if extension < deadline:
        raise UnknownLateness("The extension ends before the deadline.")
    return extension.astimezone(deadline.tzinfo)


def _time_handed_in(entry: RawMark, settings: Settings) -> datetime:
    if not entry.submitted:
        raise UnknownLateness(
            f"The LMS says that this was late, but not how late. {_FILL_IN}"
        )
    if short := re.fullmatch(
        r"(\d{4}-\d\d-\d\dT[\d:.]+) ([A-Z]{2,5})", entry.submitted
    ):
        time = datetime.fromisoformat(short[1]).replace(tzinfo=settings.timezone)
        for reading in (time, time.replace(fold=1)):  # the clocks may have gone back
            if reading.tzname() == short[2]:
                return reading
        raise UnknownLateness(
            f"The time is in {short[2]}. Set timezone in grading.toml to that zone."
        )
    try:
        return parse_time(entry.submitted)
    except ValueError:
        raise UnknownLateness(
            f'The time "{entry.submitted}" cannot be read. {_FILL_IN}'
        ) from None
