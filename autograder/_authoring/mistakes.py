"""Read mistakes.toml: faults to plant in the reference, and mutants that are none."""

import tomllib
from dataclasses import dataclass
from typing import Any

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._text import decode, did_you_mean

FILE = "mistakes.toml"
_TEXT = (str, '"some text"')
_KEYS: dict[str, dict[str, Any]] = {
    "mistake": dict.fromkeys(("name", "file", "part", "says"), _TEXT)
    | {"edits": (list, '[["old text", "new text"]]'), "most": (int | float, "5")},
    "equivalent": dict.fromkeys(("file", "line", "change", "why"), _TEXT),
}


@dataclass(frozen=True)
class Mistake:
    name: str
    file: str
    source: str  # of that file, with the mistake in it
    part: str  # the one that must lose marks
    says: str  # text in the first cause
    most: float | None  # the largest fair loss


Change = tuple[str, str, str]  # a file, a line's text, and what a mutant makes of it


def read_mistakes(assignment: Assignment) -> tuple[list[Mistake], dict[Change, str]]:
    """Return the mistakes, and the reason why each harmless change is harmless."""
    path = assignment.folder / FILE
    reference = assignment.read_solution(assignment.files)
    try:
        tables = tomllib.loads(decode(path.read_bytes())) if path.exists() else {}
        for kind, entries in tables.items():
            if kind not in _KEYS or not isinstance(entries, list):
                raise UserError(f"replace {kind} by [[mistake]] or [[equivalent]].")
            for index, entry in enumerate(entries, 1):
                _check(entry, _KEYS[kind], f"[[{kind}]] number {index}", assignment)
        mistakes = [_plant(e, reference[e["file"]]) for e in tables.get("mistake", [])]
    except (tomllib.TOMLDecodeError, UserError) as error:
        raise UserError(f"{path}: {error}") from None
    equivalents = tables.get("equivalent", [])
    return mistakes, {
        (e["file"], e["line"], e["change"]): e["why"] for e in equivalents
    }


def _check(entry: object, keys: dict[str, Any], where: str, of: Assignment) -> None:
    table = entry if isinstance(entry, dict) else {}
    for key in sorted(table.keys() - keys.keys()):
        advice = did_you_mean(key, keys) or f" The keys are: {', '.join(keys)}."
        raise UserError(f"unknown key {key} in {where}.{advice}")
    for key, (kind, example) in keys.items():
        if not isinstance(table.get(key, 0), kind):  # so only a number may be left out
            raise UserError(f"{where} needs a line like: {key} = {example}")
    for key, choices in (("file", of.files), ("part", tuple(of.parts))):
        if key in table and table[key] not in choices:
            raise UserError(f"{key} in {where} must be one of: {', '.join(choices)}.")


def _plant(entry: dict[str, Any], source: str) -> Mistake:
    name, file = entry["name"], entry["file"]
    for edit in entry["edits"]:
        match edit:
            case [str(old), str(new)] if source.count(old) == 1:
                source = source.replace(old, new)
            case [str(old), str()]:
                raise UserError(
                    f'"{name}" edits {old!r}, which is in {file} {source.count(old)} '
                    "times. Quote text that is there exactly once."
                )
            case _:
                raise UserError(f'write each edit of "{name}" as ["old", "new"].')
    return Mistake(name, file, source, entry["part"], entry["says"], entry.get("most"))
