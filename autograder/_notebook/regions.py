"""Cut solutions, hidden tests and mark schemes out of a cell, by nbgrader's rules.

Where nbgrader would hand out a region whose marker has a slip in it, this refuses.
"""

import re
from typing import NamedTuple

from autograder._errors import UserError
from autograder._notebook.cells import Cell
from autograder._notebook.settings import NotebookSettings

_NEAR_MARKER = re.compile(
    r"\s*(#+|={3,})\W*(begin|start|end)[\W_]*(of\W*)?"
    r"(hid+en([\W_]*tests?)?|solutions?|mark(ing)?[\W_]*scheme)\W*",
    re.IGNORECASE,
)


class Cut(NamedTuple):
    stub: str  # the cell without its solution
    release: str  # and without its hidden tests and mark scheme
    hidden_lines: frozenset[int]  # from 1, in `stub`


def cut(cell: Cell, settings: NotebookSettings) -> Cut:
    label = cell.label
    stub = settings.code_stub if cell.kind == "code" else settings.text_stub
    if label.solution and settings.begin_solution not in cell.text:
        return Cut(stub, stub, frozenset())
    text, cut_lines = _without(
        cell.text, settings.begin_solution, settings.end_solution, stub
    )
    if cut_lines and not label.solution:
        raise UserError("it has a solution in it, but is not marked as an answer.")
    public, hidden = _without(text, settings.begin_hidden, settings.end_hidden)
    if hidden and not label.grade:
        raise UserError("it has hidden tests in it, but is not marked as a test.")
    release, scheme = _without(public, settings.begin_scheme, settings.end_scheme)
    if scheme and not label.is_by_hand:
        raise UserError("it has a mark scheme in it, but is not marked by hand.")
    for line in release.split("\n"):
        # In Markdown, "# End of solution" is an ordinary heading.
        if _NEAR_MARKER.fullmatch(line) and (cell.kind == "code" or line.isupper()):
            raise UserError(
                f"{line.strip()!r} looks like a marker, but is not one, so students "
                f"would get what it marks. Write it like: ### {settings.begin_hidden}"
            )
    return Cut(text, release, hidden)


def _without(
    text: str, begin: str, end: str, stub: str | None = None
) -> tuple[str, frozenset[int]]:
    """The text with `stub` in place of each region, and the numbers of the lines cut."""
    kept: list[str] = []
    gone = set()
    opened_at = 0
    for number, line in enumerate(text.split("\n"), 1):
        if begin in line:
            if opened_at:
                break
            opened_at = number
            if stub is not None:
                indent = line.removesuffix(line.lstrip())
                kept += [indent + each for each in stub.split("\n")]
        elif end in line:
            if not opened_at:
                raise UserError(f"line {number} has {end}, with no {begin} before it.")
            opened_at = 0
        elif not opened_at:
            kept.append(line)
            continue
        gone.add(number)
    if opened_at:
        raise UserError(f"line {opened_at} has {begin}, with no {end} after it.")
    return "\n".join(kept), frozenset(gone)
