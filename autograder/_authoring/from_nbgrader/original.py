"""Run the real nbgrader, in a course of its own that is thrown away afterwards."""

import os
import re
import sqlite3
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder._authoring.from_nbgrader.config import CONFIG, EDITABLE, NAMES
from autograder._files import Files, write_new_folder
from autograder._notebook.cells import SUFFIX
from autograder._notebook.settings import NotebookSettings

_NAME = "lab"  # of the assignment there
_GRADES = """
    SELECT student_id, notebook.name, base_cell.name, auto_score FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN notebook ON notebook.id = base_cell.notebook_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""
_OLD_SCHEMA = re.compile(r"old nbgrader metadata|SchemaTooOld|nbgrader update")

# By notebook and by the ID of a cell. None is for a cell that is left to a marker.
Scores = dict[tuple[str, str], float | None]


class NbgraderFailed(Exception):
    """Its text is the last thing that nbgrader said."""


def has_nbgrader() -> bool:
    return all(map(find_spec, ("nbgrader", "ipykernel")))


@contextmanager
def nbgrader_course(files: Files, settings: NotebookSettings) -> Iterator["Course"]:
    """`files` are the source notebooks, their header and footer, and their data."""
    with TemporaryDirectory(prefix="cardlab-") as folder:
        yield Course(Path(folder, "course"), files, settings)


class Course:
    def __init__(self, root: Path, files: Files, settings: NotebookSettings) -> None:
        self.root = root
        around = (settings.header, settings.footer)
        laid_out = {
            name if name in around else f"source/{_NAME}/{name}": content
            for name, content in files.items()
        }
        write_new_folder(root, {**laid_out, CONFIG: _config_text(settings)})

    def release(self, *options: str) -> dict[str, bytes]:
        """Return the notebooks that students would get."""
        try:
            self._run("generate_assignment", _NAME, *options)
        except NbgraderFailed as error:
            if not _OLD_SCHEMA.search(error.args[1]):
                raise
            self._run("update", ".")
            self._run("generate_assignment", _NAME, "--force", *options)
        return self._notebooks("release")

    def with_autotests_expanded(self) -> dict[str, bytes]:
        self.release("--source_with_tests")
        return self._notebooks("source_with_tests")

    def autograde(self, students: Mapping[str, Files]) -> dict[str, Scores]:
        """Call release() first. A student that nbgrader gave up on has no scores."""
        for student, files in students.items():
            write_new_folder(self.root / "submitted" / student / _NAME, files)
        failure = None
        try:
            self._run("autograde", _NAME)
        except NbgraderFailed as error:
            failure = error
        done = [s for s in students if (self.root / "autograded" / s / _NAME).is_dir()]
        if failure and not done:
            raise failure
        scores: dict[str, Scores] = {student: {} for student in done}
        with closing(sqlite3.connect(self.root / "gradebook.db")) as gradebook:
            for student, notebook, cell, score in gradebook.execute(_GRADES):
                scores.get(student, {})[notebook + SUFFIX, cell] = score
        return scores

    def _notebooks(self, step: str) -> dict[str, bytes]:
        paths = (self.root / step / _NAME).glob(f"*{SUFFIX}")
        return {path.name: path.read_bytes() for path in paths}

    def _run(self, *arguments: str) -> None:
        # It runs alembic from PATH, and must not pick up the user's own settings.
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        private = str(self.root.with_name("jupyter"))
        homes = dict.fromkeys(
            ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), private
        )
        done = subprocess.run(
            [sys.executable, "-m", "nbgrader", *arguments],
            cwd=self.root,
            env={**os.environ, **homes, "PATH": path, "PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            errors = re.findall(r"(?m)^\s*([\w.]*(?:Error|Exception)\b.*)", done.stderr)
            last = errors or done.stderr.strip().splitlines() or ["no reason given"]
            raise NbgraderFailed(last[-1].strip(), done.stderr)


def _config_text(settings: NotebookSettings) -> str:
    values: dict[str, object] = {
        name: getattr(settings, key) for key, name in NAMES.items()
    }
    values |= {
        NAMES["timeout"]: max(1, round(settings.timeout)),
        NAMES["code_stub"]: {"python": settings.code_stub},
        "IgnorePattern.enabled": True,
        EDITABLE: {_NAME: list(settings.editable)},
        "Execute.startup_timeout": 600,  # on a busy machine
        "CourseDirectory.course_id": "trial",
        "Execute.kernel_name": "python3",  # the notebook's own may be on another machine
    }
    return "".join(f"c.{name} = {value!a}\n" for name, value in values.items())
