"""An edit as a row with a checksum, and the copy of the journal that is made of them."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from autograder._gradebook.journal import Edit, Topic

COLUMNS = [each.name for each in fields(Edit)]
_HEADING = '{"version": 1, "about": "A copy of the journal. See: grade restore"}'


def as_row(edit: Edit) -> list[Any]:
    """Return the edit's fields as text and integers, and then their checksum."""
    row = {name: getattr(edit, name) for name in COLUMNS}
    row.update(
        topic=edit.topic.value,
        value=json.dumps(edit.value),
        from_file=int(edit.from_file),
    )
    return [*row.values(), _checksum([*row.values()])]


def from_row(row: Sequence[Any]) -> Edit:
    """Return the row's edit. Raise ValueError or TypeError if the row is damaged."""
    *cells, checksum = row
    if checksum != _checksum(cells):
        raise ValueError
    about, topic, key, value, *rest, from_file = cells
    edit = Edit(about, Topic(topic), key, json.loads(value), *rest)
    return replace(edit, from_file=True) if from_file else edit


def from_first_format(row: Sequence[Any]) -> Edit:
    about, topic, key, value, *rest = row
    edit = Edit(about, Topic(topic), key, json.loads(value), *rest)
    # Version 1 had no field for the change that an edit undoes.
    undone = re.fullmatch(r"Undoing change (\d+)\.", edit.why)
    return replace(edit, undoes=int(undone[1]), why="") if undone else edit


def _checksum(cells: list[Any]) -> str:
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def read_copy(path: Path) -> dict[int, Edit]:
    """Return the edit of each line that is whole, by id."""
    edits = {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, TypeError):
            edit = from_row(json.loads(line))
            edits[edit.id] = edit
    return edits


def add_to_copy(path: Path, edits: Iterable[Edit]) -> None:
    """Lines are only ever added, so a stop half-way can spoil only the last."""
    if lines := [json.dumps(as_row(edit)) for edit in edits]:
        path.parent.mkdir(exist_ok=True)
        # Starting with a line end keeps these apart from a line that was cut short.
        text = "\n".join(["" if path.exists() else _HEADING, *lines])
        with path.open("ab") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
