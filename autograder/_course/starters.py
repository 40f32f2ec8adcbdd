"""Cut the answers out of a solution's file, leaving the student's starter."""

import ast
import re

from autograder._course.assignment import STUBS, Assignment
from autograder._errors import UserError

BEGIN = "### BEGIN SOLUTION"
END = "### END SOLUTION"
# Anything that somebody may have meant as a marker. Passing one over would leak.
_NEAR_MARKER = re.compile(
    r"#\W*((begin|start|end|stop)\w*[\W_]*(of\W*)?sol[un]"
    r"|sol\w*[\W_]*(begin|start|end)|\w+[\W_]*solutions?\W*$)"
    r"|^\W*(begin|end)[\W_]*solution\W*$|###\W*(begin|end)",
    re.IGNORECASE,
)


def starter_files(assignment: Assignment) -> dict[str, str]:
    """The files that the student writes, as they are handed out."""
    if assignment.notebooks:  # which only `grade build` makes, as that needs nbformat
        built = (assignment.starter / name for name in assignment.notebooks)
        return {
            p.name: p.read_text("utf-8", "replace") if p.exists() else "" for p in built
        }
    solution = assignment.read_solution(assignment.files)
    stubs = written_stubs(assignment)
    return {
        name: (
            stubs[name]
            if name in stubs
            else cut(source, str(assignment.solution / name))
        )
        for name, source in solution.items()
    }


def written_stubs(assignment: Assignment) -> dict[str, str]:
    paths = {name: assignment.folder / STUBS / name for name in assignment.files}
    return {
        n: p.read_text("utf-8-sig", "replace") for n, p in paths.items() if p.is_file()
    }


def provided_files(assignment: Assignment) -> dict[str, str]:
    """The files that are handed out whole, and so must hold no solution."""
    provided = assignment.read_solution(assignment.provided)
    for name, source in provided.items():
        if name.endswith(".py") and regions(source, str(assignment.solution / name)):
            raise UserError(
                f"{assignment.solution / name} is provided, so it is handed out whole, "
                "but it has solution markers. List it in a part's files instead."
            )
    return provided


def provided_bytes(assignment: Assignment) -> dict[str, bytes]:
    """The same files exactly as they were saved, since some may not be text."""
    provided_files(assignment)
    return assignment.solution_bytes(assignment.provided)


def regions(source: str, path: str) -> list[tuple[int, int]]:
    """The line numbers of each pair of markers."""
    found = []
    begin = 0
    for number, line in enumerate(source.split("\n"), 1):
        if line.strip() == BEGIN and not begin:
            begin = number
        elif line.strip() == END and begin:
            found.append((begin, number))
            begin = 0
        elif _NEAR_MARKER.search(line):
            raise UserError(
                f"{path}, line {number}: {line.strip()!r} looks like a solution marker, "
                f"but the next marker must be exactly {END if begin else BEGIN!r}, "
                "on a line of its own."
            )
    if begin:
        raise UserError(f"{path}, line {begin}: this marker has no {END!r} after it.")
    return found


def cut(source: str, path: str) -> str:
    marked = regions(source, path)
    if not marked:
        raise UserError(
            f"{path} has no solution markers, so all of it would be handed out. "
            f"Put {BEGIN!r} and {END!r} around what the student writes."
        )
    functions = [
        node
        for node in ast.walk(_parse(source, path))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    lines = source.split("\n")
    for begin, end in reversed(marked):
        indent = lines[begin - 1].removesuffix(lines[begin - 1].lstrip())
        in_function = any(f.lineno < begin < (f.end_lineno or 0) for f in functions)
        stub = (
            "raise NotImplementedError"
            if in_function
            else "# Your own helpers can go here."
        )
        lines[begin - 1 : end] = [indent + stub]
    starter = "\n".join(lines)
    _parse(starter, f"{path} with its solutions cut out")
    return starter


def _parse(source: str, path: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None


def pytest_ini(assignment: Assignment) -> str:
    """What makes plain `pytest` run the public checks on a starter's folder."""
    return (
        f"[pytest]\ncardlab_assignment = {assignment.name}\n"
        "addopts = -p autograder._student.plugin --import-mode=importlib\n"
    )
