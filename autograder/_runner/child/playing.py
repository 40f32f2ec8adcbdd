"""Run a `python ...` command for a student who types its answers on a web page.

A page cannot wait for a key in the middle of a program. So the program runs until it
wants an answer that it has not got, and is later run again with one more.
"""

import code
import os
import random
import runpy
import site
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

from .console import Console
from .exceptions import Frames, describe_stop, is_out_of_memory
from .messages import Send
from .surroundings import Clocks


class Terminal(Console):
    def __init__(self, send: Send, output_kb: float, home: Path) -> None:
        super().__init__(output_kb * 1024, self.stop)
        self._send, self._home, self._end = send, home, os._exit
        self._unread: list[tuple[str, int, str]] = []  # the place of a syntax error

    def run(self, command: list[str], answers: list[str | None]) -> NoReturn:
        """`command` is what follows `python`. An answer of None ends the input."""
        self._has_ended = None in answers
        self._given = self._files()
        self.reset({str(self._home / p.name): p.name for p in self._home.glob("*.py")})
        self.begin_step([each for each in answers if each is not None], importing=False)
        sys.stderr = sys.stdout
        sys.path.insert(0, str(self._home))
        site.setquit()
        random.seed()  # it was imported before this memory was copied
        vars(time)["sleep"] = Clocks().move_on  # or each answer would wait again
        vars(os).update(system=lambda command: 0, _exit=lambda status: self.stop(""))
        try:
            self._start(command)
        except SystemExit as ending:
            if not isinstance(ending.code, int | None):
                print(ending.code)
        except BaseException as error:
            frames = list(traceback.walk_tb(error.__traceback__))
            if is_out_of_memory(error):
                self.stop("memory", frames)
            self._print_traceback(error)
            if isinstance(error, SyntaxError) and (
                file := self._own_files.get(error.filename or "")
            ):
                self._unread = [(file, error.lineno or 0, "")]
            self.stop("exception", frames)
        self.stop("")

    def _start(self, command: list[str]) -> None:
        match command:
            case []:
                code.interact("", local={"__name__": "__main__"}, exitmsg="")
            case ["-c", source, *arguments]:
                sys.argv = ["-c", *arguments]
                exec(source, {"__name__": "__main__"})
            case ["-m", module, *_]:
                sys.argv = command[1:]
                runpy.run_module(module, run_name="__main__", alter_sys=True)
            case [file, *_]:
                sys.argv = command
                runpy.run_path(str(self._home / file), run_name="__main__")

    def _print_traceback(self, error: BaseException) -> None:
        step = error.__traceback__
        while step and step.tb_frame.f_code.co_filename not in self._own_files:
            step = step.tb_next
        text = "".join(traceback.format_exception(error.with_traceback(step)))
        self.show(text[-10_000:].encode(errors="replace"))

    def _files(self) -> set[tuple[Path, float]]:
        return {(p, p.stat().st_mtime) for p in self._home.rglob("*") if p.is_file()}

    def _written(self) -> dict[str, str]:
        """The start of each of the first few files that the program wrote."""
        written = {}
        for path, _ in sorted(self._files() - self._given)[:5]:
            with path.open(encoding="utf-8", errors="replace") as file:
                written[path.relative_to(self._home).as_posix()] = file.read(2000)
        return written

    def _type(self) -> bytes:
        if not (self._answers or self._has_ended):
            self.stop("waiting")
        return super()._type()

    def stop(self, reason: str, frames: Frames | None = None) -> NoReturn:
        self._send({})  # from here on, reading the clock is no part of the game
        ending = describe_stop(reason, frames, self.halfway, self._own_files)
        ending["frames"] += self._unread
        self._send(ending | {"printed": self.take(), "written": self._written()})
        self._end(0)
