"""Run a check's recorded steps again, for diagnosis."""

from collections.abc import Callable, Mapping
from typing import Any

from .console import Console
from .edited_imports import take_covered
from .messages import Reply
from .tracer import Tracer

Message = dict[str, Any]
Step = Callable[..., Reply]


def rerun(
    request: Message, step: Step, console: Console, own: Mapping[str, str]
) -> Message:
    if "covered" in request:
        return {"covered": take_covered()}
    if "trace" in request:
        return _traced(request["steps"], step, Tracer(console, own, **request["trace"]))
    # For each step: what it gave and printed, and the type of any error in the program.
    answers = []
    for each in request["steps"]:
        reply = step(each, brief=True)
        error: Mapping[str, Any] = reply.get("error", {})
        given = [reply.get("value"), reply.get("changed"), error.get("message")]
        given.append(console.take_plain())
        answers.append(
            (hash(repr(given)), error["type"] if error.get("frames") else "")
        )
        if is_soiled := reply["soiled"]:
            break
    return {"answers": answers, "soiled": is_soiled}


def _traced(steps: list[Message], step: Step, tracer: Tracer) -> Message:
    is_soiled = False
    for index, each in enumerate(steps):
        with tracer.watching(index):
            is_soiled |= step(each, brief=False)["soiled"]
    return tracer.report() | {"soiled": is_soiled}
