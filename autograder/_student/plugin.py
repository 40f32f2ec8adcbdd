"""Loaded by a student's pytest.ini: run the public checks on this folder's work."""

import argparse
import shutil
import sys
from pathlib import Path

import pytest

from autograder._checks.api.check_plugin import CheckPlugin
from autograder._checks.goldens import Goldens
from autograder._course.assignment import BRIEF, Assignment
from autograder._errors import UserError
from autograder._feedback.blocks.text import WIDTH, styled_lines
from autograder._limits import Options
from autograder._runner.sandbox import Sandbox
from autograder._student.folder import open_assignment, read_work
from autograder._student.held_reports import HeldReports
from autograder._student.own_run import Opened, OwnRun
from autograder._student.practice import practise
from autograder._student.terminal import TerminalReport
from autograder._student.watch import WATCHED, watch
from autograder._text import printable

_OPENED = pytest.StashKey[Opened]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "cardlab_assignment", "the assignment whose checks run on this folder"
    )
    parser.addoption(
        "--replay", action="store_true", help="show the first failure step by step"
    )
    parser.addoption(
        "--step", action="store_true", help="step through it on a page in a browser"
    )
    parser.addoption(
        "--watch", action="store_true", help="check again each time a file is saved"
    )
    parser.addoption(
        "--practise",
        "--practice",
        action="store_true",
        help="try your own tests on small faults in a copy of your code",
    )
    parser.addoption(WATCHED, action="store_true", help=argparse.SUPPRESS)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    config = early_config
    folder = (config.inipath.parent if config.inipath else config.rootpath).resolve()
    try:
        opened = open_assignment(folder, config.getini("cardlab_assignment"))
    except UserError as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[_OPENED] = (folder, *opened)
    sys.path.insert(0, str(opened[0].checks))  # for the checks' own helpers


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    option = config.option
    if option.practise and not option.help:
        return _practise(*config.stash[_OPENED])
    if not option.watch or option.watched or option.help:
        return None
    if option.step:
        raise pytest.UsageError(
            "--step would open a page at every save. Use it without --watch."
        )
    watch(config, *config.stash[_OPENED][:2])
    return pytest.ExitCode.OK


def _practise(folder: Path, assignment: Assignment, provided: dict[str, bytes]) -> int:
    brief = folder / BRIEF
    text = brief.read_text("utf-8", "replace") if brief.exists() else ""
    print("Trying your tests on small faults. This can take a minute.", flush=True)
    try:
        with Sandbox(Options(assignment.limits)) as sandbox:
            work = read_work(folder, assignment)
            blocks, all_pass = practise(work, assignment, provided, sandbox, text)
    except UserError as error:
        raise pytest.UsageError(str(error)) from None
    width = min(max(shutil.get_terminal_size().columns - 1, 40), WIDTH)
    report = "\n".join(line.text for line in styled_lines(blocks, width))
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(report).encode(encoding, "backslashreplace").decode(encoding))
    return pytest.ExitCode.OK if all_pass else pytest.ExitCode.TESTS_FAILED


def pytest_configure(config: pytest.Config) -> None:
    folder, assignment, provided = config.stash[_OPENED]
    paths = [
        (config.invocation_params.dir / a.split("::")[0]).resolve() for a in config.args
    ]
    if any(p.parent == folder and p.name.startswith("test") for p in paths):
        sys.path.insert(0, str(folder))  # tests of the student's own: stand aside
        return
    # Nothing of the student's is collected. `pytest card.py` means that file's checks.
    named = {path.name for path in paths if path.name in assignment.files}
    inside = [
        a
        for a, p in zip(config.args, paths, strict=True)
        if p.is_relative_to(assignment.checks) or not p.exists()
    ]
    config.args = inside or [str(assignment.checks)]
    _calm_down(config)
    stop_after = config.option.maxfail or int(config.getoption("stepwise", False))
    config.option.maxfail = 0  # HeldReports does the stopping, without pytest's banner
    sandbox, goldens = Sandbox(Options(assignment.limits)), Goldens(assignment)
    config.add_cleanup(sandbox.__exit__)
    if not assignment.is_adopted:  # which has no checks of style
        sandbox.warm_up()
    config.pluginmanager.register(CheckPlugin(goldens, secret=""))
    edited = [
        f"{name} has been changed, but the checks use the original. So does grading."
        for name, data in provided.items()
        if (folder / name).is_file()
        and (folder / name).read_bytes().splitlines() != data.splitlines()
    ]
    # These leave checks out before they are collected, where OwnRun cannot see it.
    narrowed = any(config.getoption(o, None) for o in ("lf", "ignore", "ignore_glob"))
    is_whole = not narrowed and all(p in (folder, assignment.checks) for p in paths)
    run = OwnRun(config.stash[_OPENED], sandbox, goldens, named)
    config.pluginmanager.register(run)
    config.pluginmanager.register(HeldReports(run, stop_after))
    config.pluginmanager.register(TerminalReport(run, folder, edited, is_whole))


def _calm_down(config: pytest.Config) -> None:
    """Leave the screen to our report, unless pytest's own was asked for."""
    option = config.option
    if option.verbose <= 0:
        option.verbose = -1 if option.collectonly else -2
    option.reportchars = "N"
    if option.tbstyle == "auto":
        option.tbstyle = "no"
    # In a folder that cannot be written, the last run is simply forgotten.
    config.addinivalue_line("filterwarnings", "ignore::pytest.PytestCacheWarning")
