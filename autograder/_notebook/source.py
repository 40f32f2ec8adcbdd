"""An instructor's source notebook, checked, with what students get of each cell."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder._decoding import decode
from autograder._errors import UserError
from autograder._notebook.cells import Cell, Json, cell_name, cells_of, parse_notebook
from autograder._notebook.regions import cut
from autograder._notebook.settings import NotebookSettings

_AUTOTEST = re.compile(r"(?m)^\s*#.*\bAUTOTEST\b")
_MADE_UP_ID = re.compile(r"cell-[0-9a-f]{8,}")  # by nbgrader's toolbar


@dataclass(frozen=True)
class SourceCell:
    number: int  # from 1
    solved: Cell  # as the instructor wrote it
    release: Cell
    stub: str  # its text when it has no answer in it
    hidden_lines: frozenset[int]

    @property
    def hidden_text(self) -> str:
        lines = self.stub.split("\n")
        return "\n".join(lines[number - 1] for number in sorted(self.hidden_lines))

    @property
    def title(self) -> str:
        grade_id = self.solved.label.grade_id
        if grade_id and not _MADE_UP_ID.fullmatch(grade_id):
            return grade_id
        return f"Cell {self.number}"

    @property
    def test_title(self) -> str:
        is_named = self.title == self.solved.label.grade_id
        return f"{self.title} (cell {self.number})." if is_named else f"{self.title}."


@dataclass(frozen=True)
class Source:
    name: str  # of the file
    notebook: Json  # with any header and footer
    cells: tuple[SourceCell, ...]

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def tests(self) -> list[SourceCell]:
        return [cell for cell in self.cells if cell.solved.label.is_test]

    @property
    def by_hand(self) -> list[SourceCell]:
        return [cell for cell in self.cells if cell.solved.label.is_by_hand]

    @property
    def has_hidden_tests(self) -> bool:
        return any(cell.hidden_lines for cell in self.tests)

    def key(self, cell: SourceCell) -> str:
        """The name of a cell's check or rubric part. Moving the cell leaves it as it is."""
        return re.sub(r"[^\w-]", "_", f"{self.stem}-{cell.solved.label.grade_id}")


def read_source(
    name: str, read: Callable[[str], bytes], settings: NotebookSettings
) -> Source:
    """`read` gives the bytes of this notebook, its header and its footer, by name."""
    files = [file for file in (settings.header, name, settings.footer) if file]
    notebooks = {file: _parsed(file, read(file)) for file in files}
    cells: list[SourceCell] = []
    for file, notebook in notebooks.items():
        for number, cell in enumerate(cells_of(notebook), 1):
            try:
                _require_sound_label(cell, cells)
                stub, release, hidden = cut(cell, settings)
            except UserError as error:
                raise UserError(f"{cell_name(file, number)}: {error}") from None
            released = replace(cell, text=release, outputs=[], attachments={})
            cells.append(SourceCell(len(cells) + 1, cell, released, stub, hidden))
    every = [cell for notebook in notebooks.values() for cell in notebook["cells"]]
    return Source(name, notebooks[name] | {"cells": every}, tuple(cells))


def has_autotests(source: Source) -> bool:
    return any(_AUTOTEST.search(cell.solved.text) for cell in source.tests)


def _parsed(name: str, data: bytes) -> Json:
    try:
        notebook = parse_notebook(decode(data))
    except ValueError as error:
        raise UserError(f"{name}: {error}.") from None
    kernel = notebook.get("metadata", {}).get("kernelspec")
    language = (
        kernel.get("language", "python") if isinstance(kernel, dict) else "python"
    )
    if not str(language).lower().startswith("python"):
        raise UserError(f"{name} is written in {language}, and only Python is graded.")
    return notebook


def _require_sound_label(cell: Cell, earlier: list[SourceCell]) -> None:
    label = cell.label
    if not (label.grade or label.solution or label.locked or label.task):
        return
    if not label.grade_id:
        raise UserError("it has no ID. Give it one in nbgrader's toolbar.")
    for other in earlier:
        if other.solved.label.grade_id == label.grade_id:
            raise UserError(f"its ID, {label.grade_id}, is also cell {other.number}'s.")
    if not 0 <= label.points <= 1e6:
        raise UserError("its points must be a number, like 2 or 0.5.")
    if label.is_test and cell.kind != "code":
        raise UserError("it is marked as a test, but is not a code cell.")
