"""`pytest --replay` and `pytest --step`: the first failure, one step at a time."""

import webbrowser
from collections.abc import Iterator
from pathlib import Path
from string import Template

from autograder._course.work import REPLAY_PAGE
from autograder._diagnosis.causes import causes
from autograder._errors import UserError
from autograder._feedback.blocks.findings import finding_blocks
from autograder._feedback.blocks.kinds import Steps
from autograder._feedback.blocks.markup import as_html
from autograder._feedback.blocks.stepper import asset, steps_as_text
from autograder._files import write_file
from autograder._records import Result


def replay(
    result: Result, folder: Path, *, in_terminal: bool, in_browser: bool
) -> Iterator[str]:
    """Without either, it only says that they can be had."""
    first = next((cause.finding for cause in causes(result)), None)
    diagnosis, files = first and first.diagnosis, result.submission.files
    if not (first and diagnosis and diagnosis.moments):
        if in_terminal or in_browser:
            why = "The first failure has no run to show" if first else "Nothing failed"
            yield from ("", f"{why}, so there is nothing to step through.")
        return
    if in_terminal:
        yield from ("", "== Step by step ==", *steps_as_text(diagnosis, files))
    if in_browser:
        path, page = folder / REPLAY_PAGE, Template(asset("stepper.html"))
        body = as_html([*finding_blocks(first, files), Steps(diagnosis, files)])
        try:
            write_file(path, page.substitute(style=asset("blocks.css"), body=body))
        except UserError as error:
            yield from ("", str(error))
            return
        webbrowser.open(path.as_uri())
        yield from ("", f"If no page has opened, open {REPLAY_PAGE} in a browser.")
    elif not in_terminal:
        yield from ("", "To step through the first failure, run: pytest --step")
