"""Put an exception, or a stopped program, in words that a beginner can act on."""

import re
from collections.abc import Mapping
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._diagnosis.misspellings import suggest_name
from autograder._limits import Limits
from autograder._records import Code, Finding, Kind, Place
from autograder._runner.replies import Raised
from autograder._runner.sandbox import Stopped
from autograder._text import number

# The stops that an endless loop or wait is slow to reach.
HANGS = ("cpu", "wall", "memory", "output", "disk")
UNREADABLE = ("SyntaxError", "IndentationError", "TabError")
_ENDS = "A function should return to its caller, and never end the whole program."
_STOPS = {
    "cpu": (
        "Your code was still running after {cpu} s of CPU time (--cpu-seconds {cpu_seconds}).",
        "Look for a loop that never ends: something in it must change its condition.",
    ),
    "wall": (
        "Your code waited without doing anything for {cpu} s (--cpu-seconds {cpu_seconds}).",
        "Nothing here needs to wait for a lock, a thread or another program.",
    ),
    "memory": (
        "Your code used more than {memory_mb} MB of memory (--memory-mb).",
        "Look for a loop or recursion that never ends, or links that go round in a circle.",
    ),
    "output": (
        "Your code printed more than {kb} kB (--output-kb {output_kb}).",
        "Look for a print inside a loop that never ends.",
    ),
    "disk": (
        "Your code wrote more than {disk_mb} MB of files (--disk-mb).",
        "Look for a write inside a loop that never ends.",
    ),
    "input": (
        "Your code kept asking for input after the input had ended.",
        "input() raises EOFError at the end of input. A bare `except:` hides that.",
    ),
    "exit": ("Your code ended the program.", _ENDS),
    "crash": (
        "Your code crashed Python itself.",
        "Look for recursion that never ends.",
    ),
    "garbled": (
        "Your code interfered with the checker's connection to it.",
        "Use print() for output, and leave files that you did not open alone.",
    ),
}
# The first pattern to match "Type: message" gives the advice.
_ADVICE = {
    r"^SyntaxError: '\w+' outside": "This line is not indented far enough to be inside "
    "its function or loop.",
    r"^(Indentation|Tab)Error": "Python cannot read this file until the lines of each "
    "block start with the same number of spaces.",
    r"^SyntaxError: invalid (non-printable )?character": "Type this character again. Text "
    "copied from a page or a document can hold curly quotes and other look-alikes.",
    r"^SyntaxError.*meant '=='": "One = stores a value, and two compare.",
    r"^SyntaxError": "Python cannot read this file. Look at this line and the one above "
    "for a missing colon, bracket or quote.",
    r"takes (\d+) positional arguments? but \d+ (was|were) given": "Compare the def line "
    "with the brief. A method's first parameter must be self.",
    r"missing 1 required positional argument: 'self'": "A class is being used in place of "
    "an object. Brackets after a class's name make an object of it.",
    r"missing \d+ required positional": "This call gives fewer values than the def asks "
    "for. Or was the object made without brackets after its class's name?",
    r"'(function|method|builtin_function_or_method)'": "A function or method is used in "
    "place of its result. It is called only if brackets follow its name.",
    r"returned non-iterator": "__iter__ must hand over the items one by one, with yield.",
    r"'NoneType'": "Something on this line is None. Is a return missing, or is "
    "there a case (empty, one item, the last one) that the code does not expect?",
    r"concatenate str|unsupported operand.*'str'": "A string and a number cannot be "
    "added. Use an f-string, or str().",
    r"(__str__|__repr__) returned non-string": "__str__ must return the text, not print it.",
    r"name '(true|false|none|null)' is not": "Python writes True, False and None.",
    r"^UnboundLocalError": "This variable is read before it is given a value. If it is "
    "a field, it needs `self.` in front.",
    r"^RecursionError": "A function keeps calling itself. In a property, use the private "
    "field, not the property's own name.",
    r"^IndexError: .*index out of range": "Positions run from 0 to one less than the "
    "length, and this one is past the end.",
    r"^EOFError": "The program asked for input when there was none to give.",
    r"^ModuleNotFoundError": "Only Python's own modules and the files handed in can be imported.",
    r"^(Permission|OS)Error": "Graded code may use files in its own folder only, and "
    "cannot use the network or start programs.",
    r"object is not callable": "Brackets follow something that is not a function. Does a "
    "field have the same name as a method, or is it a property?",
}


def explain_stop(
    stopped: Stopped, files: Mapping[str, str], limits: Limits, cpu: float, kb: float
) -> Finding:
    """`cpu` and `kb` are what this call was allowed, which may be under the limits."""
    summary, rule = _STOPS[stopped.reason]
    values = {name: number(value) for name, value in vars(limits).items()}
    frames = _own(stopped.frames, files)
    place = frames[-1] if frames else None
    if stopped.reason in ("cpu", "memory"):
        place = _running_loop(frames[::-1], files) or place
    elif stopped.reason == "output":  # inner loops print too, and end
        place = _running_loop(frames, files) or place
    summary = summary.format(cpu=number(cpu), kb=number(kb), **values)
    return Finding(
        Kind.LIMIT, summary, rule, place, frames=frames, code=Code(stopped.reason)
    )


def _running_loop(frames: tuple[Place, ...], files: Mapping[str, str]) -> Place | None:
    """The `while` in the first frame that has one. Its body's line is a matter of chance."""
    for frame in frames:
        depth = float("inf")
        lines = files[frame.file].split("\n")[: frame.line]
        for index in reversed(range(len(lines))):
            code = lines[index].lstrip()
            indent = len(lines[index]) - len(code)
            if code and not code.startswith("#") and indent < depth:
                depth = indent
                if code.startswith("while"):
                    return replace(frame, line=index + 1)
    return None


def explain_error(error: Raised, files: Mapping[str, str], of: Assignment) -> Finding:
    """`files` are the student's own."""
    return replace(
        _explain(error, files, of), code=Code.EXCEPTION, exception=error.type
    )


def _explain(error: Raised, files: Mapping[str, str], of: Assignment) -> Finding:
    frames = _own(error.frames, files)
    place = frames[-1] if frames else None
    if error.type == "NotImplementedError" and place:
        summary = f"{place.function or place.file} is not written yet."
        rule = "Replace `raise NotImplementedError` with your code."
        return Finding(Kind.UNFINISHED, summary, rule, place, frames=frames)
    if error.type == "ModuleNotFoundError" and (file := f"{error.name}.py") in of.files:
        return Finding(
            Kind.UNFINISHED,
            f"{file} is missing.",
            "Use exactly this name.",
            Place(file),
        )
    if error.type == "SystemExit":
        return Finding(Kind.LIMIT, *_STOPS["exit"], place, frames=frames)
    summary = f"{error.type}: {error.message}".removesuffix(": ")
    rule = next((text for key, text in _ADVICE.items() if re.search(key, summary)), "")
    finding = Finding(Kind.ERROR, summary, rule, place, frames=frames)
    return finding if rule else suggest_name(finding, error, files, of.provided)


def _own(frames: tuple[Place, ...], files: Mapping[str, str]) -> tuple[Place, ...]:
    """The student's frames. <module> and <genexpr> mean nothing to a beginner."""
    return tuple(
        (
            replace(frame, function="")
            if frame.function.startswith("<") and frame.function != "<module>"
            else frame
        )
        for frame in frames
        if frame.file in files
    )
