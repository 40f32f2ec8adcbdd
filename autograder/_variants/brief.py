"""The brief as students read it, with its values and worked examples filled in."""

import re
import shlex
from contextlib import ExitStack
from functools import cache

from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import LoadedWork, Loader
from autograder._course.assignment import BRIEF, Assignment
from autograder._course.starters import provided_bytes
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._limits import Options
from autograder._records import Submission
from autograder._runner.child.messages import Step
from autograder._runner.sandbox import Sandbox
from autograder._variants.templates import filled_in

_TITLE = re.compile(r"\A(# .*\n)?")
_NOTICE = "Other versions of this assignment have other rules. Follow this one."


def brief_bytes(assignment: Assignment) -> bytes:
    """Only an assignment with parameters has a template for a brief."""
    path = assignment.folder / BRIEF
    if not path.is_file():
        raise UserError(f"{path} is missing. Write the brief there.")
    if not assignment.values:
        return path.read_bytes()
    with ExitStack() as stack:

        @cache
        def solution() -> LoadedWork:
            sandbox = stack.enter_context(Sandbox(Options(assignment.limits)))
            loader = Loader(assignment, sandbox, provided_bytes(assignment))
            files = assignment.read_solution(assignment.files)
            return loader.load(Submission("", "", files), unrepaired=files)

        def output(command: str, *answers: object) -> str:
            return _transcript(solution(), command, [str(each) for each in answers])

        names = assignment.values | {"output": output}
        text = filled_in(decode(path.read_bytes()), names, path)
    if assignment.variant:
        notice = f"**Variant {assignment.variant}.** {_NOTICE}"
        text = _TITLE.sub(rf"\g<0>\n{notice}\n", text, count=1).lstrip("\n")
    return text.encode()


def _transcript(solution: LoadedWork, command: str, answers: list[str]) -> str:
    """What a terminal shows when the solution runs, less the last line break."""
    step: Step = {"answers": answers, "fresh": True}
    match shlex.split(command):
        case ["python", "-c", code]:
            step["code"] = code
        case ["python", file, *arguments] if file.endswith(".py"):
            step["script"] = [file, *arguments]
        case _:
            raise ValueError(
                f'output() runs "python FILE.py" or "python -c CODE", not {command!r}'
            )
    try:
        reply, finding = solution.run(step)
    except Failure as failure:
        finding = failure.finding
    if finding:
        raise ValueError(f"the example {command} fails. {finding.summary.rstrip('.')}")
    return "".join(piece.text for piece in reply.printed).removesuffix("\n")
