"""Run a suite with its own runner and nothing of cardlab's, and note what it reports.

plain_runs.py starts this file as a script, in a folder that holds the work and the tests.
"""

import doctest
import importlib
import json
import os
import random
import runpy
import sys
import traceback
import unittest
from contextlib import suppress
from pathlib import Path
from typing import Any

HOME = Path.cwd()
SEEN: dict[str, Any] = {
    "tests": [],
    "errors": [],
    "modules": {},
    "uses": [],
    "read": [],
}


def inside(path: Any) -> str:
    """Return its path within the folder, or nothing if it lies elsewhere."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100
    return whole.relative_to(HOME).as_posix() if whole.is_relative_to(HOME) else ""


def note_read(event: str, arguments: tuple[Any, ...]) -> None:
    is_path = event == "open" and isinstance(arguments[0], str | Path)
    if is_path and not arguments[2] & os.O_TRUNC and (name := inside(arguments[0])):
        SEEN["read"].append(name)


def watch_unittest() -> None:
    real_run, real_load = unittest.TestCase.run, unittest.TestLoader.loadTestsFromModule
    real_names = unittest.TestLoader.getTestCaseNames

    def note_module(module: Any) -> None:
        if file := inside(getattr(module, "__file__", None) or os.sep):
            SEEN["modules"].setdefault(file, module.__name__)

    def load(loader: Any, module: Any, **options: Any) -> Any:
        note_module(module)
        return real_load(loader, module, **options)

    def names(loader: Any, kind: Any) -> Any:
        if (
            sys._getframe(2).f_code.co_name != "loadTestsFromModule"
        ):  # a script's own list
            note_module(sys.modules.get(kind.__module__))
        return real_names(loader, kind)

    def counts(result: Any) -> tuple[int, int, int, int, int]:
        lists = (
            result.errors,
            result.failures,
            result.unexpectedSuccesses,
            result.skipped,
        )
        return *map(len, lists), len(getattr(result, "results", ()))  # type: ignore[return-value]

    def run(case: Any, result: Any = None) -> Any:
        if result is None:  # a test is running a test
            return real_run(case, result)
        errors, failures, surprises, skips, entries = counts(result)
        SEEN["buffer"] = bool(result.buffer)
        real_run(case, result)
        problems = [
            text for _, text in result.errors[errors:] + result.failures[failures:]
        ]
        made = getattr(result, "results", [])[entries:]
        is_failed = problems or result.unexpectedSuccesses[surprises:]
        if type(case).__name__ == "_FailedTest":
            SEEN["errors"] += problems
            return result
        verdict = (
            "skipped" if any(c is case for c, _ in result.skipped[skips:]) else "passed"
        )
        if is_failed:
            verdict = "failed"
        SEEN["tests"].append(
            {
                "key": case.id(),
                "verdict": verdict,
                "why": "".join(problems[:1]),
                "score": sum(entry.get("score", 0) for entry in made),
                "weight": made[0].get("max_score") if made else None,
            }
        )
        return result

    vars_of: Any = unittest  # mypy would refuse to replace methods
    vars_of.TestCase.run = run
    vars_of.TestLoader.loadTestsFromModule = load
    vars_of.TestLoader.getTestCaseNames = names


def watch_gradescope() -> Any:
    """Return its runner, which now notes the settings that it is given."""
    name = "gradescope_utils.autograder_utils.json_test_runner"
    runner = importlib.import_module(name).JSONTestRunner
    real_run = runner.run

    def run(self: Any, suite: Any) -> Any:
        SEEN["gradescope"] = True
        SEEN["visibility"] = self.json_data.get("visibility", "")
        SEEN["post_processor"] = bool(getattr(self, "post_processor", None))
        return real_run(self, suite)

    runner.run = run
    return runner


def by_unittest(settings: dict[str, Any], script: str) -> None:
    watch_unittest()
    runner: Any = unittest.TextTestRunner
    if settings.get("gradescope"):
        runner = watch_gradescope()
    if script:
        sys.path.insert(0, str((HOME / script).parent))
        sys.argv = [script]
        with suppress(SystemExit):
            runpy.run_path(script, run_name="__main__")
        return
    suite = unittest.TestSuite()
    for file in settings["files"]:
        try:
            suite.addTest(tests_in(file, settings))
        except BaseException:  # as unittest's discovery does
            SEEN["errors"].append(traceback.format_exc())
    result = runner(stream=sys.stderr, buffer=settings["buffer"]).run(suite)
    SEEN["errors"] += [
        t for c, t in result.errors if not isinstance(c, unittest.TestCase)
    ]


def tests_in(file: str, settings: dict[str, Any]) -> unittest.TestSuite:
    if not file.endswith(".py"):
        path = str(HOME / file)
        return doctest.DocFileSuite(path, module_relative=False, encoding="utf-8-sig")
    module = importlib.import_module(settings["modules"][file])
    if file in settings.get("docstrings", ()):
        return doctest.DocTestSuite(module)
    return unittest.defaultTestLoader.loadTestsFromModule(module)


class Reports:
    """A pytest plugin."""

    def __init__(self) -> None:
        self.tests: dict[str, dict[str, Any]] = {}

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            SEEN["errors"].append(report.longreprtext)

    def pytest_itemcollected(self, item: Any) -> None:
        """Note its marks, and the modules of the fixtures that the tests ask for."""
        SEEN["uses"] += [mark.name for mark in item.iter_markers()]
        fixtures = item._fixtureinfo.name2fixturedefs
        asked = list(item._fixtureinfo.argnames)
        for *_, fixture in fixtures.values():
            if inside(
                getattr(sys.modules[fixture.func.__module__], "__file__", os.sep)
            ):
                asked += fixture.argnames
        SEEN["uses"] += [
            fixtures[n][-1].func.__module__ for n in asked if n in fixtures
        ]

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.nodeid not in self.tests:
            self.tests[report.nodeid] = {"key": report.nodeid, "verdict": "skipped"}
            SEEN["tests"].append(self.tests[report.nodeid])
        test = self.tests[report.nodeid]
        if test["verdict"] == "failed":
            return
        if report.failed:
            test.update(verdict="failed", why=report.longreprtext)
        elif hasattr(report, "wasxfail"):
            test["verdict"] = "passed"
        elif report.when == "call":
            test["verdict"] = report.outcome


def by_pytest(settings: dict[str, Any]) -> None:
    import pytest

    arguments = [
        *("-c", os.devnull, f"--rootdir={HOME}", f"--confcutdir={HOME}"),
        *("-o", "addopts=", "--continue-on-collection-errors", "--tb=native"),
        *("-pno:cacheprovider", "-pno:randomly"),
        *settings["options"],
    ]
    if (
        pytest.main([*arguments, *settings["files"]], [Reports()]) > 1
        and not SEEN["tests"]
    ):
        SEEN["crashed"] = True


def main(request: Path, answer: Path) -> None:
    settings, script = json.loads(request.read_bytes())
    sys.path[:1] = [str(HOME / folder) for folder in (*settings["path"], "")]
    sys.addaudithook(note_read)
    random.seed(0)  # as in the grader
    try:
        if settings["runner"] == "pytest":
            by_pytest(settings)
        else:
            by_unittest(settings, script)
    except BaseException:
        SEEN["errors"].append(traceback.format_exc())
        SEEN["crashed"] = True
    SEEN["path"] = [
        inside(folder) for folder in sys.path if inside(folder) not in ("", ".")
    ]
    answer.write_text(json.dumps(SEEN), encoding="utf-8")
    os._exit(0)  # whatever threads the tests have left


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
