"""What an assignment.toml may say."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from autograder._course.assignment import SETTINGS, STUBS, Assignment, Part, digest_of
from autograder._course.notebooks import notebook_parts, notebook_rubric
from autograder._course.parameters import Parameters, parse_parameters, published_values
from autograder._course.rubric import RUBRIC_LIKE, Rubric, parse_rubric
from autograder._course.starters import starter_files, written_stubs
from autograder._errors import UserError
from autograder._tables import Number, TomlTable, checked, like, toml_file
from autograder._text import did_you_mean

_VERSION = 1


class _AssignmentTable(TomlTable):
    version: Annotated[int, like("1")] = _VERSION
    title: Annotated[str, like('"Twenty-One"')] = ""
    provided: Annotated[tuple[str, ...], like('["helpers.py"]')] = ()
    layout_cost: Annotated[Number, like("3")] = 3
    wording_cost: Annotated[Number, like("10")] = 10
    parts: Annotated[
        dict[str, Any], like("{ main = { points = 100, files = ['main.py'] } }")
    ] = {}
    packages: Annotated[tuple[str, ...], like('["numpy"]')] = ()
    forbidden: Annotated[tuple[str, ...], like('["sorted", "heapq"]')] = ()
    shares: Annotated[dict[str, Number], like("{ test_ace = 2 }")] = {}
    adopted: Annotated[bool | None, like("true")] = None
    keep_tests: Annotated[bool, like("true")] = False
    rubric: Annotated[dict[str, Any], like(RUBRIC_LIKE)] = {}
    parameters: Annotated[dict[str, Any], like("{ RATE = [20, 15, 25] }")] = {}
    rule: Annotated[list[Any], like('[{ file = "game.py", edits = [...] }]')] = []
    notebooks: Annotated[tuple[str, ...], like('["problem1.ipynb"]')] = ()
    nbgrader: Annotated[dict[str, Any], like("{ timeout = 30 }")] = {}


class _PartTable(TomlTable):
    points: Annotated[Number, like("50")]
    title: Annotated[str, like('"The game"')] = ""
    files: Annotated[tuple[str, ...], like('["game.py"]')] = ()
    needs: Annotated[tuple[str, ...], like('["basics"]')] = ()
    alone: Annotated[bool, like("true")] = False


def load_assignment(folder: Path) -> Assignment:
    with toml_file(folder / SETTINGS, _VERSION) as table:
        return _assignment(folder, checked(table, _AssignmentTable))


def load_rubric(assignment: Assignment) -> Rubric:
    """Kept out of the Assignment, which goes into the hand-out."""
    with toml_file(assignment.folder / SETTINGS, _VERSION) as table:
        written = parse_rubric(table.get("rubric", {}))
    return notebook_rubric(assignment) | written if assignment.notebooks else written


def load_parameters(assignment: Assignment) -> Parameters:
    """Kept out of the Assignment, so that a hand-out has only its own values."""
    with toml_file(assignment.folder / SETTINGS, _VERSION) as written:
        table = checked(written, _AssignmentTable)
        return parse_parameters(table.parameters, table.rule, assignment)


def _assignment(folder: Path, table: _AssignmentTable) -> Assignment:
    parse_rubric(table.rubric)  # so that any command finds a slip in it
    parts: dict[str, Part] = {}
    for name, part in table.parts.items():
        parts[name] = _part(name, part, parts)
    if table.notebooks:
        if parts:
            raise UserError("the notebooks' cells give the parts. Take [parts] out.")
        parts = notebook_parts(folder, table.notebooks, table.nbgrader)
    assignment = Assignment(
        name=folder.name,
        title=table.title or folder.name,
        folder=folder,
        parts=parts,
        provided=table.provided,
        layout_cost=table.layout_cost,
        wording_cost=table.wording_cost,
        packages=table.packages,
        forbidden=table.forbidden,
        shares=table.shares,
        # Release 6eb5614 did not say so, but only its adoptions had a stubs/ folder.
        is_adopted=(
            (folder / STUBS).is_dir() if table.adopted is None else table.adopted
        ),
        keeps_tests=table.keep_tests,
    )
    if not assignment.files:
        raise UserError('no part has files. Add files = ["name.py"] to a [parts.NAME].')
    for file in (*assignment.files, *assignment.provided):
        if not re.fullmatch(r"([^/\\:.][^/\\:]*(/(?!$)|$))+", file):
            raise UserError(
                f"{file} must be a path within the folder, like data/words.txt"
            )
        if file in assignment.files and file in assignment.provided:
            raise UserError(f"{file} is both provided and in a part. Keep one.")
        if file in assignment.files and not (file.endswith(".py") or table.notebooks):
            raise UserError(f"{file} is in a part, so its name must end in .py.")
    parameters = parse_parameters(table.parameters, table.rule, assignment)
    assignment = replace(assignment, values=published_values(parameters, assignment))
    if written_stubs(assignment):
        digest = digest_of(starter_files(assignment).values())
        return replace(assignment, stubs_digest=digest)
    return assignment


def _part(name: str, written: object, earlier: dict[str, Part]) -> Part:
    where = f" in [parts.{name}]"
    if not isinstance(written, dict):
        raise UserError(f"start the part {name} with the line [parts.{name}].")
    table = checked(written, _PartTable, where)
    needs: set[str] = set()
    for need in table.needs:
        if need not in earlier:
            raise UserError(
                f"needs{where} names {need}, which is not a part above it."
                + (did_you_mean(need, earlier) or " Put that part first.")
            )
        needs |= {need, *earlier[need].needs}
    in_order = tuple(part for part in earlier if part in needs)
    title = table.title or name
    return Part(name, title, table.points, table.files, in_order, table.alone)
