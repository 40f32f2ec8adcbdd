"""Let a test run a script with subprocess, although no process may be started.

The script runs in this process, with its own streams and imports, once the test first
waits for it or reads from it. So a test cannot answer what the script has printed.
"""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
import traceback
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self
from unittest import mock

from ..scripts import run_script
from .progress import Progress

_PYTHON = re.compile(r"(py|python[\d.]*)(\.exe)?")
_HARMLESS_FLAGS = ("-u", "-B", "-3")


@contextlib.contextmanager
def scripts_run_here(progress: Progress) -> Iterator[None]:
    real_popen, real_system = subprocess.Popen, os.system

    def wanted(command: Any, is_shell: bool) -> list[str] | None:
        """The words after `python`, if a test is asking to run it."""
        stack = traceback.walk_stack(sys._getframe())
        if any(frame.f_code.co_filename in progress.own for frame, _ in stack):
            return None
        given = [command] if isinstance(command, str | Path) else command
        words = [str(word) for word in given]
        words = shlex.split(words[0]) if is_shell else words
        if is_shell and {"|", "&&", ";"} & set(words):
            return None
        if words[0].endswith(".py"):
            return words
        if not (words[0] == sys.executable or _PYTHON.fullmatch(Path(words[0]).name)):
            return None
        while words[1:] and words[1] in _HARMLESS_FLAGS:
            del words[1]
        return words[1:] or None

    class Popen(real_popen):  # type: ignore[misc, valid-type]
        def __new__(cls, args: Any, *more: Any, **options: Any) -> Any:
            if words := wanted(args, options.get("shell", False)):
                return _Script(progress, args, words, options)
            return real_popen(args, *more, **options)

    def system(command: str) -> int:
        if words := wanted(command, True):
            return _Script(progress, command, words, {"shell": True}).wait() << 8
        return real_system(command)

    with (
        mock.patch.object(subprocess, "Popen", Popen),
        mock.patch.object(os, "system", system),
    ):
        yield


class _Kept(io.BytesIO):
    """Its contents outlast whatever closes it."""

    def close(self) -> None:
        pass


class _Pipe(io.RawIOBase):
    """What the script has written. Reading it runs the script."""

    def __init__(self, script: "_Script", written: _Kept) -> None:
        self._script, self._written, self._position = script, written, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._script.wait()
        self._written.seek(self._position)
        self._position += (count := self._written.readinto(buffer))
        return count


class _Script:
    """As much of subprocess.Popen as tests use."""

    pid = 0

    def __init__(
        self, progress: Progress, args: Any, words: list[str], options: dict[str, Any]
    ) -> None:
        self.args, self.returncode = args, None
        self._progress, self._words, self._options = progress, words, options
        self._typed, self._output, self._errors = _Kept(), _Kept(), _Kept()
        if options.get("stderr") == subprocess.STDOUT:
            self._errors = self._output
        self._is_text = any(
            map(options.get, ("text", "universal_newlines", "encoding"))
        )
        self.stdin = self._pipe("stdin", self._typed)
        self.stdout = self._pipe("stdout", io.BufferedReader(_Pipe(self, self._output)))
        self.stderr = self._pipe("stderr", io.BufferedReader(_Pipe(self, self._errors)))
        if hasattr(options.get("stdin"), "fileno"):
            with open(options["stdin"].fileno(), "rb", closefd=False) as file:
                self._typed.write(file.read())
        if self.stdin is None:  # there is nothing more to wait for
            self.wait()

    def _pipe(self, name: str, stream: Any) -> Any:
        if self._options.get(name) != subprocess.PIPE:
            return None
        return _text(stream, newline=None) if self._is_text else stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.wait()

    def communicate(
        self, input: Any = None, timeout: float | None = None
    ) -> tuple[Any, Any]:
        if input:
            self.stdin.write(input)
        self.wait(timeout)
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: float | None = None) -> int:
        self._progress.note_timeout(timeout or 0)
        if self.returncode is None:
            with contextlib.chdir(self._options.get("cwd") or "."):
                self.returncode = self._redirected()  # type: ignore[assignment]
        return self.returncode or 0

    poll = wait

    def kill(self) -> None:
        """It has either ended already, or not begun."""

    terminate = kill

    def _redirected(self) -> int:
        words, target = self._words, None
        if self._options.get("shell"):
            if "<" in words[:-1]:
                at = words.index("<")
                self._typed = _Kept(Path(words[at + 1]).read_bytes())
                del words[at : at + 2]
            if ">" in words[:-1]:
                at = words.index(">")
                target = Path(words[at + 1])
                del words[at : at + 2]
        status = self._in_its_own_world()
        if target:
            target.write_bytes(self._output.getvalue())
        elif hasattr(self._options.get("stdout"), "fileno"):
            with open(self._options["stdout"].fileno(), "wb", closefd=False) as file:
                file.write(self._output.getvalue())
        return status

    def _in_its_own_world(self) -> int:
        self._typed.seek(0)
        ours = _imported_from(self._progress.home)
        for name in ours:
            del sys.modules[name]
        environment = self._options.get("env")
        with (
            mock.patch.multiple(
                sys,
                stdin=_text(self._typed, newline=None),
                stdout=_text(self._output),
                stderr=_text(self._errors),
                argv=[],
                path=[str(Path.cwd()), *sys.path],
            ),
            mock.patch.dict(os.environ, environment or {}),
        ):
            try:
                return self._status()
            finally:
                for name in _imported_from(self._progress.home):
                    del sys.modules[name]
                sys.modules.update(ours)

    def _status(self) -> int:
        first, *rest = self._words
        try:
            if first == "-c":
                code = compile(rest[0], "<string>", "exec", dont_inherit=True)
                return run_script(code, Path("-c").resolve(), [first, *rest[1:]])
            if first == "-m":
                spec = find_spec(rest.pop(0))
                first = str(spec and spec.origin)
            path = Path(first).resolve()
            if not path.is_file():
                print(f"python: can't open file {first!r}", file=sys.stderr)
                return 2
            code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
            return run_script(code, path, [first, *rest])
        except Exception as error:
            # If the test then fails, the crash says more than the missing output does.
            self._progress.note_error(error, as_is=True)
            traceback.print_exception(error)
            return 1


def _text(stream: Any, newline: str | None = "\n") -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, "utf-8", newline=newline, write_through=True)


def _imported_from(home: Path) -> dict[str, Any]:
    return {
        name: module
        for name, module in sys.modules.items()
        if (getattr(module, "__file__", None) or "").startswith(f"{home}{os.sep}")
    }
