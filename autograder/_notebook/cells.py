"""Read a notebook's file into cells."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from autograder._errors import UserError

SUFFIX = ".ipynb"
_SKIP_TAG = "skip-execution"  # nbgrader does not run a cell that has it

Json = dict[str, Any]


@dataclass(frozen=True)
class Label:
    """What a cell's metadata tells nbgrader."""

    grade_id: str = ""
    grade: bool = False
    solution: bool = False
    locked: bool = False
    task: bool = False
    points: float = 0

    @property
    def is_test(self) -> bool:
        return self.grade and not self.solution and not self.task

    @property
    def is_by_hand(self) -> bool:
        return self.task or (self.grade and self.solution)

    @property
    def is_locked(self) -> bool:
        """Whether the instructor's copy takes the place of the student's."""
        return not self.solution and (self.grade or self.locked)


@dataclass(frozen=True)
class Cell:
    kind: str  # "code", "markdown" or "raw"
    text: str
    label: Label = Label()
    id: str = ""  # Jupyter's own, since version 4.5 of the format
    is_skipped: bool = False
    outputs: list[Json] = field(default_factory=list, compare=False)
    attachments: dict[str, Json] = field(default_factory=dict, compare=False)


class _CellJson(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: Json = {}
    id: str | None = None
    outputs: list[Json] | None = None
    attachments: dict[str, Json] | None = None


class _NotebookJson(msgspec.Struct):
    cells: list[_CellJson]
    metadata: Json = {}


def parse_notebook(text: str) -> Json:
    """The notebook in version 4 of the format. Raise ValueError if it is not one."""
    try:
        notebook: Json = json.loads(text)
        if "worksheets" in notebook:
            # Only here, since importing nbformat can take longer than marking a class.
            notebook = nbformat().reads(text, as_version=4)
        msgspec.convert(notebook, _NotebookJson)
    except UserError:
        raise
    except Exception:  # nbformat has errors of many kinds
        raise ValueError("it is not a notebook, or is damaged or cut short") from None
    return notebook


def nbformat() -> Any:
    try:
        import nbformat
    except ImportError:
        raise needs_jupyter("nbformat") from None
    return nbformat


def needs_jupyter(package: str) -> UserError:
    return UserError(
        f'Notebook assignments need {package}. Run: pip install "PATH[ipynb]", '
        "where PATH is cardlab's wheel or checkout."
    )


def cells_of(notebook: Json) -> list[Cell]:
    return [
        Cell(
            cell.cell_type,
            joined(cell.source),
            _label(cell.metadata.get("nbgrader")),
            cell.id or "",
            isinstance(tags := cell.metadata.get("tags"), list) and _SKIP_TAG in tags,
            cell.outputs or [],
            cell.attachments or {},
        )
        for cell in msgspec.convert(notebook, _NotebookJson).cells
    ]


def joined(lines: object) -> str:
    """A notebook keeps a text whole, or as a list of lines."""
    text = "".join(map(str, lines)) if isinstance(lines, list) else str(lines)
    # JSON can spell half a character, which no file can hold.
    return re.sub(r"\r\n?", "\n", text).encode(errors="replace").decode()


def _label(written: object) -> Label:
    if not isinstance(written, dict):
        return Label()
    flags = [bool(written.get(key)) for key in ("grade", "solution", "locked", "task")]
    if not any(flags):
        return Label()
    grade, solution, locked, task = flags
    try:
        points = float(written.get("points") or 0) if grade or task else 0
    except (TypeError, ValueError, OverflowError):
        points = float("nan")
    grade_id = joined(written.get("grade_id") or "")
    return Label(grade_id, grade, solution, locked, task, points)


def cell_name(notebook: str, number: int) -> str:
    """What feedback calls a cell. It stands where a file's name would."""
    return f"{notebook}, cell {number}"


def open_cells(notebook: str, cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each cell that feedback or a marker may point into."""
    for number, cell in enumerate(cells, 1):
        is_open = cell.kind == "code" and not cell.label.is_locked
        if cell.label.solution or (is_open and cell.text.strip()):
            yield cell_name(notebook, number), cell.text
