"""Read hints.toml: the second hints that an author gives for some checks."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from autograder._course.assignment import Assignment, SecondHint
from autograder._course.starters import starter_files
from autograder._errors import UserError
from autograder._tables import TomlTable, checked, like, toml_file
from autograder._text import did_you_mean

FILE = "hints.toml"
_SHORTEST_TELLING_LINE = 16  # characters; any program may have the shorter ones


class _FileTable(TomlTable):
    version: Annotated[int, like("1")] = 1
    hint: Annotated[list[Any], like('[{ checks = ["test_ace"], text = "..." }]')] = []


class _HintTable(TomlTable):
    checks: Annotated[tuple[str, ...], like('["test_ace"]')]
    text: Annotated[str, like('"Try it on paper with two cards."')]
    picture: Annotated[str, like("'''a drawing, or a table'''")] = ""


def read_hints(
    assignment: Assignment, fill_in: Callable[[str], str]
) -> dict[str, SecondHint]:
    """Return the hints by the names of their checks. `fill_in` completes a template."""
    path = assignment.folder / FILE
    if not path.exists():
        return {}
    names, graded = _public_names(assignment), _graded_lines(assignment)
    hints: dict[str, SecondHint] = {}
    with toml_file(path, version=1) as tables:
        for number, entry in enumerate(checked(tables, _FileTable).hint, 1):
            where = f"[[hint]] number {number}"
            table = checked(entry, _HintTable, f" in {where}")
            hint = SecondHint(fill_in(table.text), fill_in(table.picture).strip("\n"))
            shown = "".join(f"{hint.text}{hint.picture}".split())
            for line in (each for each in graded if "".join(each.split()) in shown):
                raise UserError(f"{where} shows a line of the solution: {line}")
            for name in table.checks:
                if name not in names:
                    advice = did_you_mean(name, names)
                    raise UserError(f"{where}: {name} is no public check.{advice}")
                if name in hints:
                    raise UserError(f"{where}: {name} has a hint already. Keep one.")
                hints[name] = hint
    return hints


def _public_names(assignment: Assignment) -> set[str]:
    paths = assignment.checks.rglob("*.py")
    public = (p for p in paths if not p.is_relative_to(assignment.checks / "hidden"))
    text = "\n".join(path.read_text("utf-8", "replace") for path in public)
    return set(re.findall(r"\bdef (test\w*)", text))


def _graded_lines(assignment: Assignment) -> list[str]:
    """Return the solution's lines that the starter lacks."""
    given = "\n".join(starter_files(assignment).values())
    solution = "\n".join(assignment.read_solution(assignment.files).values())
    lines = (line.strip() for line in solution.split("\n"))
    return [n for n in lines if len(n) >= _SHORTEST_TELLING_LINE and n not in given]
