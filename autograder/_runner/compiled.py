"""Compile the course's own code once, so that no child has to. Never a student's."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

from autograder._runner.child.bytecode import compile_file, compile_line, pack


def compiled_files(files: Mapping[str, str]) -> dict[str, str]:
    return {path: code for path in files if (code := _compiled(path, files[path]))}


@lru_cache(maxsize=100)
def _compiled(path: str, source: str) -> str:
    try:
        return pack(compile_file(path, source)) if path.endswith(".py") else ""
    except (SyntaxError, ValueError):  # the child will meet it, and say where
        return ""


def compiled_steps(requests: Iterable[Mapping[str, Any]]) -> str:
    steps = [(r["fresh"], _line(r["code"]), r["name"], r["answers"]) for r in requests]
    return pack(steps)


def _line(code: str) -> CodeType | str:
    try:
        return compile_line(code)
    except (SyntaxError, ValueError):
        return code
