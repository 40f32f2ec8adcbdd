"""Run a suite as its author does, outside the sandbox. Only staff's own code gets here."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from autograder._course.suites import Settings, runnable
from autograder._files import Files, as_bytes, write_new_folder

_LONGEST = 900  # seconds
_PLACE = re.compile(r'File "<home>([^"]+)", line (\d+)|^(\S+\.py):(\d+): in ', re.M)
_EXCEPTION = re.compile(r"^(?:E\s+)?([\w.]*(?:Error|Exception|Exit|Failed)\b.*)", re.M)


class PlainTest(msgspec.Struct):
    key: str  # the runner's own name for it
    verdict: str
    why: str = ""  # a traceback
    score: float = 0  # these two are from gradescope-utils
    weight: float | None = None


class PlainRun(msgspec.Struct):
    tests: list[PlainTest] = []
    errors: list[str] = []  # tracebacks from outside any test
    crashed: bool = False  # the runner itself did not reach its end
    modules: dict[str, str] = {}  # unittest: each file of tests, and its name
    path: list[str] = []
    uses: list[str] = []  # pytest: marks, and the modules of fixtures
    read: list[str] = []
    buffer: bool = False
    gradescope: bool = False
    visibility: str = ""  # of tests that do not give their own
    post_processor: bool = False


def run_plainly(settings: Settings, script: str, files: Files) -> PlainRun:
    """`script` is the file that starts the tests, if the author has one."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        home, request, answer = root / "home", root / "request", root / "answer"
        write_new_folder(home, runnable({n: as_bytes(d) for n, d in files.items()}))
        for name in files:
            if as_bytes(files[name]).startswith(b"#!"):  # a test may run ./program.py
                (home / name).chmod(0o755)
        request.write_text(json.dumps([settings, script]), encoding="utf-8")
        observer = Path(__file__).with_name("observer.py")
        try:
            said = subprocess.run(
                [sys.executable, observer, request, answer],
                cwd=home,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                timeout=_LONGEST,
            ).stderr.decode(errors="replace")
        except subprocess.TimeoutExpired:
            said = f"It had not ended after {_LONGEST} seconds."
        run = PlainRun(crashed=True)
        if answer.exists():
            run = msgspec.convert(json.loads(answer.read_bytes()), PlainRun)
    if run.crashed and not run.errors:
        run.errors = [said[-2000:] or "It ended Python."]
    run.errors = [text.replace(f"{home}{os.sep}", "<home>") for text in run.errors]
    for test in run.tests:
        test.why = test.why.replace(f"{home}{os.sep}", "<home>")
    return run


def _environment() -> Mapping[str, str]:
    """A test that runs `python` gets this one."""
    kept = {n: v for n, v in os.environ.items() if not n.startswith("PYTEST_")}
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    fixed = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "Agg"}
    return kept | fixed | {"PATH": path}


def in_brief(traceback: str) -> str:
    """Return its last exception, and the last place in the author's own files."""
    lines = _EXCEPTION.findall(traceback) or traceback.strip().splitlines() or [""]
    if fixture := re.search(r"fixture '\w+' not found", traceback):
        return f"pytest says: {fixture[0]}. Install the plugin that has it."
    if example := re.search(r"Failed example:\n(.*?)(\n-{9}|\Z)", traceback, re.S):
        return " ".join(example[1].split())
    places = [(a or c, b or d) for a, b, c, d in _PLACE.findall(traceback)]
    own = [place for place in places if not re.match(r"[./]|\w:", place[0])]
    where = " ({}, line {})".format(*own[-1]) if own else ""
    return str(lines[-1]).replace("<home>", "").strip()[:400] + where
