"""A failing run, one step at a time: for a page, or for a terminal."""

from collections.abc import Iterator, Mapping
from functools import cache
from html import escape
from pathlib import Path

from autograder._feedback.blocks.boxes import draw, in_words
from autograder._records import Diagnosis, Moment
from autograder._text import clip

_CONTEXT = 2
_IN_A_TERMINAL = 8


@cache
def asset(name: str) -> str:
    """The text of a file of this package."""
    return Path(__file__).with_name(name).read_text("utf-8")


def stepper(diagnosis: Diagnosis, files: Mapping[str, str]) -> str:
    """HTML that is, without scripts, a list of steps with the one that matters open."""
    count, steps = len(diagnosis.moments), []
    for n, moment in enumerate(diagnosis.moments):
        opening = "<details open>" if n == diagnosis.opens_at else "<details>"
        title = f"Step {n + 1} of {count}: {escape(_title(moment))}"
        if _is_blamed(diagnosis, n):
            title += ". <b>Look here.</b>"
        state = _state(moment, files)
        steps.append(f"<li>{opening}<summary>{title}</summary>{state}</details>")
    return (
        f'<div class="stepper"><style>{asset("stepper.css")}</style>'
        "<h4>Step through it</h4>"
        '<nav hidden aria-label="Steps"><button type="button">Back</button>'
        f'<input type="range" aria-label="Step" min="0" max="{count - 1}" '
        f'value="{diagnosis.opens_at}" autocomplete="off">'
        '<button type="button">Next</button></nav>'
        f'<ol aria-live="polite">{"".join(steps)}</ol>'
        f'<script>{asset("stepper.js")}</script></div>'
    )


def _is_blamed(diagnosis: Diagnosis, step: int) -> bool:
    """Where only a function is named, no line of it is singled out."""
    place = diagnosis.moments[step].place
    return step == diagnosis.opens_at and place == diagnosis.place


def steps_as_text(diagnosis: Diagnosis, files: Mapping[str, str]) -> Iterator[str]:
    """The last few steps up to the one that matters, and the one after it."""
    call, start = "", max(0, diagnosis.opens_at - _IN_A_TERMINAL + 2)
    for n, moment in enumerate(diagnosis.moments[start:][:_IN_A_TERMINAL], start):
        if moment.call != call:
            yield f">>> {(call := moment.call)}"
        pointer = "    <-- look here" if _is_blamed(diagnosis, n) else ""
        yield f"  {_title(moment)}{pointer}"
        if not moment.returned:
            yield from (f"    {line}" for line in _source(moment, files, 0)[1])
        yield from (f"        {line}" for line in in_words(moment.boxes))


def _title(moment: Moment) -> str:
    if moment.returned:
        return f"{moment.place.function} ends, and gives {moment.returned}"
    return f"about to run {moment.place}"


def _state(moment: Moment, files: Mapping[str, str]) -> str:
    before, line, after = (
        escape("\n".join(lines)) for lines in _source(moment, files, _CONTEXT)
    )
    output = escape(moment.output)
    return (
        '<div class="state"><div>'
        + (f"<pre>&gt;&gt;&gt; {escape(moment.call)}</pre>" if moment.call else "")
        + f"<pre>{before}<b>{line}</b>{after}</pre>"
        + (f"Printed so far<pre>{output}</pre>" if output.strip() else "")
        + '</div><div class="drawing" tabindex="0">'
        + f"{draw(moment.boxes, moment.place.function)}</div></div>"
    )


def _source(
    moment: Moment, files: Mapping[str, str], context: int
) -> tuple[list[str], ...]:
    """The numbered lines before a moment's own, that line, and the lines after it."""
    lines, at = files.get(moment.place.file, "").split("\n"), moment.place.line

    def numbered(first: int, last: int) -> list[str]:
        found = range(max(first, 1), min(last, len(lines)) + 1)
        return [f"{n:>3} | {clip(lines[n - 1].rstrip(), 200)}" for n in found]

    return (
        numbered(at - context, at - 1),
        numbered(at, at),
        numbered(at + 1, at + context),
    )
