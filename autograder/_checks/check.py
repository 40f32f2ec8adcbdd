"""The marker that makes a pytest function a check, and the rules that it must keep."""

import inspect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from autograder._course.assignment import SETTINGS, Assignment
from autograder._errors import UserError
from autograder._text import did_you_mean, number

if TYPE_CHECKING:
    import pytest

HIDDEN = "hidden"
VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")


def check(
    part: str,
    points: float | None = None,
    *,
    hint: str = "",
    at: str = "",
    cap: float | None = None,
    title: str = "",
    visibility: str = "",
) -> "pytest.MarkDecorator":
    """Mark a test function as a check. Its docstring is its title.

    points: if left out, a share of the part's, by [shares] in assignment.toml.
    hint: the rule being checked, shown on a failure. Never the solution's code.
    at:   the function to send the student to. By default, the last one called.
    cap:  if an assertion here fails, the part keeps at most this share of its points.
    title: in place of the docstring, which cannot be an f-string.
    visibility: of a hidden check's result, in Gradescope's words.
    """
    import pytest  # slow to import, and `grade` needs it only in its workers

    return pytest.mark.cardlab(
        title,
        part=part,
        points=points,
        hint=hint,
        at=at,
        cap=cap,
        visibility=visibility,
    )


@dataclass(frozen=True)
class Check:
    name: str  # the function's, with its parameters
    title: str
    hidden: bool
    part: str
    points: float
    hint: str
    at: str
    cap: float | None
    visibility: str


def read_check(item: "pytest.Item", assignment: Assignment) -> Check:
    where = f"{item.path}, {item.name}"
    marker = item.get_closest_marker("cardlab")
    if marker is None:
        raise UserError(f'{where}: put @check("PART", POINTS) above it.')
    docstring = inspect.getdoc(getattr(item, "obj", None)) or ""
    title = marker.args[0] or docstring.partition("\n")[0]
    if not title:
        raise UserError(f"{where}: give it a docstring, which is its title.")
    if callspec := getattr(item, "callspec", None):
        title = f"{title.removesuffix('.')} ({callspec.id})."
    hidden = item.path.is_relative_to(assignment.checks / HIDDEN)
    found = Check(item.name, title, hidden, **marker.kwargs)
    if found.part not in assignment.parts:
        raise UserError(
            f"{where}: there is no part called {found.part}."
            f"{did_you_mean(str(found.part), assignment.parts)} "
            f"{SETTINGS} has: {', '.join(assignment.parts)}."
        )
    if marker.kwargs["points"] is None:
        if item.name not in assignment.shares:
            raise UserError(
                f"{where}: give it points, or add this line under [shares] in "
                f"{SETTINGS}: {item.name} = 1"
            )
        share = assignment.shares[item.name] / (sum(assignment.shares.values()) or 1)
        found = replace(found, points=share * assignment.parts[found.part].points)
    if not isinstance(found.points, int | float) or found.points < 0:
        raise UserError(f"{where}: its points must be a number, 0 or more.")
    if found.cap is not None and not 0 <= found.cap <= 1:
        raise UserError(f"{where}: cap is a share of the part, from 0 to 1.")
    if found.visibility and found.visibility not in VISIBILITIES:
        raise UserError(f"{where}: visibility is one of {', '.join(VISIBILITIES)}.")
    return found


def validate(checks: Sequence[Check], assignment: Assignment) -> None:
    """What must hold of an assignment's checks taken together."""
    names = Counter(each.name for each in checks)
    for name, count in names.items():
        if count > 1:
            raise UserError(
                f"{assignment.checks}: two checks are called {name}. Rename one."
            )
    for name in assignment.shares.keys() - names.keys():
        raise UserError(
            f"{assignment.folder / SETTINGS}: [shares] lists {name}, which is not a "
            f"check.{did_you_mean(name, names)}"
        )
    for part in assignment.parts.values():
        total = sum(each.points for each in checks if each.part == part.name)
        if abs(total - part.points) > 1e-6:
            raise UserError(
                f"{assignment.folder / SETTINGS}: [parts.{part.name}] has "
                f"points = {number(part.points)}, but its checks in {assignment.checks} "
                f"add up to {number(total)}. Change one or the other."
            )
