"""What grading.toml says, for the course and for each assignment."""

import os
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, defstruct

from autograder._course.assignment import Assignment
from autograder._course.dealing import Deal, parse_deals
from autograder._course.rubric import Rubric, parse_rubric
from autograder._dates import parse_time
from autograder._errors import UserError
from autograder._limits import Limits, Options
from autograder._tables import Number, TomlTable, checked, like, toml_file
from autograder._text import did_you_mean

FILE = "grading.toml"
_VERSION = 1
_DEADLINE = "2026-03-02 23:59:00"
_RATES = {"percent_per_day", "percent_per_hour"}
_Percent = Annotated[float, Meta(ge=0, le=100)]
_Days = Annotated[int, Meta(ge=0, le=366)]


class _SharedKeys(TomlTable):
    """The keys that can be given for the whole course, and for one assignment."""

    deadline: Annotated[Any, like(_DEADLINE)] = {}
    python: Annotated[str | None, like('"python3.14"')] = None
    gradebook: Annotated[str | None, like('"export.csv"')] = None
    extra_credit: Annotated[Number | None, like("5 (marks above the maximum)")] = None
    late: Annotated[dict[str, Any], like("{ percent_per_day = 10 }")] = {}
    limits: Annotated[dict[str, Any], like("{ cpu_seconds = 2 }")] = {}


class _SettingsTable(_SharedKeys):
    version: Annotated[int, like("1")] = _VERSION
    timezone: Annotated[str | None, like('"Europe/London"')] = None
    secret: Annotated[str, like('"a few words, in quotes"')] = ""
    rubric: Annotated[dict[str, Any], like("{ twenty_one = { design = ... } }")] = {}
    assignment: Annotated[dict[str, Any], like('{ hw1 = { column = "HW1" } }')] = {}
    term: Annotated[dict[str, Any], like("{ drop_lowest = 1 }")] = {}
    variants: Annotated[dict[str, Any], like("{ twenty_one = 12 }")] = {}


class _AssignmentTable(_SharedKeys):
    column: Annotated[str, like('"Lab 3"')] = ""
    reveal: Annotated[bool | None, like("true")] = None
    weight: Annotated[Number, like("2")] = 1
    extra_parts: Annotated[tuple[str, ...], like('["bonus"]')] = ()
    student_tests: Annotated[Number, like("10 (marks)")] = 0


class _TermTable(TomlTable):
    drop_lowest: Annotated[int, Meta(ge=0), like("1")] = 0


class LateRule(TomlTable):
    percent_per_day: Annotated[_Percent, like("10 (from 0 to 100)")] = 0
    percent_per_hour: Annotated[_Percent, like("0.5 (from 0 to 100)")] = 0
    percent_of: Annotated[Literal["maximum", "earned"], like('"earned"')] = "maximum"
    grace_minutes: Annotated[Number, like("15")] = 0
    max_percent: Annotated[_Percent, like("50 (from 0 to 100)")] = 100
    # For each student, over all the assignments.
    free_days: Annotated[_Days, like("3 (whole days)")] = 0
    # How many of those one assignment may use.
    max_free_days: Annotated[_Days, like("2 (whole days)")] = 366
    per_member: Annotated[bool, like("true")] = False

    @property
    def penalises(self) -> bool:
        return bool(self.percent_per_day or self.percent_per_hour)


def _limit_key(kind: Any, default: object) -> Any:
    return Annotated[kind, Meta(gt=0, le=10**9), like(f"{default} (above 0)")]


_LimitsTable: Any = defstruct(
    "_LimitsTable",
    [(f.name, _limit_key(f.type, f.default), f.default) for f in fields(Limits)],
    bases=(TomlTable,),
)


@dataclass(frozen=True)
class Settings:
    """The course's settings. `of(name)` gives them as they are for one assignment."""

    timezone: ZoneInfo | None = None
    secret: str = field(default="", repr=False)
    path: Path | None = field(default=None, compare=False)  # the file that said this
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # by assignment
    deadlines: dict[str, datetime] = field(default_factory=dict)  # "" is for all
    deals: dict[str, Deal] = field(default_factory=dict)  # of variants, by assignment
    drop_lowest: int = 0
    assignments: dict[str, "Settings"] = field(default_factory=dict)
    # An assignment's own table can change the rest.
    late: LateRule = field(default_factory=LateRule)
    limits: Limits = Limits()
    python: str = ""  # a path, or a name to find on PATH
    gradebook: str = ""  # an absolute path
    extra_credit: float = 0
    column: str = ""
    reveal: bool | None = None  # None if it is not said, which hides them too
    weight: float = 1
    extra_parts: tuple[str, ...] = ()  # their points are no part of the maximum
    student_tests: float = 0  # marks, on top of those of the other parts

    def of(self, assignment: str) -> "Settings":
        return self.assignments.get(assignment, self)

    def applied_to(self, assignment: Assignment) -> Assignment:
        """Return the assignment, with the part that a setting can add to it."""
        return replace(assignment, student_tests=self.of(assignment.name).student_tests)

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
        deadlines = self.of(assignment).deadlines
        return deadlines.get(assignment, deadlines.get(""))

    def check_names(self, names: Collection[str]) -> None:
        """Refuse a table for an assignment that is not one of these."""
        tables = {
            "assignment": self.assignments.keys(),
            "rubric": self.rubrics.keys(),
            "variants": self.deals.keys(),
        }
        for table, written in tables.items():
            for name in sorted(written - set(names)):
                advice = did_you_mean(name, names)
                raise UserError(
                    f"{self.path}: [{table}.{name}] is no assignment."
                    + (advice or f" The course has: {', '.join(names)}.")
                )


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    with toml_file(path, _VERSION) as table:
        return _settings(checked(table, _SettingsTable), path.absolute())


