"""The files that a notebook's cells stand for."""

import re
from collections.abc import Iterator
from typing import Any

from autograder._course.assignment import Assignment
from autograder._intake.freeform import split_into_files

_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+)(.*)\n?")
_NAMES_A_FILE = ("writefile", "file", "module")
_RUNS_PYTHON = ("time", "timeit", "capture", "prun")


def notebook_files(notebook: dict[str, Any], assignment: Assignment) -> dict[str, str]:
    """Raises ValueError if this is not the JSON of a notebook."""
    if assignment.notebooks:  # its notebooks are graded whole
        return {}
    files: dict[str, str] = {}
    free = []
    for source, grade_id in _students_cells(notebook):
        magic = _MAGIC.match(source)
        kind, options = magic.groups() if magic else ("", "")
        body = source[magic.end() :] if magic else source
        body += "\n" if body and not body.endswith("\n") else ""
        if kind in _NAMES_A_FILE and (name := _file_name(kind, options)):
            appends = {"-a", "--append"} & set(options.split())
            files[name] = (files.get(name, "") if appends else "") + body
        elif f"{grade_id}.py" in assignment.files:
            files[f"{grade_id}.py"] = body
        elif not magic or kind in _RUNS_PYTHON:
            free.append(body)
    if free and set(assignment.files) - set(files) and assignment.solution.is_dir():
        return split_into_files(free, assignment) | files
    return files


def skipped_commands(notebook: dict[str, Any]) -> list[str]:
    """The lines for the shell or for Jupyter, such as !ls, in cells that name no file."""
    free = (cell for cell, _ in _students_cells(notebook) if not _MAGIC.match(cell))
    return [line for cell in free for line in re.findall(r"(?m)^[!%]\w.*", cell)]


def _students_cells(notebook: dict[str, Any]) -> Iterator[tuple[str, str]]:
    try:
        for cell in notebook["cells"]:
            nbgrader = cell.get("metadata", {}).get("nbgrader", {})
            if cell["cell_type"] == "code" and nbgrader.get("solution", True):
                source = re.sub(r"\r\n?", "\n", "".join(cell["source"]))
                # JSON can spell half a character, which no file can hold.
                source = source.encode(errors="replace").decode()
                yield source, nbgrader.get("grade_id", "")
    except (KeyError, TypeError, AttributeError):
        raise ValueError("not a notebook") from None


def _file_name(kind: str, options: str) -> str:
    words = [word for word in options.partition("#")[0].split() if word[0] != "-"]
    name = " ".join(words).strip("'\"").replace("\\", "/").removeprefix("./")
    if not re.fullmatch(r"(\w+/)*[^/]+", name):  # such as /content/card.py
        name = name.rpartition("/")[2]
    return name + ".py" if kind == "module" and name.isidentifier() else name
