"""What grading.toml says."""

import os
import shutil
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, defstruct
from msgspec.structs import asdict

from autograder._course.rubric import Rubric, parse_rubric
from autograder._dates import parse_time
from autograder._errors import UserError
from autograder._limits import Limits, Options
from autograder._tables import Number, TomlTable, checked, like, toml_file
from autograder._text import did_you_mean

_VERSION = 1
_DEADLINE = "2026-03-02 23:59:00"
_Percent = Annotated[float, Meta(ge=0, le=100)]


class _SettingsTable(TomlTable):
    version: Annotated[int, like("1")] = _VERSION
    timezone: Annotated[str | None, like('"Europe/London"')] = None
    deadline: Annotated[Any, like(_DEADLINE)] = {}
    secret: Annotated[str, like('"a few words, in quotes"')] = ""
    python: Annotated[str, like('"python3.14"')] = ""
    late: Annotated[dict[str, Any], like("{ percent_per_day = 10 }")] = {}
    limits: Annotated[dict[str, Any], like("{ cpu_seconds = 2 }")] = {}
    rubric: Annotated[dict[str, Any], like("{ twenty_one = { design = ... } }")] = {}


class _LateTable(TomlTable):
    percent_per_day: Annotated[_Percent, like("10 (from 0 to 100)")] = 0
    percent_per_hour: Annotated[_Percent, like("0.5 (from 0 to 100)")] = 0
    free_days: Annotated[int, Meta(ge=0, le=366), like("3 (whole days)")] = 0
    grace_minutes: Annotated[Number, like("15")] = 0
    max_percent: Annotated[_Percent, like("50 (from 0 to 100)")] = 100


def _limit_key(kind: Any, default: object) -> Any:
    return Annotated[kind, Meta(gt=0, le=10**9), like(f"{default} (above 0)")]


_LimitsTable: Any = defstruct(
    "_LimitsTable",
    [(f.name, _limit_key(f.type, f.default), f.default) for f in fields(Limits)],
    bases=(TomlTable,),
)


@dataclass(frozen=True)
class Settings:
    timezone: ZoneInfo | None = None
    deadlines: dict[str, datetime] = field(default_factory=dict)  # "" is for all
    percent_per_day: float = 0
    grace_minutes: float = 0
    max_percent: float = 100
    secret: str = field(default="", repr=False)
    limits: Limits = Limits()
    python: str = ""  # a path, or a name to find on PATH
    path: Path | None = field(default=None, compare=False)  # the file that said this
    percent_per_hour: float = 0
    free_days: int = 0  # for each student, over all the assignments
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # by assignment

    @property
    def penalises(self) -> bool:
        return bool(self.percent_per_day or self.percent_per_hour)

    def options(self, portable: bool = False) -> Options:
        found = shutil.which(os.path.expanduser(self.python))  # noqa: PTH111
        if self.python and not found:
            raise UserError(
                f"There is no program {self.python} to run student code. Give the "
                "path of a Python, or a name that is on PATH, like python3.14."
            )
        # Links are kept, since a virtual environment's Python is one.
        python = str(Path(found).absolute()) if self.python and found else ""
        return Options(self.limits, self.secret, portable, python)

    def deadline(self, assignment: str) -> datetime | None:
        return self.deadlines.get(assignment, self.deadlines.get(""))


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    with toml_file(path, _VERSION) as table:
        return _settings(checked(table, _SettingsTable), path.absolute())


def _settings(table: _SettingsTable, path: Path) -> Settings:
    late = asdict(checked(table.late, _LateTable, " in [late]")) if table.late else {}
    limits = Limits(**asdict(checked(table.limits, _LimitsTable, " in [limits]")))
    zone = None if table.timezone is None else _zone(table.timezone)
    named = table.deadline if isinstance(table.deadline, dict) else {"": table.deadline}
    deadlines = {name: _deadline(name, value, zone) for name, value in named.items()}
    if late and not {"percent_per_day", "percent_per_hour"} & table.late.keys():
        raise UserError(
            "percent_per_day is missing in [late]. It needs a line like: "
            "percent_per_day = 10 (or percent_per_hour = 0.5)"
        )
    if late and late["percent_per_day"] and late["percent_per_hour"]:
        raise UserError("[late] has a rate per day and a rate per hour. Keep one.")
    if late and not deadlines:
        raise UserError(f"[late] needs a line above it like: deadline = {_DEADLINE}")
    python = table.python
    if Path(python).name != python and not python.startswith("~"):
        python = str(path.parent / python)
    return Settings(
        zone,
        deadlines,
        secret=table.secret,
        limits=limits,
        python=python,
        path=path,
        rubrics={name: _rubric(name, each) for name, each in table.rubric.items()},
        **late,
    )


def _rubric(name: str, table: object) -> Rubric:
    if isinstance(table, dict) and "points" in table:
        raise UserError(
            f"[rubric.{name}] must name its assignment, like [rubric.twenty_one.{name}]."
        )
    return parse_rubric(table, f"rubric.{name}")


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
