"""Say why an assignment cannot be done in a browser."""

import ast
from contextlib import suppress

from autograder._course.assignment import Assignment
from autograder._course.suites import read_tests
from autograder._errors import UserError
from autograder._text import listed

_LACKING = {
    "windows of its own": "tkinter turtle curses",
    "other processes": "subprocess multiprocessing",
    "threads": "threading _thread concurrent asyncio",
    "network connections": "socket socketserver ssl smtplib ftplib",
    "alarms": "signal",
}
_INSTEAD = "Leave out --web for the ordinary hand-out."


def require_suitable(assignment: Assignment) -> None:
    if packages := [name for name in assignment.packages if name != "pytest"]:
        raise UserError(
            f"{assignment.name} allows {listed(packages)}, but the page has only "
            f"Python's standard library. {_INSTEAD}"
        )
    files = assignment.solution_bytes((*assignment.files, *assignment.provided))
    if not assignment.keeps_tests:
        files |= read_tests(assignment, with_hidden=False).public_files
    for file in (name for name in files if name.endswith(".py")):
        modules = {m for m in _imported(files[file]) if f"{m}.py" not in files}
        for lack, names in _LACKING.items():
            for module in sorted(modules & set(names.split())):
                raise UserError(
                    f"{file} imports {module}, but Python in a browser has no "
                    f"{lack}. {_INSTEAD}"
                )


def _imported(source: bytes) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # `grade build` reports these
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.append(node.module or "")
    return {name.partition(".")[0] for name in names}
