"""The results folder: a locked directory with a JSON file for each result."""

import contextlib
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock

from autograder._course.assignment import SETTINGS, Assignment
from autograder._errors import UserError
from autograder._files import read_folder, write_file
from autograder._limits import Options
from autograder._records import (
    Code,
    Diff,
    Finding,
    Kind,
    Outcome,
    PartMark,
    Place,
    Result,
    Submission,
)

_VERSION = 1
UNKNOWN = "unknown"  # the folder for work whose assignment could not be told


def digest(*things: object) -> str:
    return hashlib.sha256(ascii(things).encode()).hexdigest()[:32]


def marked_with(assignment: Assignment, options: Options) -> str:
    """A digest of everything, but the submission, that can change a mark."""
    package = Path(__file__).parents[1]
    folders = (
        assignment.checks,
        assignment.solution,
        *(
            package / f"_{n}"
            for n in ["checks", "course", "diagnosis", "runner", "scoring"]
        ),
    )
    files = (assignment.folder / SETTINGS, package / "_text.py")
    return digest(
        [read_folder(f) for f in folders],
        [file.read_bytes() for file in files],
        options,
        sys.version_info[:2],
        version("black"),
    )


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._data = folder / "data"
        self._drafts = self._data / ".drafts"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock however this process ends."""
        self._data.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._data / ".lock").acquire(timeout=0)
        except filelock.Timeout:
            raise UserError(
                f"Another run is using {self.folder}. Wait for it, or choose another --out."
            ) from None
        with lock:
            shutil.rmtree(self._drafts, ignore_errors=True)
            self._drafts.mkdir()
            try:
                yield
            finally:
                shutil.rmtree(self._drafts, ignore_errors=True)

    def write(self, name: str | Path, content: str | bytes) -> None:
        write_file(self.folder / name, content, self._drafts)

    def path(self, submission: Submission) -> Path:
        return (
            self._data
            / (submission.assignment or UNKNOWN)
            / f"{submission.student}.json"
        )

    def has(self, assignment: str) -> bool:
        return (self._data / assignment).is_dir()

    def paths(self) -> list[Path]:
        return sorted(self._data.glob("*/*.json"))

    def save(self, result: Result, checks: str) -> None:
        stored = {"version": _VERSION, "marked_with": checks, "result": result}
        write_file(
            self.path(result.submission), json.dumps(stored, default=vars), self._drafts
        )

    def load(self, path: Path) -> tuple[Result, str] | None:
        """A result and what it was marked with, or None if it is absent or damaged."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] > _VERSION:
                raise UserError(
                    f"{path} was written by a newer cardlab. Upgrade cardlab."
                )
            return _result(stored["result"]), stored["marked_with"]
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return None


def _record(cls: Any, fields: dict[str, Any] | None, **parts: Any) -> Any:
    if fields is None:
        return None
    plain = {name: tuple(v) if type(v) is list else v for name, v in fields.items()}
    return cls(**plain | parts)


def _code(fields: dict[str, Any]) -> dict[str, Any]:
    if "exception" in fields or fields["code"] in list(Code):
        return {"code": Code(fields["code"])}
    return {"code": Code.EXCEPTION, "exception": fields["code"]}


def _finding(fields: dict[str, Any] | None) -> Any:
    return fields and _record(
        Finding,
        fields,
        kind=Kind(fields["kind"]),
        **_code(fields),
        place=_record(Place, fields["place"]),
        diff=_record(Diff, fields["diff"]),
        frames=tuple(Place(**frame) for frame in fields["frames"]),
    )


def _result(fields: dict[str, Any]) -> Result:
    outcomes = tuple(
        _record(
            Outcome,
            o,
            finding=_finding(o["finding"]),
            second_try=_finding(o["second_try"]),
        )
        for o in fields["outcomes"]
    )
    submission = _record(Submission, fields["submission"])
    parts = tuple(PartMark(**part) for part in fields["parts"])
    result: Result = _record(
        Result, fields, submission=submission, parts=parts, outcomes=outcomes
    )
    return result
