"""Other ways to grade the same Twenty-One submissions. Each returns its seconds."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from nbformat.v4 import new_code_cell, new_notebook

from autograder._course.assignment import Assignment

HERE = Path(__file__).resolve().parent
_FLOOR = """
import io, os, sys, unittest, argparse, random, typing, plain_checks
suite = unittest.defaultTestLoader.loadTestsFromModule(plain_checks)
for folder in sys.argv[1:]:
    if os.fork() == 0:
        os.chdir(folder); sys.path.insert(0, folder)
        suite.run(unittest.TestResult()); os._exit(0)
    os.wait()
"""
_CELL = """import unittest, plain_checks
suite = unittest.defaultTestLoader.loadTestsFromModule(plain_checks)
result = suite.run(unittest.TestResult())
100 * (1 - len(result.failures + result.errors) / result.testsRun)"""


class Rivals:
    def __init__(
        self, assignment: Assignment, folders: Sequence[Path], work: Path
    ) -> None:
        self._assignment, self._folders, self._work = assignment, folders, work
        self._environment = os.environ | {
            "PYTHONPATH": str(HERE),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # as in a student's light install
        }
        (work / "cases.json").write_text(self._record_cases(), encoding="utf-8")
        self._environment["CASES"] = str(work / "cases.json")

    def _record_cases(self) -> str:
        """About as many cards, stacked decks and whole games as the real checks have."""
        dice = random.Random(0)
        deck = [face + suit for face in "A23456789JQK" for suit in "CDHS"]
        cases: list[tuple[str, list[object]]] = [
            ("card", [face, "Clubs"]) for face in range(15)
        ]
        cases += [("game", [" ".join(dice.sample(deck, 3 + n % 8))]) for n in range(24)]
        cases += [("game", [seed]) for seed in range(7)]
        code = (
            "import json, plain_checks as p; "
            f"print(json.dumps([(f, a, getattr(p, f)(*a)) for f, a in {cases}]))"
        )
        return subprocess.check_output(
            [sys.executable, "-B", "-c", code],
            cwd=self._assignment.solution,
            env=self._environment,
            text=True,
        )

    def _time(
        self, *arguments: str, cwd: Path, allowed: Sequence[int] = (0,), **extra: str
    ) -> float:
        start = time.perf_counter()
        run = subprocess.run(
            [sys.executable, *arguments],
            cwd=cwd,
            env=self._environment | extra,
            capture_output=True,
            text=True,
        )
        if run.returncode not in allowed:
            raise RuntimeError(run.stdout + run.stderr)
        return time.perf_counter() - start

    def _each(self, *arguments: str) -> float:
        return sum(
            self._time(*arguments, cwd=folder, allowed=(0, 1))
            for folder in self._folders
        )

    def floor(self) -> float:
        return self._time(
            "-B",
            "-c",
            _FLOOR,
            *map(str, self._folders),
            cwd=self._work,
            WITHOUT_BLACK="1",
        )

    def unittest(self) -> float:
        return self._each("-B", "-m", "unittest", "-q", "plain_checks")

    def pytest(self) -> float:
        return self._each(
            "-B",
            "-m",
            "pytest",
            "-q",
            "-pno:cacheprovider",
            "-c",
            os.devnull,
            "--pyargs",
            "plain_checks",
        )

    def nbgrader(self) -> float:
        course = self._work / "course"
        self._notebook(self._assignment.solution, course / "source/lab")
        for name in self._assignment.provided:
            shutil.copy(self._assignment.solution / name, course / "source/lab")
        self._time(
            "-m",
            "nbgrader",
            "generate_assignment",
            "lab",
            "--IncludeHeaderFooter.enabled=False",
            cwd=course,
        )
        for folder in self._folders:
            self._notebook(folder, course / "submitted" / folder.name / "lab")
        seconds = self._time("-m", "nbgrader", "autograde", "lab", cwd=course)
        self._time("-m", "nbgrader", "export", cwd=course)
        if ",100.0,100.0" not in (course / "grades.csv").read_text("utf-8"):
            raise RuntimeError(
                "nbgrader gave nobody full marks, so it did not do the work"
            )
        return seconds

    def _notebook(self, files: Path, folder: Path) -> None:
        common = {"schema_version": 3, "locked": False, "task": False}
        cells = [
            (
                f"%%writefile {name}\n" + (files / name).read_text("utf-8"),
                {"grade_id": name[:-3], "grade": False, "solution": True},
            )
            for name in self._assignment.files
        ] + [
            (
                _CELL,
                {"grade_id": "checks", "grade": True, "solution": False, "points": 100},
            )
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = new_notebook(  # type: ignore[no-untyped-call]
            cells=[new_code_cell(source, metadata={"nbgrader": common | role}) for source, role in cells],  # type: ignore[no-untyped-call]
            metadata={"kernelspec": kernel},
        )
        folder.mkdir(parents=True)
        (folder / "lab.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
