"""Take one step beside the student's code, and report what happened."""

import contextlib
import functools
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from types import CodeType
from typing import NoReturn, cast

from .allowed import AllowedPackages
from .console import Console
from .edited_imports import EditedImports
from .exceptions import Frames, describe_exception, describe_stop, is_out_of_memory
from .forbidden import find_forbidden
from .guard import Guard
from .messages import Event, Reply, Request, Send, Setup, Step, Suite
from .names import LAST_EXCEPTION
from .observing import observe
from .repeating import rerun
from .scripts import draws, require_readable, run_script, written_files
from .suites import RUNNERS_MODULES, run_suite
from .suites.forgeries import find_forgeries
from .suites.progress import Progress
from .surroundings import Surroundings
from .values import Variables
from .watching import watch

_JOBS: dict[str, Callable[..., object]] = {
    "forgeries": find_forgeries,
    "forbidden": find_forbidden,
    "observe": observe,
    "written": written_files,
    "draws": draws,
}


class Interpreter:
    def __init__(
        self,
        send: Send,
        output_kb: float,
        packages: AllowedPackages,
        *,
        is_confined: bool,
    ) -> None:
        self._send = send
        self._packages = packages
        self._end = os._exit
        self._is_confined = is_confined
        self._in_script = False
        self._whole_suite: Suite | None = None  # that this request asks for
        self._asked_about: set[str] = set()  # methods, by the check being repeated
        self._home = Path.cwd()
        self._console = Console(output_kb * 1024, self.stop)
        self._spare = bytes(4 * 2**20)  # given up to report that memory has run out

    def _set_up(self, setup: Setup) -> None:
        self._imports = EditedImports(
            self._home,
            {**setup, "kept": self._packages.files, "runners": RUNNERS_MODULES},
        )
        self._guard = Guard(
            self._home,
            self._imports.own,
            self._packages.paths,
            refuses=not self._is_confined,
        )
        if setup:
            self._guard.watch()
        self._surroundings = Surroundings(self._console, self._guard, self._exit)

    def run(self, request: Request) -> Reply:
        if "setup" in request:
            self._set_up(request["setup"])
        self._in_script = "script" in request
        self._imports.edit = request.get("edit")
        if "rerun" in request:
            own = self._imports.own
            return cast(Reply, rerun(request["rerun"], self._step, self._console, own))
        if "watch" in request:
            return watch(request["watch"], self._step, self._console, self._imports.own)
        if "checks" in request:
            return {"answers": [self._run_all(*check) for check in request["checks"]]}
        self._whole_suite = request.get("suite")
        reply = self._step(request, brief=False)
        self._whole_suite = None
        return reply | {"printed": self._console.take()}

    def _run_all(
        self, steps: Sequence[Step], is_exact: bool, asked_about: Sequence[str]
    ) -> str:
        """Give only what two programs that behave alike would have in common.

        Spacing and exceptions' messages count only for a check that looks at them.
        """
        self._asked_about = set(asked_about)
        answers = []
        for step in steps:
            reply = self._step(step, brief=True)
            if reply["soiled"]:
                self.stop("exit")
            error = None
            if raised := reply.get("error"):
                message = raised["message"] if is_exact else ""
                error = raised["type"], raised["lineage"], message
            printed: object = (text := self._console.take_plain())
            if text and not is_exact:
                printed = [
                    words for line in text.split(b"\n") if (words := line.split())
                ]
            sharing = reply.get("shared"), reply.get("changed")
            answers.append((reply.get("value"), error, printed, sharing))
        return repr(answers)  # as text, in which 1 is not True

    def _step(self, step: Step, *, brief: bool) -> Reply:
        if step.get("fresh"):
            self._variables = Variables(self._asked_about if brief else None)
        if step.get("fresh") or "script" in step:
            self._surroundings.reset(step.get("seed", 0))
            self._imports.forget(repair="script" not in step)
            self._console.reset(None if brief else self._imports.own)
        answers, name = list(step.get("answers", ())), step.get("name", "")
        self._console.begin_step(answers, importing=step.get("importing", False))
        reply: Reply = {}
        namespace = self._variables.namespace
        variables = self._variables
        try:
            for file, data in step.get("files", {}).items():
                (self._home / file).parent.mkdir(parents=True, exist_ok=True)
                (self._home / file).write_bytes(bytes.fromhex(data))
            variables.let(step.get("let", {}))
            box = [self._value_of(step)]  # so that we can count who else holds it
            reply["value"] = variables.describe(namespace.get(name, box[0]), name)
            if shared := variables.share(box, reply["value"]):
                reply["shared"] = shared
        except BaseException as error:
            if is_out_of_memory(error):
                del self._spare
                self.stop("memory", traceback.walk_tb(error.__traceback__))
            self._guard.note_error(error)
            namespace[LAST_EXCEPTION] = error
            reply["error"] = describe_exception(error, self._imports.known)
        if changed := variables.changed():
            reply["changed"] = changed
        with contextlib.suppress(Exception):
            sys.stdout.flush()  # it may be a buffered stream of the student's
        reply["soiled"] = self._surroundings.has_new_threads
        if refusal := self._guard.take():
            reply["refusal"] = refusal
        return reply

    def _value_of(self, step: Step) -> object:
        if "script" in step:
            return self._script(step["script"])
        if self._whole_suite:
            run_suite(self._progress(self._whole_suite, self._tell))
            return None
        if "test" in step:
            return self._test(step["test"])
        if "job" in step:
            return _JOBS[step["job"]](*step["arguments"])
        return eval(_compile_line(step["code"]), self._variables.namespace)

    def _tell(self, event: Event, seconds: float) -> None:
        self._send({"event": event, "seconds": seconds})

    def _test(self, suite: Suite) -> object:
        """Return the report on the last test, or pass on the exception that it met."""
        run_suite(progress := self._progress(suite, lambda *_: None))
        if progress.last_error:
            raise progress.last_error
        return progress.last_report

    def _progress(self, suite: Suite, tell: Callable[[Event, float], None]) -> Progress:
        own, known = self._imports.own, self._imports.known
        given = {*known.keys() - own.keys(), *suite["files"]} - set(own.values())
        return Progress(suite, tell, self.stop, self._console, self._guard, own, given)

    def _script(self, argv: Sequence[str]) -> tuple[int, str, bool]:
        path = self._home / argv[0]
        require_readable(path)
        status = run_script(
            self._imports.compiled(str(path), path.read_bytes()), path, list(argv)
        )
        return self._ending(status)

    def _ending(self, status: int) -> tuple[int, str, bool]:
        """Its exit status, what it wrote to stderr, and whether it wanted more input."""
        errors = self._console.errors.decode(errors="replace")
        return status, errors, self._console.reads_past_end > 0

    def _exit(self, status: int) -> NoReturn:
        """Stands in for os._exit, which is a fair way to end a script."""
        if not self._in_script:
            self.stop("exit")
        value = self._variables.describe(self._ending(status), "")
        self._send({"value": value, "printed": self._console.take(), "exited": True})
        self._end(0)

    def stop(self, reason: str, frames: Frames | None = None) -> NoReturn:
        known = self._imports.known
        self._send(describe_stop(reason, frames, self._console.halfway, known))
        self._end(0)


@functools.lru_cache(maxsize=500)
def _compile_line(code: str) -> CodeType:
    try:
        return compile(code, "<check>", "eval", dont_inherit=True)
    except SyntaxError:
        return compile(code, "<check>", "exec", dont_inherit=True)
