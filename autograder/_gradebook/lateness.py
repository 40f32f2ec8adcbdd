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
    facts: str = ""  # when the work came, and the free days that it used
    cost: str = ""  # the rest of the sentence
    free_days: int = 0  # used up
    percent: float = 0
    penalty: float = 0  # marks to take off

    @property
    def story(self) -> str:
        return self.facts and f"{self.facts}{self.cost}."

    def not_taken(self) -> "Lateness":
        cost = ". Staff set the mark, so no penalty was taken" if self.percent else ""
        return Lateness(self.facts, cost, self.free_days)

    def left_to_members(self) -> "Lateness":
        if not self.facts:
            return self
        return Lateness("This was late. Any penalty comes off each member's own mark")


def lateness(
    entry: RawMark,
    extension: Extension,
    settings: Settings,
    free_days: int,
    earned: float,
) -> Lateness:
    """Return what the entry loses. `free_days` is how many the student has left."""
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
    while used < min(free_days, rule.max_free_days) and not is_in_time(deadline):
        used, deadline = used + 1, deadline + _DAY
    if used:
        story += f"{plural(used, 'free late day')} used, with {free_days - used} left"
        if is_in_time(deadline):
            return Lateness(story, free_days=used)
        if used < free_days:
            story += f" (this assignment allows {used})"
        story += ", and then "
    elif free_days:
        story += "this assignment allows no free late days, so it is "
    if rule.percent_per_hour:
        hours = (submitted.timestamp() - deadline.timestamp()) / _HOUR.seconds
        count, unit, rate = ceil(hours), "hour", rule.percent_per_hour
    else:
        days = max(1, ceil((submitted - deadline) / _DAY))
        count, unit, rate = days, "day", rule.percent_per_day
    percent = min(count * rate, rule.max_percent)
    base, of = entry.max_score, "the maximum"
    if rule.percent_of == "earned":
        base, of = earned, f"the {plural(earned, 'mark')} earned"
    cost = f", which costs {number(percent)}% of {of}"
    if percent < count * rate:
        cost += " (the most that lateness can cost)"
    story += f"{plural(count, unit)} late"
    return Lateness(story, cost, used, percent, round(base * percent / 100, 2))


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
