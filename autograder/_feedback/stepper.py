"""A failing run, one step at a time: for a page, or for a terminal.

A hand-out has no template library, and needs this too.
"""

from collections.abc import Iterator, Mapping
from html import escape

from autograder._feedback.boxes import draw, in_words
from autograder._records import Diagnosis, Moment
from autograder._text import clip, printable

_CONTEXT = 3
_IN_A_TERMINAL = 8
_STYLE = """
.stepper ol { margin: 0; padding: 0; list-style: none; }
.stepper pre { margin: .3rem 0; padding: .5rem; white-space: pre-wrap; overflow-wrap: anywhere; background: var(--shade); font: .8rem/1.5 ui-monospace, Menlo, Consolas, monospace; }
.stepper pre b { display: block; background: var(--flag); }
.stepper nav:not([hidden]) { display: flex; gap: .5rem; margin: .5rem 0; }
.stepper input { flex: 1; min-width: 0; }
.stepper button { min-height: 2.75rem; padding: 0 1rem; font: inherit; }
.stepper .state { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: start; }
.stepper .state > div { flex: 1 1 20rem; min-width: 0; }
.stepper svg { max-width: 100%; margin: .3rem 0; font: 12.5px ui-monospace, Menlo, Consolas, monospace; }
.stepper rect { fill: var(--shade); stroke: var(--soft); }
.stepper text { fill: var(--ink); }
.stepper .type { font-weight: bold; }
.stepper path { fill: none; stroke: var(--accent); stroke-width: 1.5; }
"""
_SCRIPT = """
{
  const stepper = document.currentScript.parentNode;
  const steps = [...stepper.querySelectorAll("details")];
  const slider = stepper.querySelector("input");
  const [back, next] = stepper.querySelectorAll("button");
  const show = (by) => {
    slider.value = Number(slider.value) + by;
    steps.forEach((step, n) => {
      step.open = true;
      step.parentNode.hidden = n !== Number(slider.value);
    });
  };
  back.onclick = () => show(-1);
  next.onclick = () => show(1);
  slider.oninput = () => show(0);
  stepper.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && event.target !== slider && !event.altKey) {
      event.preventDefault();
      slider.focus({ preventScroll: true });
      show(by);
    }
  };
  stepper.querySelector("nav").hidden = false;
  show(0);
}
"""
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Your first failing check</title>
<style>
:root {{ --ink: #1c2128; --soft: #57606a; --shade: #f4f6f8; --accent: #1a5fb4; --flag: #fff1c2; }}
body {{ max-width: 62rem; margin: 0 auto; padding: 1rem; font: 1rem/1.45 system-ui, sans-serif; color: var(--ink); }}
body > pre {{ white-space: pre-wrap; overflow-wrap: anywhere; }}
</style></head>
<body><h1>Your first failing check</h1><pre>{text}</pre>{stepper}</body></html>
"""


def stepper(diagnosis: Diagnosis, files: Mapping[str, str]) -> str:
    """Without scripts it is a list of steps, with the one that matters open."""
    count = len(diagnosis.moments)
    steps = (
        f"<li><details{' open' * (n == diagnosis.opens_at)}>"
        f"<summary>Step {n + 1} of {count}: {escape(_title(moment))}"
        f"{'. <b>Look here.</b>' * (n == diagnosis.opens_at)}</summary>"
        f"{_state(moment, files)}</details>"
        for n, moment in enumerate(diagnosis.moments)
    )
    return (
        f'<div class="stepper"><style>{_STYLE}</style><h4>Step through it</h4>'
        '<nav hidden aria-label="Steps"><button type="button">Back</button>'
        f'<input type="range" aria-label="Step" min="0" max="{count - 1}" '
        f'value="{diagnosis.opens_at}" autocomplete="off">'
        '<button type="button">Next</button></nav>'
        f'<ol aria-live="polite">{"".join(steps)}</ol><script>{_SCRIPT}</script></div>'
    )


def page(text: str, diagnosis: Diagnosis, files: Mapping[str, str]) -> str:
    return printable(_PAGE.format(text=escape(text), stepper=stepper(diagnosis, files)))


def steps_as_text(diagnosis: Diagnosis, files: Mapping[str, str]) -> Iterator[str]:
    """The last few steps up to the one that matters, and the one after it."""
    call, start = "", max(0, diagnosis.opens_at - _IN_A_TERMINAL + 2)
    for n, moment in enumerate(diagnosis.moments[start:][:_IN_A_TERMINAL], start):
        if moment.call != call:
            yield f">>> {(call := moment.call)}"
        yield f"  {_title(moment)}{'    <-- look here' * (n == diagnosis.opens_at)}"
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
        + f"</div>{draw(moment.boxes, moment.place.function)}</div>"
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
