"""The parts of an assignment that are marked by hand."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from autograder._errors import UserError
from autograder._tables import Number, TomlTable, checked, like

RUBRIC_LIKE = "{ design = { points = 5, items = { ... } } }"
_ITEM = '{ points = -2, comment = "Some functions have no docstring." }'


@dataclass(frozen=True)
class RubricItem:
    points: float
    comment: str


@dataclass(frozen=True)
class RubricPart:
    title: str
    points: float
    start: float  # what the items' points are added to
    items: dict[str, RubricItem]  # named, so that reordering them changes no mark


Rubric = dict[str, RubricPart]


class _RubricPartTable(TomlTable):
    points: Annotated[Number, like("5")]
    items: Annotated[dict[str, Any], Meta(min_length=1), like(f"{{ few = {_ITEM} }}")]
    title: Annotated[str, like('"Design"')] = ""


class _ItemTable(TomlTable):
    points: Annotated[float, Meta(ge=-1e6, le=1e6), like("-2")]
    comment: Annotated[str, Meta(min_length=1), like('"Too few docstrings."')]


def parse_rubric(table: object, where: str = "rubric") -> Rubric:
    if not isinstance(table, dict):
        raise UserError(
            f"start each part of {where} with a line like [{where}.design]."
        )
    return {name: _part(name, part, f"{where}.{name}") for name, part in table.items()}


def _part(name: str, written: object, where: str) -> RubricPart:
    table = checked(written, _RubricPartTable, f" in [{where}]")
    for each in (name, *table.items):
        if not re.fullmatch(r"[\w -]+", each):
            raise UserError(f'"{each}" in [{where}] must be letters, digits, - and _.')
    items = {}
    for key, value in table.items.items():
        item = checked(value, _ItemTable, f" in items.{key} of [{where}]")
        items[key] = RubricItem(item.points, item.comment)
    counts_up = any(item.points > 0 for item in items.values())
    start = 0 if counts_up else table.points
    return RubricPart(table.title or name, table.points, start, items)
