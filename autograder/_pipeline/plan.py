"""What a results folder remembers of the commands that were run on it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from autograder._errors import UserError
from autograder._gradebook.settings import Settings, load_settings
from autograder._limits import Limits

RECORD = "last_run"
VERSION = 2
_PATHS = ("gradebook", "python")
_LIMITS = tuple(vars(Limits()))


@dataclass(frozen=True)
class Flag:
    value: Any
    # What grading.toml said when the flag was given. Once it says something else, the
    # file is the more recent wish, and the flag is forgotten.
    overrides: Any = None


@dataclass(frozen=True)
class AssignmentPlan:
    settings: str = ""  # the file
    settings_by_flag: bool = False
    flags: dict[str, Flag] = field(default_factory=dict)  # by the name of the option
    column: str = ""  # the title of the column that was last filled in
    copied: str = ""  # the name of the gradebook that the folder has a copy of
    checks: str = ""  # what its results should be marked with
    skipped: tuple[str, ...] = ()  # warnings about its last download
    absent: tuple[str, ...] = ()  # students who were not in that
    unfinished: int = 0  # how many submissions a run had, if it stopped half-way
    last_edit: int = 0  # the journal's, when this was published

    @property
    def attempt(self) -> str:
        return str(self.flags.get("attempt", Flag("last")).value)

    def with_flags(self, given: Mapping[str, Any], written: Settings) -> Self:
        """Return this with the flags that are not None, and without outdated ones."""
        flags = _in_force(self.flags, written)
        for name, value in given.items():
            if value is not None:
                flags[name] = Flag(value, _written(name, written))
        return replace(self, flags=flags)

    def flags_for_running(self, written: Settings) -> dict[str, Flag]:
        """Return those in force that say how student code runs."""
        flags = _in_force(self.flags, written)
        return {n: flag for n, flag in flags.items() if n in (*_LIMITS, "python")}

    def applied_to(self, written: Settings) -> Settings:
        values = {name: f.value for name, f in _in_force(self.flags, written).items()}
        limits = {name: values.pop(name) for name in _LIMITS if name in values}
        values.pop("attempt", None)  # it says how to read a download, and is no setting
        return replace(written, limits=replace(written.limits, **limits), **values)


@dataclass(frozen=True)
class Plan:
    """Paths are absolute, or empty."""

    course: str
    folder: str = ""  # where the results were, so that a move can be noticed
    settings: str = ""  # the file for an assignment that has none of its own
    # In the order in which they were first graded.
    assignments: dict[str, AssignmentPlan] = field(default_factory=dict)
    graded_last: tuple[str, ...] = ()
    publishing: tuple[str, ...] = ()  # not empty if a publication stopped half-way
    # The rest are about the last publication.
    published: tuple[str, ...] = ()
    last_edit: int = 0
    uploads: tuple[str, ...] = ()  # what it wrote under upload/
    told: tuple[str, ...] = ()  # and what it said of them
    version: int = VERSION

    def of(self, assignment: str) -> AssignmentPlan:
        return self.assignments.get(assignment, AssignmentPlan())

    def changed(self, assignment: str, **changes: Any) -> Self:
        own = replace(self.of(assignment), **changes)
        return replace(self, assignments=self.assignments | {assignment: own})

    def settings_file(self, assignment: str) -> str:
        own = self.of(assignment)
        return own.settings if own.settings or own.settings_by_flag else self.settings

    def with_flags(
        self, names: Iterable[str], given: Mapping[str, Any], files: "SettingsFiles"
    ) -> Self:
        plan = self
        for name in names:
            written = files[self.settings_file(name)].of(name)
            plan = plan.changed(
                name, flags=plan.of(name).with_flags(given, written).flags
            )
        return plan

    def with_paths(self, change: Callable[[str], str]) -> Self:
        """Return this with `change` applied to each of its paths."""
        plan = replace(self, course=change(self.course), settings=change(self.settings))
        for name, own in self.assignments.items():
            flags = {
                key: replace(flag, value=change(flag.value)) if key in _PATHS else flag
                for key, flag in own.flags.items()
            }
            plan = plan.changed(name, settings=change(own.settings), flags=flags)
        return plan


class SettingsFiles(dict[str, Settings]):
    """By path. Each is read once, when it is first asked for."""

    def __missing__(self, path: str) -> Settings:
        self[path] = load_settings(Path(path) if path else None)
        return self[path]


def settings_of(plan: Plan, files: SettingsFiles | None = None) -> Settings:
    """Return settings in which each assignment has its own file and its own flags."""
    files = SettingsFiles() if files is None else files
    for name in plan.assignments:
        if (path := plan.settings_file(name)) and not Path(path).exists():
            raise UserError(
                f"{path} is gone, and it has the settings of {name}. Put it back, or run: "
                f"grade publish --assignment {name} --settings FILE"
            )
    own = {
        name: each.applied_to(files[plan.settings_file(name)].of(name))
        for name, each in plan.assignments.items()
    }
    # What concerns the whole term comes from the file that was used last.
    latest = files[plan.settings_file("".join(plan.graded_last[-1:]))]
    # Each assignment's settings must not lead back to the file's, which lack its flags.
    own = {name: _alone(each, name) for name, each in own.items()}
    return replace(latest, assignments=latest.assignments | own)


def _alone(settings: Settings, name: str) -> Settings:
    others = {key: each for key, each in settings.assignments.items() if key != name}
    return replace(settings, assignments=others)


def flags_in_words(flags: Mapping[str, Flag]) -> str:
    """Return the flags as they would be typed."""
    words = []
    for name, flag in flags.items():
        option = name.replace("_", "-")
        if isinstance(flag.value, bool):
            words.append(f"--{option}" if flag.value else f"--no-{option}")
        else:
            text = Path(flag.value).name if name == "gradebook" else str(flag.value)
            words.append(
                f'--{option} "{text}"' if " " in text else f"--{option} {text}"
            )
    return " ".join(words)


def _in_force(flags: Mapping[str, Flag], written: Settings) -> dict[str, Flag]:
    return {
        n: flag for n, flag in flags.items() if flag.overrides == _written(n, written)
    }


def _written(name: str, settings: Settings) -> Any:
    if name in _LIMITS:
        return getattr(settings.limits, name)
    value = getattr(settings, name, "")
    if value and name in _PATHS:  # moving the course changes all but the last part
        return Path(value).name
    return None if value == "" else value
