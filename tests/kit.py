"""What many tests need: the bundled course, and ways to run things as users do."""

import csv
import os
import subprocess
import sys
from pathlib import Path

from autograder._course.discovery import load_assignments
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Submission

ROOT = Path(__file__).resolve().parents[1]
ASSIGNMENTS = {each.name: each for each in load_assignments(ROOT)}


def python(*arguments, cwd=ROOT, typed=None, **environment):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        input=typed,
        env=inherited | {"PYTHONUTF8": "1"} | environment,
        capture_output=True,
        encoding="utf-8",
    )


def grade(*arguments, cwd=ROOT, **environment):
    return python("-m", "autograder", *arguments, cwd=cwd, **environment)


def reference(name, file="", old="", new=""):
    """The files that a student writes, perhaps with one edit."""
    files = ASSIGNMENTS[name].read_solution(ASSIGNMENTS[name].files)
    if file:
        assert old in files[file]
        files[file] = files[file].replace(old, new, 1)
    return files


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def mark(name, works, *, marks_only=(), **options):
    """For those in `marks_only` no line to fix is looked for, which halves the time."""
    submissions = [
        Submission(who, name, files, marks_only=who in marks_only)
        for who, files in works.items()
    ]
    results = mark_all(ASSIGNMENTS[name], submissions, Options(**options), 1)
    return {result.submission.student: result for result in results}


def rows(results):
    with (results / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {(r["student"], r["assignment"]): r for r in csv.DictReader(file)}
