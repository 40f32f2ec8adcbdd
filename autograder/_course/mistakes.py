"""Read mistakes.toml: faults to plant in the solution, and mutants that are none."""

from dataclasses import dataclass
from typing import Annotated, Any

from autograder._course.assignment import Assignment
from autograder._course.mutants import Change
from autograder._errors import UserError
from autograder._tables import Number, TomlTable, checked, like, toml_file

FILE = "mistakes.toml"
_Text = Annotated[str, like('"some text"')]


class _MistakeTable(TomlTable):
    name: _Text
    file: _Text
    part: _Text
    says: _Text
    edits: Annotated[list[Any], like('[["old text", "new text"]]')]
    most: Annotated[Number | None, like("5")] = None
    test_hint: Annotated[str, like('"Try an empty list."')] = ""


class _EquivalentTable(TomlTable):
    file: _Text
    line: _Text
    change: _Text
    why: _Text


@dataclass(frozen=True)
class Mistake:
    name: str
    file: str
    source: str  # of that file, with the mistake in it
    part: str  # the one that must lose marks
    says: str  # text in the first cause
    most: float | None  # the largest fair loss
    test_hint: str = ""  # if students' tests are tried on it: for those who miss it


def read_mistakes(assignment: Assignment) -> tuple[list[Mistake], dict[Change, str]]:
    """Return the mistakes, and the reason why each harmless change is harmless."""
    path = assignment.folder / FILE
    if not path.exists():
        return [], {}
    solution = assignment.read_solution(assignment.files)
    mistakes, harmless = [], {}
    with toml_file(path, version=1) as tables:
        for kind, entries in tables.items():
            if kind not in ("mistake", "equivalent") or not isinstance(entries, list):
                raise UserError(f"replace {kind} by [[mistake]] or [[equivalent]].")
            for index, entry in enumerate(entries, 1):
                where = f" in [[{kind}]] number {index}"
                if kind == "mistake":
                    fault = checked(entry, _MistakeTable, where)
                    _require(fault.file, assignment.files, f"file{where}")
                    _require(fault.part, tuple(assignment.parts), f"part{where}")
                    try:
                        mistakes.append(_plant(fault, solution[fault.file]))
                    except UserError:
                        if not assignment.variant:  # it may lack the text to edit
                            raise
                else:
                    same = checked(entry, _EquivalentTable, where)
                    _require(same.file, assignment.files, f"file{where}")
                    harmless[same.file, same.line, same.change] = same.why
    return mistakes, harmless


def _require(value: str, choices: tuple[str, ...], key: str) -> None:
    if value not in choices:
        raise UserError(f"{key} must be one of: {', '.join(choices)}.")


def _plant(entry: _MistakeTable, source: str) -> Mistake:
    name, file = entry.name, entry.file
    for edit in entry.edits:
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
    return Mistake(
        name, file, source, entry.part, entry.says, entry.most, entry.test_hint
    )
