"""A marked notebook's cells, ready for marking_notebook.html."""

import base64
import re
from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

from markupsafe import Markup

from autograder._notebook.cells import needs_jupyter
from autograder._records import CellOutput, Outcome, Result, ShownCell
from autograder._review.highlighting import coloured_lines

_LIBRARIES = ("nh3", "latex2mathml", "mdit_py_plugins")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class CellView(NamedTuple):
    cell: ShownCell
    body: Markup  # its Markdown as drawn, or else its lines as list items
    outputs: list[Markup]
    saved: list[Markup]
    solution: Markup
    outcome: Outcome | None


def cell_views(result: Result) -> Iterator[CellView]:
    for module in _LIBRARIES if result.cells else ():
        if not find_spec(module):
            raise needs_jupyter(module)
    outcomes = {outcome.check: outcome for outcome in result.outcomes}
    for cell in result.cells:
        pictures = {each.text: _data_url(each) for each in cell.pictures if each.image}
        has_solution = cell.solution and cell.solution != cell.text
        yield CellView(
            cell,
            _body(cell.kind, cell.text, pictures),
            list(map(_output, cell.outputs)),
            list(map(_output, cell.saved)),
            _body(cell.kind, cell.solution, {}) if has_solution else Markup(),
            outcomes.get(cell.key),
        )


def _body(kind: str, text: str, pictures: dict[str, str]) -> Markup:
    # Imported here, so that a course with no notebooks never loads its libraries.
    from autograder._review.rich_text import markdown

    if kind == "markdown":
        return Markup('<div class="prose">{}</div>').format(markdown(text, pictures))
    lines = "".join(f"<li><code>{line}</code>" for line in coloured_lines(text))
    return Markup(f'<ol class="source fixed">{lines}</ol>')


def _output(output: CellOutput) -> Markup:
    from autograder._review.rich_text import cleaned, markdown

    if output.image:  # a picture's own scripts, as in SVG, never run in an <img>
        return Markup('<img src="{}" alt="{}">').format(_data_url(output), output.text)
    if output.media.startswith("text/"):
        draw = cleaned if output.media == "text/html" else markdown
        return Markup('<div class="prose">{}</div>').format(draw(output.text, {}))
    style = "trouble" if output.kind in ("stderr", "error") else ""
    text = _COLOUR_CODE.sub("", output.text).rstrip("\n")
    return Markup('<pre class="{}">{}</pre>').format(style, text)


def _data_url(output: CellOutput) -> str:
    return f"data:{output.media};base64,{base64.b64encode(output.image).decode()}"
