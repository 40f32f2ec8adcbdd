"""What the page's buttons ask for. Each job gives a line that it "says", and its own keys."""

import base64
import contextlib
import io
import json
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import black
import pytest

from autograder._checks.api.check_plugin import CheckPlugin
from autograder._checks.goldens import Goldens
from autograder._course.assignment import BRIEF
from autograder._course.suites import read_tests
from autograder._course.work import listing
from autograder._diagnosis.causes import causes
from autograder._diagnosis.placing import marked_lines
from autograder._errors import UserError
from autograder._feedback.blocks.findings import progress_block
from autograder._feedback.blocks.kinds import Heading
from autograder._feedback.blocks.markup import editor_html
from autograder._files import write_file
from autograder._records import Finding, Submission
from autograder._runner.browser import BrowserRunner
from autograder._student.folder import open_assignment, read_work
from autograder._student.last_run import since_last_run
from autograder._student.newer_python import newer_python_notes
from autograder._student.own_run import OwnRun
from autograder._student.practice import practise
from autograder._student.progress import report, score_line
from autograder._student.second_hints import second_hint
from autograder._student.web.bringing_in import brought_in, new_file_name
from autograder._student.web.fitting import fitted
from autograder._student.web.games import play
from autograder._text import listed, printable

Files = Mapping[str, str]
Answer = dict[str, Any]
_OUR_TOOLS = ("black", "_black", "blib2to3", "click", "vermin")  # no test needs these
_UNUSED = (
    "cacheprovider capture faulthandler logging threadexception unraisableexception"
)


class Page:
    def __init__(
        self,
        handout: str,
        name: str,
        child: Any,
        say: Callable[[str], None],
    ) -> None:
        self._assignment, self._provided = open_assignment(Path(handout), name)
        self._folder = Path(handout).with_name("mine")
        self._handout, self._say = Path(handout), say
        suite = read_tests(self._assignment, with_hidden=False).public
        runners = [suite["runner"]] if suite else []
        if self._assignment.student_tests:
            runners.append("pytest")
        packages = []
        if self._assignment.packages or "pytest" in runners:
            tools = Path(pytest.__file__).parents[1].iterdir()
            packages = [str(p) for p in tools if not p.name.startswith(_OUR_TOOLS)]
        self._runner = BrowserRunner(
            child,
            self._assignment.limits,
            packages,
            runners,
            lambda: say(
                "Still checking. Some of your code never ends, so this is slow."
            ),
        )
        sys.path.insert(0, str(self._assignment.checks))  # for the checks' own helpers

    def answer(self, job: str, values: str) -> str:
        try:
            return json.dumps(getattr(self, f"_{job}")(**json.loads(values)))
        except UserError as error:
            return json.dumps({"says": printable(str(error))})

    def _ready(self, files: Files) -> Answer:
        """Do now what would slow the first check."""
        self._pytest("--collect-only")
        black.format_str("warm = up\n", mode=black.Mode())
        return {"says": "Ready. Press Check when you want to know how you are doing."}

    def _check(self, files: Files, last: str) -> Answer:
        self._say("Checking…")
        self._saved(files)
        run = self._pytest()
        record = None
        with contextlib.suppress(ValueError):
            record = json.loads(last)
        result = run.result
        news, record = since_last_run(record, result)
        hint = second_hint(result, record, self._assignment)
        notes = newer_python_notes(files, self._assignment.python)
        # On a tablet, the parts' marks would push what to fix out of sight.
        blocks = [
            *report(
                run.work,
                result,
                (),
                ran_all=True,
                news=news,
                hint=hint,
                practise_by="press Try my tests",
                parts=False,
            ),
            Heading("Each part"),
            progress_block(result),
        ]
        first = next((cause.finding for cause in causes(result)), None)
        return {
            "says": f"{score_line(run.work, result, ran_all=True)}.",
            "html": editor_html(blocks, files),
            "place": first and _lines_to_mark(first, files),
            "warnings": notes,
            "record": json.dumps(record),
        }

    def _pytest(self, *options: str) -> OwnRun:
        checks, goldens = str(self._assignment.checks), Goldens(self._assignment)
        opened = self._folder, self._assignment, self._provided
        run = OwnRun(opened, self._runner, goldens)
        settings = Path(__file__).parents[2] / "_scoring" / "pytest.ini"
        arguments = [
            *(checks, "-c", str(settings), "--rootdir", checks, "--confcutdir", checks),
            *("--disable-plugin-autoload", "--tb=no", "-qq", *options),
            *(f"-pno:{name}" for name in _UNUSED.split()),
        ]
        chatter = io.StringIO()
        with contextlib.redirect_stdout(chatter), contextlib.redirect_stderr(chatter):
            ending = pytest.main(arguments, [CheckPlugin(goldens, secret=""), run])
        if ending not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            raise UserError(f"The checks could not run: {chatter.getvalue()[-300:]}")
        return run

    def _practise(self, files: Files) -> Answer:
        self._say("Trying your tests on small faults. This takes a while…")
        brief = (self._handout / BRIEF).read_text("utf-8", "replace")
        work = self._saved(files)
        blocks, _ = practise(
            work, self._assignment, self._provided, self._runner, brief
        )
        assert isinstance(blocks[0], Heading)
        return {"says": f"{blocks[0].text}.", "html": editor_html(blocks, files)}

    def _play(self, files: Files, **game: Any) -> Answer:
        self._say("Running…")
        work = self._saved(files)
        return play(self._runner, work, self._provided, **game)

    def _tidy(self, files: Files) -> Answer:
        tidied: dict[str, str] = {}
        unread = []
        for name in (name for name in files if name.endswith(".py")):
            try:
                text = black.format_str(files[name], mode=black.Mode())
            except Exception:  # black has several ways to say that it cannot read it
                unread.append(name)
            else:
                tidied |= {name: text} if text != files[name] else {}
        says = [f"Formatted {listed(tidied)}."] if tidied else []
        if unread:
            says.append(
                f"Cannot format {listed(unread)}, because of a syntax error. "
                f"To see it, press Check, or run: python {unread[0]}"
            )
        return {
            "says": " ".join(says) or "Your files are tidy already.",
            "files": tidied,
        }

    def _unpack(
        self, files: Files, name: str, data: str, starter: list[tuple[str, str]]
    ) -> Answer:
        """`data` is a data: URL."""
        content = base64.b64decode(data.rpartition(",")[2] if "," in data else "")
        found, notes = brought_in(name, content, self._assignment)
        found, warnings = fitted(found, content, self._assignment.name, dict(starter))
        says = " ".join([f"Brought in {listing(found)}.", *notes])
        return {
            "says": printable(says),
            "files": found,
            "warnings": [printable(warning) for warning in warnings],
        }

    def _add(self, files: Files, name: str) -> Answer:
        name = new_file_name(name, files, self._assignment)
        return {"says": f"Added {name}.", "name": name}

    def _saved(self, files: Files) -> Submission:
        shutil.rmtree(self._folder, ignore_errors=True)
        for name, text in files.items():
            write_file(self._folder / name, text)
        return read_work(self._folder, self._assignment)


def _lines_to_mark(finding: Finding, files: Files) -> tuple[str, int, int] | None:
    """Return a file, and the first and the last line. Line 0 marks nothing."""
    if not finding.place:
        return None
    lines = marked_lines(finding, files) or range(1)
    return finding.place.file, lines[0], lines[-1]
