"""Write the notebook that students get, as `nbgrader generate_assignment` does."""

import hashlib
from copy import deepcopy

from autograder._errors import UserError
from autograder._notebook.cells import Cell, Json, Label, nbformat
from autograder._notebook.source import Source, SourceCell

_SCHEMA = 3  # of nbgrader's metadata
_CELL_IDS_SINCE = 5  # the minor version of the notebook format


def release_text(source: Source) -> str:
    notebook = deepcopy(source.notebook)
    # The saved state of a widget holds what the solution showed in it.
    for key in ("celltoolbar", "widgets"):
        notebook.setdefault("metadata", {}).pop(key, None)
    ids: set[str] = set()
    for written, cell in zip(notebook["cells"], source.cells, strict=True):
        _clear(written, cell)
        # A header may be of another version of the format than its notebook.
        if notebook.get("nbformat_minor", 0) < _CELL_IDS_SINCE:
            written.pop("id", None)
        elif not written.get("id") or written["id"] in ids:
            written["id"] = f"cell-{cell.number}"
        ids.add(written.get("id", ""))
    module = nbformat()
    node = module.from_dict(notebook)
    try:
        module.validate(node, relax_add_props=True)
    except module.ValidationError as error:
        raise UserError(
            f"{source.name} is not a valid notebook: {error.message[:200]}. Open it in "
            "Jupyter, and save it again."
        ) from None
    return f"{module.v4.writes(node)}\n"


def _clear(written: Json, cell: SourceCell) -> None:
    label, text = cell.release.label, cell.release.text
    metadata = written.setdefault("metadata", {})
    written["source"] = text
    if cell.release.kind == "code":
        written.update(outputs=[], execution_count=None)
        for key in ("collapsed", "scrolled"):
            metadata.pop(key, None)
    if text != cell.solved.text and "attachments" in written:
        # A picture that was pasted into a solution is part of it.
        pictures = cell.solved.attachments.items()
        written["attachments"] = {n: picture for n, picture in pictures if n in text}
    if label == Label():
        metadata.pop("nbgrader", None)
        return
    metadata["nbgrader"] = _nbgrader_metadata(cell.release)
    if label.solution or label.is_locked:
        metadata["deletable"] = False
    if label.is_locked:
        metadata["editable"] = False


def _nbgrader_metadata(cell: Cell) -> Json:
    label = cell.label
    metadata = {
        "cell_type": cell.kind,
        "checksum": _checksum(cell),
        "grade": label.grade,
        "grade_id": label.grade_id,
        "locked": label.locked,
        "schema_version": _SCHEMA,
        "solution": label.solution,
        "task": label.task,
    }
    return metadata | ({"points": label.points} if label.grade or label.task else {})


def _checksum(cell: Cell) -> str:
    """With it, nbgrader's Validate button tells whether a cell has been changed."""
    label = cell.label
    facts = [cell.text, cell.kind, label.grade, label.solution, label.is_locked]
    facts += [label.grade_id, float(label.points) if label.grade else ""]
    data = "".join(map(str, facts)).encode()
    return hashlib.md5(data, usedforsecurity=False).hexdigest()
