"""The parts and the rubric of a notebook assignment, which its cells decide."""

import re
from collections.abc import Sequence
from pathlib import Path

from autograder._course.assignment import ADOPTED, SETTINGS, Assignment, Part
from autograder._course.rubric import Rubric, RubricItem, RubricPart
from autograder._course.starters import starter_files
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._notebook.cells import SUFFIX, cells_of, open_cells, parse_notebook
from autograder._notebook.settings import NotebookSettings
from autograder._notebook.source import Source, has_autotests, read_source
from autograder._tables import checked, toml_file

_VERSION = 1
HIDDEN_FILES = f"checks/hidden/{ADOPTED}"  # those that only hidden tests use


def notebook_settings(assignment: Assignment) -> NotebookSettings:
    with toml_file(assignment.folder / SETTINGS, _VERSION) as table:
        return settings_in(table.get("nbgrader", {}))


def settings_in(table: object) -> NotebookSettings:
    settings = checked(table, NotebookSettings, " in [nbgrader]")
    try:
        re.compile(settings.ignore_stderr)
    except re.error as error:
        raise UserError(f"ignore_stderr is no regular expression: {error}.") from None
    return settings


def sources_of(assignment: Assignment) -> list[Source]:
    settings = notebook_settings(assignment)
    return read_sources(assignment.solution, assignment.notebooks, settings)


def read_sources(
    folder: Path, names: Sequence[str], settings: NotebookSettings
) -> list[Source]:
    def read(name: str) -> bytes:
        if not (name.endswith(SUFFIX) and (folder / name).is_file()):
            raise UserError(f"there is no notebook called {name} in {folder}.")
        return (folder / name).read_bytes()

    sources = [read_source(name, read, settings) for name in names]
    for source in filter(has_autotests, sources):
        raise UserError(
            f"{source.name} has AUTOTEST lines, which test nothing until nbgrader has "
            "expanded them. Bring it in with: grade adopt --replace"
        )
    return sources


def notebook_parts(
    folder: Path, names: Sequence[str], table: object
) -> dict[str, Part]:
    """A part for each notebook, worth what its tests are.

    `folder` is the assignment's, and `table` its [nbgrader].
    """
    solution = folder.parent.parent / "solutions" / folder.name
    sources = read_sources(solution, names, settings_in(table))
    keys = [s.key(cell) for s in sources for cell in (*s.tests, *s.by_hand)]
    for key in keys:
        if keys.count(key) > 1:
            raise UserError(f"two cells' IDs differ only in punctuation: {key}.")
    return {
        source.stem: Part(
            source.stem,
            source.name,
            round(sum(cell.solved.label.points for cell in source.tests), 6),
            (source.name,),
            needs=(),
            alone=True,
        )
        for source in sources
    }


def notebook_rubric(assignment: Assignment) -> Rubric:
    """A part for each cell that is marked by hand, and is worth any marks."""
    sources = sources_of(assignment)
    return {
        source.key(cell): RubricPart(
            f"{source.stem}: {cell.title}" if sources[1:] else cell.title,
            points,
            0,
            {
                "full": RubricItem(points, "Correct and complete."),
                "half": RubricItem(points / 2, "Partly correct."),
                "none": RubricItem(0, "Not correct."),
            },
        )
        for source in sources
        for cell in source.by_hand
        if (points := cell.solved.label.points)
    }


def cell_texts(assignment: Assignment, *, solved: bool) -> dict[str, str]:
    """The starter or the solution, in the form that a submission's `files` have."""
    return {
        name: text
        for source in sources_of(assignment)
        for name, text in open_cells(
            source.name, [c.solved if solved else c.release for c in source.cells]
        )
    }


def hidden_files(assignment: Assignment) -> dict[str, bytes]:
    return read_folder(assignment.folder / HIDDEN_FILES)


def require_built(assignment: Assignment, sources: Sequence[Source]) -> None:
    """Refuse if a source has changed in a way that students would see."""
    released = starter_files(assignment)
    for source in sources:
        try:
            cells = cells_of(parse_notebook(released[source.name]))
        except ValueError:
            cells = []
        wanted = [cell.release for cell in source.cells]
        if [(c.kind, c.text, c.label) for c in cells] != [
            (c.kind, c.text, c.label) for c in wanted
        ]:
            raise UserError(
                f"{assignment.starter / source.name} is not the release of "
                f"{assignment.solution / source.name} as it is now. "
                f"Run: grade build {assignment.name}"
            )
