"""Compile code. The grader does it once for its own, which saves every child the time.

Bytecode only ever travels to a child, never from one.
"""

import functools
import marshal
from types import CodeType
from typing import Any


@functools.lru_cache(maxsize=500)
def compile_line(code: str) -> CodeType:
    try:
        return compile(code, "<check>", "eval", dont_inherit=True, optimize=0)
    except SyntaxError:
        return compile_file("<check>", code)


def compile_file(path: str, source: Any) -> CodeType:
    code: CodeType = compile(source, path, "exec", dont_inherit=True, optimize=0)
    return code


def pack(value: Any) -> str:
    return marshal.dumps(value).hex()


def unpack(text: str) -> Any:
    return marshal.loads(bytes.fromhex(text))