def settings_in(folder: Path) -> Settings:
    """Return what the folder's grading.toml says, or the defaults if it has none."""
    return load_settings(folder / FILE if (folder / FILE).exists() else None)


def program_path(name: str, folder: Path) -> str:
    """Return a path as seen from `folder`. A bare name, for PATH, stays as it is."""
    is_path = Path(name).name != name and not name.startswith("~")
    return str(folder / name) if is_path else name


def _settings(table: _SettingsTable, path: Path) -> Settings:
    zone = None if table.timezone is None else _zone(table.timezone)
    named = table.deadline if isinstance(table.deadline, dict) else {"": table.deadline}
    course = Settings(
        zone,
        table.secret,
        path,
        rubrics={name: _rubric(name, each) for name, each in table.rubric.items()},
        deadlines={
            name: _deadline(f"{name} in [deadline]" if name else "deadline", text, zone)
            for name, text in named.items()
        },
        deals=parse_deals(table.variants, table.secret),
        drop_lowest=checked(table.term, _TermTable, " in [term]").drop_lowest,
    )
    course = _with_shared_keys(course, table, {}, path.parent, "")
    assignments = {
        name: _assignment(name, written, course, table.late, path.parent)
        for name, written in table.assignment.items()
    }
    rules = [table.late, *(own.get("late", {}) for own in table.assignment.values())]
    if any(rules) and not any(rule.keys() & _RATES for rule in rules):
        raise UserError(
            "percent_per_day is missing in [late]. It needs a line like: "
            "percent_per_day = 10 (or percent_per_hour = 0.5)"
        )
    if table.late and not any(s.deadlines for s in (course, *assignments.values())):
        raise UserError(f"[late] needs a line above it like: deadline = {_DEADLINE}")
    return replace(course, assignments=assignments)


def _assignment(
    name: str, written: object, course: Settings, late: dict[str, Any], folder: Path
) -> Settings:
    where = f"[assignment.{name}]"
    if not isinstance(written, dict):
        raise UserError(
            f"[assignment] must name its assignment, like [assignment.hw1], above {name}."
        )
    table = checked(written, _AssignmentTable, f" in {where}")
    if "free_days" in table.late:
        raise UserError(
            f"free_days is for the whole course, so it goes in [late]. In {where}, "
            "late.max_free_days says how many of them this assignment may use."
        )
    deadlines = dict(course.deadlines)
    if table.deadline != {}:
        if name in deadlines:
            raise UserError(
                f"{name} has a deadline in [deadline] and {where}. Keep one."
            )
        key = f"deadline in {where}"
        deadlines[name] = _deadline(key, table.deadline, course.timezone)
    if table.late and not deadlines.keys() & {name, ""}:
        raise UserError(f"late in {where} needs a line like: deadline = {_DEADLINE}")
    return replace(
        _with_shared_keys(course, table, late, folder, f"assignment.{name}."),
        deadlines=deadlines,
        column=table.column,
        reveal=table.reveal,
        weight=table.weight,
        extra_parts=table.extra_parts,
        student_tests=table.student_tests,
    )


def _with_shared_keys(
    settings: Settings,
    table: _SharedKeys,
    course_late: dict[str, Any],
    folder: Path,
    prefix: str,
) -> Settings:
    """Return the settings, with each key that the table gives in place of their own."""
    checked(table.limits, _LimitsTable, f" in [{prefix}limits]")
    settings = replace(
        settings,
        late=_late_rule(table.late, course_late, f"[{prefix}late]"),
        limits=replace(settings.limits, **table.limits),
    )
    if table.python is not None:
        settings = replace(settings, python=program_path(table.python, folder))
    if table.gradebook is not None:
        path = table.gradebook and str(folder / Path(table.gradebook).expanduser())
        settings = replace(settings, gradebook=path)
    if table.extra_credit is not None:
        settings = replace(settings, extra_credit=table.extra_credit)
    return settings


def _late_rule(own: dict[str, Any], course: dict[str, Any], where: str) -> LateRule:
    if own.keys() & _RATES:  # a rate per hour replaces the course's rate per day
        course = {key: value for key, value in course.items() if key not in _RATES}
    rule = checked(course | own, LateRule, f" in {where}")
    if rule.percent_per_day and rule.percent_per_hour:
        raise UserError(f"{where} has a rate per day and a rate per hour. Keep one.")
    return rule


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


def _deadline(key: str, value: object, zone: ZoneInfo | None) -> datetime:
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
