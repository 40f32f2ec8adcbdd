"""What grading.toml says."""

import tomllib
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from math import inf
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from autograder._errors import UserError
from autograder._gradebook.times import parse_time
from autograder._limits import Limits
from autograder._text import decode, did_you_mean
from autograder._toml import NUMBER, check_keys, refuse_newer

_VERSION = 1
_DEADLINE = "2026-03-02 23:59:00"
_KEYS = {
    "version": (int, "1"),
    "timezone": (str, '"Europe/London"'),
    "deadline": ((date, str, dict), _DEADLINE),
    "secret": (str, '"a few words, in quotes"'),
    "late": (dict, "{ percent_per_day = 10 }"),
    "limits": (dict, "{ cpu_seconds = 2 }"),
}
_LATE_KEYS = {
    "percent_per_day": (NUMBER, "10"),
    "grace_minutes": (NUMBER, "15"),
    "max_percent": (NUMBER, "50"),
}
_LIMIT_KEYS = {
    key: (NUMBER if Limits.__annotations__[key] is float else int, str(default))
    for key, default in asdict(Limits()).items()
}


@dataclass(frozen=True)
class Settings:
    timezone: ZoneInfo | None = None
    deadlines: dict[str, datetime] = field(default_factory=dict)  # "" is for all
    percent_per_day: float = 0
    grace_minutes: float = 0
    max_percent: float = 100
    secret: str = field(default="", repr=False)
    limits: Limits = Limits()

    def deadline(self, assignment: str) -> datetime | None:
        return self.deadlines.get(assignment, self.deadlines.get(""))


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        return _settings(tomllib.loads(decode(path.read_bytes())))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path}: {error}. Put text in straight quotes, and write numbers like "
            f"2.5 and times like {_DEADLINE}."
        ) from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _settings(table: dict[str, Any]) -> Settings:
    refuse_newer(table, _VERSION)
    check_keys(table, _KEYS, "")
    late, limits = table.get("late", {}), table.get("limits", {})
    check_keys(late, _LATE_KEYS, " in [late]")
    check_keys(limits, _LIMIT_KEYS, " in [limits]")
    for key, value in limits.items():
        if isinstance(value, bool) or not 0 < value < inf:
            raise UserError(f"{key} in [limits] must be a number above 0.")
    for key, value in late.items():
        if "percent" in key and value > 100:
            raise UserError(f"{key} in [late] must be from 0 to 100.")
    zone = _zone(table["timezone"]) if "timezone" in table else None
    written = table.get("deadline", {})
    named = written if isinstance(written, dict) else {"": written}
    deadlines = {name: _deadline(name, value, zone) for name, value in named.items()}
    if late and "percent_per_day" not in late:
        raise UserError("[late] has no rate. Add a line like: percent_per_day = 10")
    if late and not deadlines:
        raise UserError(f"[late] needs a line above it like: deadline = {_DEADLINE}")
    secret = table.get("secret", "")
    return Settings(zone, deadlines, secret=secret, limits=Limits(**limits), **late)


def _zone(name: str) -> ZoneInfo:
    known = available_timezones()
    if name not in known:
        advice = did_you_mean(name, known) or ' Use a name like "Europe/London".'
        raise UserError(f'timezone "{name}" is not a known time zone.{advice}')
    return ZoneInfo(name)


def _deadline(name: str, value: object, zone: ZoneInfo | None) -> datetime:
    key = f"{name} in [deadline]" if name else "deadline"
    try:
        deadline = parse_time(str(value))
    except ValueError as error:
        raise UserError(f"{key} {error}. Write it like {_DEADLINE}.") from None
    if zone:
        return deadline.replace(tzinfo=deadline.tzinfo or zone).astimezone(zone)
    if not deadline.tzinfo:
        raise UserError(
            f'{key} has no time zone. Add a first line like: timezone = "Europe/London"'
        )
    return deadline
