"""Describe a failed assertion as plain facts, for diagnosis to put in words."""

import linecache
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FrameType

from ..messages import Assertion

_LONGEST_VALUE, _LONGEST_TEXT = 400, 2000
_MOST_LINES = 60
_Steps = list[tuple[FrameType, int]]


def is_assertion(
    error: BaseException, own: Mapping[str, str], known: Mapping[str, str]
) -> bool:
    """Whether a test found something wrong. A student's own `assert` is an error."""
    steps = list(traceback.walk_tb(error.__traceback__))
    if _is_timeout(steps):
        return True
    if isinstance(error, StopIteration):
        return bool(_who_asked(steps, own))
    files = [f.f_code.co_filename for f, _ in steps if f.f_code.co_filename in known]
    is_failure = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
    return is_failure and not (files and files[-1] in own)


def describe_assertion(
    error: BaseException, own: Mapping[str, str], known: Mapping[str, str]
) -> Assertion:
    steps = list(traceback.walk_tb(error.__traceback__))
    facts: Assertion = {"text": text_of(error)}
    in_tests = [
        (frame, line)
        for frame, line in steps
        if frame.f_code.co_filename in known and frame.f_code.co_filename not in own
    ]
    if in_tests:
        frame, line = in_tests[0]
        facts["lines"] = _source(frame, frame.f_code.co_firstlineno, line)
        frame, line = in_tests[-1]
        facts["statement"] = _source(frame, line, line).strip()
    if _is_timeout(steps):
        return facts | {"assertion": "timeout"}
    if isinstance(error, StopIteration):
        asker = _who_asked(steps, own)
        return facts | {"text": f"{asker}, asked again after the test's last answer"}
    if facts["text"].startswith("DID NOT RAISE"):
        return facts | {"assertion": "raises"}
    if in_tests and steps[-1] == in_tests[-1]:  # raised by the test's own line
        is_assert = facts["statement"].startswith("assert")
        return facts | {"assertion": "assert" if is_assert else ""}
    return facts | _unittest_call(steps)


def shown(value: object) -> str:
    return _cut_short(repr, value, _LONGEST_VALUE)


def text_of(value: object) -> str:
    return _cut_short(str, value, _LONGEST_TEXT)


def _cut_short(show: Callable[[object], str], value: object, most: int) -> str:
    try:
        text = show(value)
    except Exception:  # it has run the student's code
        text = f"<{type(value).__name__} object>"
    return text if len(text) <= most else text[:most] + "..."


def _unittest_call(steps: _Steps) -> Assertion:
    """The outermost of unittest's assert methods, and its arguments."""
    for frame, _ in steps:
        code, variables = frame.f_code, frame.f_locals
        if frame.f_globals.get("__name__") != "unittest.case":
            continue
        context = variables.get("self") if code.co_name == "__exit__" else None
        if expected := getattr(context, "expected", None):
            name = getattr(expected, "__name__", None) or shown(expected)
            kind = "Warns" if "Warns" in type(context).__name__ else "Raises"
            regex = "Regex" if getattr(context, "expected_regex", None) else ""
            return {"assertion": f"assert{kind}{regex}", "values": [name]}
        is_assert = code.co_name.startswith("assert") or code.co_name == "fail"
        if is_assert and not code.co_name.startswith(("assertRaises", "assertWarns")):
            names = code.co_varnames[1 : code.co_argcount]
            names = names[: names.index("msg")] if "msg" in names else names
            message = variables.get("msg")
            return {
                "assertion": code.co_name,
                "values": [shown(variables.get(name)) for name in names],
                "message": _own_words(message, frame),
            }
    return {}


def _own_words(message: object, frame: FrameType) -> str:
    """Some methods replace their `msg` with their own words, and then the author's."""
    text = "" if message is None else text_of(message)
    standard = frame.f_locals.get("standardMsg") or frame.f_locals.get("standard_msg")
    if standard and text.startswith(str(standard)):
        return text.removeprefix(str(standard)).removeprefix(" : ")
    for truth in (" is not true", " is not false"):
        text = text.partition(truth)[2].removeprefix(" : ") if truth in text else text
    return text


def _is_timeout(steps: _Steps) -> bool:
    """Whether the test's own alarm raised it."""
    return any(frame.f_code.co_name == "_ring_alarm" for frame, _ in steps)


def _who_asked(steps: _Steps, own: Mapping[str, str]) -> str:
    """The student's line, if the steps end in a test's stand-in for input()."""
    files = [(frame.f_code.co_filename, line) for frame, line in reversed(steps)]
    if not files or files[0][0] in own:
        return ""
    asking = (f"{Path(f).name}, line {line}" for f, line in files if f in own)
    return next(asking, "")


def _source(frame: FrameType, first: int, last: int) -> str:
    """The lines from the first to the end of the statement that starts at the last."""
    code = frame.f_code
    ends = [end for start, end, *_ in code.co_positions() if start == last and end]
    lines = linecache.getlines(code.co_filename)[first - 1 : max(ends, default=last)]
    if len(lines) > _MOST_LINES:
        lines[1 : 1 - _MOST_LINES] = []
    return "".join(line[:_LONGEST_VALUE] for line in lines)
