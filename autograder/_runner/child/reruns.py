"""Run a check's recorded steps again, for diagnosis."""

from collections.abc import Callable, Mapping
from typing import Any

from .console import Console

Message = dict[str, Any]


def rerun(
    request: Message,
    step: Callable[..., Message],
    console: Console,
    own: Mapping[str, str],
) -> Message:
    """For each step: what it gave and printed, and the kind of any error in own code."""
    answers = []
    for each in request["steps"]:
        reply = step(each, brief=True)
        error = reply.get("error", {})
        given = reply.get("value"), error.get("message"), console.take_plain()
        answers.append((repr(given), error["type"] if error.get("frames") else ""))
        if reply["soiled"]:
            break
    return {"answers": answers, "soiled": reply["soiled"]}
