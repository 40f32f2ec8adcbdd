"""The page's Run button: a `python ...` command, and the answers typed so far."""

import shlex
from collections.abc import Mapping
from html import escape
from itertools import groupby
from typing import Any

from autograder._checks.output.tokens import ESCAPE_CODE
from autograder._diagnosis.stops import explain_stop
from autograder._errors import UserError
from autograder._feedback.blocks.findings import callers
from autograder._feedback.blocks.kinds import Paragraph, Words
from autograder._feedback.blocks.markup import editor_html
from autograder._files import as_bytes
from autograder._records import Code, Submission
from autograder._runner.browser import BrowserRunner
from autograder._runner.replies import read_stop
from autograder._text import did_you_mean, printable

_LONGEST_SHOWN = 20_000  # characters


def play(
    runner: BrowserRunner,
    work: Submission,
    provided: Mapping[str, bytes],
    command: str,
    answers: list[str | None],
    is_new: bool,
    inputs: Mapping[str, str],  # files that a check gave to the program
) -> dict[str, Any]:
    files = {**work.data, **provided} | {n: as_bytes(t) for n, t in inputs.items()}
    try:
        arguments = _arguments(command, files)
    except UserError as error:
        return {"says": str(error), "html": editor_html([Paragraph(str(error))], ())}
    ending = runner.play(files, arguments, answers, is_new=is_new)
    reason = ending["stopped"]
    stopped = read_stop(ending | {"stopped": reason.replace("waiting", "")})
    place = next((f for f in reversed(stopped.frames) if f.file in work.files), None)
    says = "Your program has ended."
    lines: list[Words] = []
    if reason == "waiting":
        says, place = "Your program is waiting for you to type.", None
    elif reason == Code.EXCEPTION:
        says = "Your program ended with an error."
        lines = [("Look at ", place, ".")] if place else []
    elif reason:
        finding = explain_stop(stopped, work.files, runner.limits)
        says, place = finding.summary, finding.place
        lines = [says, f"Hint: {finding.rule}"]
        lines += [("Look at ", place, "."), *callers(finding)[:1]] if place else []
    html = _screen(ending["printed"]) if ending.get("printed") else ""
    if reason != "waiting":
        for name, text in ending.get("written", {}).items():
            html += printable(
                f"<p>It wrote {escape(name)}:</p><pre>\n{escape(text)}</pre>"
            )
        html += editor_html(map(Paragraph, lines or [says]), work.files)
    return {
        "says": says,
        "html": html,
        "place": place and (place.file, place.line),
        "isWaiting": reason == "waiting",
    }


def _arguments(command: str, files: Mapping[str, bytes]) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        raise UserError("That command opens a quote, and does not close it.") from None
    if "pytest" in words[:3] or words[:1] == ["pip"]:
        raise UserError(
            "Press Check instead. For tests of your own, press Try my tests if there "
            "is such a button, or run: python -m unittest"
        )
    if {"<", ">", ">>", "|"} & {*words}:
        raise UserError(
            "There is no shell here for <, > or |. Type the answers instead."
        )
    if words[:1] == ["black"]:
        raise UserError("Press Format instead.")
    if words[:1] in (["python"], ["python3"], ["py"]):
        del words[0]
    elif not (words and words[0].endswith(".py")):
        raise UserError("Start the command with python.")
    if words and words[0] not in files and not (words[0] in ("-c", "-m") and words[1:]):
        raise UserError(f"There is no file {words[0]}.{did_you_mean(words[0], files)}")
    return words


def _as_on_a_terminal(text: str) -> str:
    """But without colours. After a carriage return, a line is written over."""
    lines = ESCAPE_CODE.sub("", text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _screen(pieces: list[tuple[str, int, str, bool]]) -> str:
    shown, room = [], _LONGEST_SHOWN
    for is_typed, run in groupby(reversed(pieces), lambda piece: piece[3]):
        text = "".join(reversed([piece[2] for piece in run]))
        safe = escape(printable(_as_on_a_terminal(text[-room:])))
        shown.append(f"<kbd>{safe}</kbd>" if is_typed else safe)
        if (room := room - len(text)) <= 0:
            shown.append("(Earlier output is not shown.)\n")
            break
    return f"<pre>\n{''.join(reversed(shown))}</pre>"
