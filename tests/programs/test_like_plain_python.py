"""A program does in the runner what it does on plain Python, or its student is held."""

import os
import subprocess
import sys
import tomllib

import pytest
from kit import ROOT

from autograder._checks.proxy.failure import Failure
from autograder._checks.proxy.loading import Loader
from autograder._course.assignment import Assignment, Part
from autograder._limits import Limits, Options
from autograder._records import Finding, Kind, Outcome, Submission
from autograder._runner.sandbox import Sandbox
from autograder._scoring.needs_review import reasons_for_review

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.skipif(sys.platform != "linux", reason="some use signals"),
]
PROGRAMS = tomllib.loads((ROOT / "tests/comparison_programs.toml").read_text("utf-8"))
SCRIPT = ["main.py"]


def on_plain_python(program, folder):
    for name, text in program["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    done = subprocess.run(
        [sys.executable, *SCRIPT],
        cwd=folder,
        input="".join(f"{line}\n" for line in program.get("answers", ())).encode(),
        env={k: v for k, v in os.environ.items() if not k.startswith("PYTHON")},
        capture_output=True,
    )
    return done.stdout.decode(errors="replace"), done.returncode


def in_the_runner(work, program):
    """Its output and exit status, and the reasons for review if that fails a check."""
    step = {"script": SCRIPT, "fresh": True, "answers": program.get("answers", [])}
    try:
        reply, crash = work.run(step)
        output = "".join(piece.text for piece in reply.printed if not piece.typed)
        ending = output, 1 if crash else reply.value[0]
        finding = crash or Finding(Kind.WRONG, "It differs.", refusal=reply.refusal)
    except Failure as stop:
        ending, finding = stop.finding.summary, stop.finding
    return ending, reasons_for_review(
        work, [Outcome("t", "T", "all", 1, 0, finding=finding)]
    )


@pytest.fixture(scope="module", params=["fork", "portable"])
def loader(request, tmp_path_factory):
    part = Part("all", "All", 1, tuple(SCRIPT), (), False)
    folder = tmp_path_factory.mktemp("assignment")
    assignment = Assignment("any", "Any", folder, {"all": part}, (), 0, 0)
    options = Options(Limits(cpu_seconds=5), portable=request.param == "portable")
    with Sandbox(options) as sandbox:
        # A second run must not feel the first. Starting Python twice shows no more.
        yield Loader(assignment, sandbox, {}), 1 if options.portable else 2


@pytest.fixture(scope="module")
def expected():
    return {}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_does_the_same_or_is_held(name, loader, expected, tmp_path):
    loader, runs = loader
    program = PROGRAMS[name]
    if name not in expected:
        expected[name] = on_plain_python(program, tmp_path / "home")
    assert (expected[name][1] != 0) >= name.startswith("crash_")
    files = program["files"]
    sources = {n: text for n, text in files.items() if n.endswith(".py")}
    data = {n: text.encode() for n, text in files.items()}
    work = loader.load(Submission("s", "any", sources, data=data), unrepaired=SCRIPT)
    for _ in range(runs):
        outcome, reasons = in_the_runner(work, program)
        if not (reasons and program.get("may_hold")):
            assert outcome == expected[name]
