"""An nbgrader course: a notebook for each assignment, beside its hand-out's files."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder._course.assignment import Assignment, Part
from autograder._course.starters import starter_files, written_stubs
from autograder._course.work import ENGINE
from autograder._decoding import decode
from autograder._export.handout import engine_files, handout_files
from autograder._files import Files, zipped
from autograder._student.notebook_variant import FINDER, STARTERS, VARIANTS
from autograder._text import number
from autograder._variants.brief import brief_bytes
from autograder._variants.finder import Finder

_CONFIG = """from autograder._export.nbgrader_steps import configure

c = get_config()
c.CourseDirectory.course_id = {course_id!a}

# `nbgrader autograde` marks with this course's full checks. Correct the paths if
# they move. `settings` is a grading.toml, for its secret, limits and Python, or None.
configure(
    c,
    course={course!a},
    settings={settings!a},
)
"""
_CHECKER = '''"""What the notebook's check cells call. Leave this file as it is."""

import sys
from functools import partial
from pathlib import Path

_here = Path(__file__).resolve().parent
sys.path.insert(0, str(_here / "{engine}"))
try:
    from autograder._student import notebook, notebook_variant
except ModuleNotFoundError as error:
    advice = "Run this in a new cell: %pip install -r requirements.txt"
    raise ModuleNotFoundError(f"{{error}}. {{advice}}") from None

check = partial(notebook.check, _here)
tidy = partial(notebook.tidy, _here, {name!r})
choose = partial(notebook_variant.choose, _here)
start = partial(notebook_variant.start, _here)
'''
_WELCOME = """**Working in this notebook.** The brief comes first, and your cells are \
below it. Where the brief speaks of files and a terminal, do this instead:

| The brief says | Here |
|---|---|
| Install | Once, in a new cell: `%pip install -r requirements.txt` |
| Edit a file | Edit the cell that starts with `%%writefile` and the file's name. \
Keep that line. **Run the cell to save the file.** |
| Run `pytest` | Run the check cell under each part. Its line numbers do not \
count the `%%writefile` line. |
| Run `python ...` | In a new cell: `!python ...`, or `%run ...` if it asks for input. |
| Run `black .` | Run the last cell, and copy what it shows. |
| Hand in | Restart the kernel and run all cells, save, press Validate, and submit \
this notebook. |
"""
_SET_UP = """# Run this first, so that your own trials use your latest code.
%load_ext autoreload
%autoreload 2"""
_CHOOSE = """# Each student has a variant of this assignment, with its own rules.
# Type your username between the quotes, and run this cell to see your brief.
from cardlab_cells import choose

choose("")"""
_START = """# Run this cell once. It turns into your variant's starter.
from cardlab_cells import start

start({file})"""
_TIDY = "from cardlab_cells import tidy\n\ntidy()"


def config_text(course: Path, course_id: str, settings: Path | None) -> str:
    return _CONFIG.format(
        course_id=_plain(course_id),
        course=str(course.resolve()),
        settings=settings and str(settings.resolve()),
    )


def source_files(copies: Mapping[int, Assignment], finder: Finder) -> Files:
    """One assignment's folder in source/, given each of its variants that is in use."""
    first, *others = copies.values()
    name = first.name
    files = _support_for_several(copies, finder) if others else _support(first)
    files["cardlab_cells.py"] = _CHECKER.format(engine=ENGINE, name=name)
    notebook = _notebook(first, has_variants=bool(others))
    files[f"{name}.ipynb"] = json.dumps(notebook, indent=1) + "\n"
    return {f"source/{name}/{file}": content for file, content in files.items()}


def _support(assignment: Assignment) -> dict[str, str | bytes]:
    files = handout_files(assignment)
    # nbgrader would copy the starters over what the student's cells wrote.
    for file in (*assignment.files, "pack.py"):
        del files[file]
    return files


def _support_for_several(
    copies: Mapping[int, Assignment], finder: Finder
) -> dict[str, str | bytes]:
    """What all the variants share, and a zip of the rest for each."""
    shared = {*engine_files(f"{ENGINE}/autograder/"), "requirements.txt"}
    files: dict[str, str | bytes] = {FINDER: json.dumps(asdict(finder))}
    for variant, copy in copies.items():
        own = _support(copy)
        own |= {f"{STARTERS}/{n}": text for n, text in starter_files(copy).items()}
        files |= {name: own.pop(name) for name in sorted(shared)}
        files[f"{VARIANTS}/{variant}.zip"] = zipped(own)
    return files


def check_id(part: str) -> str:
    return _plain(f"cardlab-{part}")


def check_cell(part: Part) -> dict[str, Any]:
    source = f"from cardlab_cells import check\n\ncheck({json.dumps(part.name)})"
    return _cell("code", check_id(part.name), source, grade=True, points=part.points)


def _notebook(assignment: Assignment, *, has_variants: bool) -> dict[str, Any]:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": list(_cells(assignment, has_variants)),
        "metadata": {"kernelspec": kernel, "cardlab": assignment.name},
        "nbformat": 4,
        "nbformat_minor": 4,
    }


def _cells(assignment: Assignment, has_variants: bool) -> Iterator[dict[str, Any]]:
    yield _cell("markdown", "how-to-work", _WELCOME)
    if has_variants:
        yield _cell("code", "your-variant", _CHOOSE, locked=False)
    else:
        yield _cell("markdown", "the-brief", decode(brief_bytes(assignment)))
    yield _cell("markdown", "your-work", "# Your work")
    yield _cell("code", "set-up", _SET_UP)
    stubs = written_stubs(assignment)
    unwritten = assignment.read_solution(assignment.files)
    for part in assignment.parts.values():
        heading = f"## {part.title} ({number(part.points)} marks)"
        yield _cell("markdown", f"about-{part.name}", heading)
        for file in part.files:
            if source := unwritten.pop(file, ""):
                answer = f"%%writefile {file}\n{source}"
                cell = _cell("code", file.removesuffix(".py"), answer, solution=True)
                if has_variants:
                    cell["source"] = _START.format(file=json.dumps(file))
                    cell["metadata"]["cardlab_keep"] = True
                elif file in stubs:  # it has no markers to cut at
                    cell["metadata"]["cardlab_stub"] = stubs[file]
                yield cell
        yield check_cell(part)
    yield _cell("code", "run-black", _TIDY)


def _cell(kind: str, name: str, source: str, **role: float) -> dict[str, Any]:
    nbgrader = {
        "schema_version": 3,
        "grade_id": _plain(name),
        "locked": "solution" not in role,
        **dict.fromkeys(("grade", "solution", "task"), False),
        **role,
    }
    cell = {"cell_type": kind, "metadata": {"nbgrader": nbgrader}, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def _plain(name: str) -> str:
    """In the only characters that nbgrader allows in an id."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda odd: f"-{ord(odd[0]):x}-", name)
