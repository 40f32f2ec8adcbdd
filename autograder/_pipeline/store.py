"""The results folder: a locked directory with a JSON file for each result."""

import contextlib
import json
import shutil
import tempfile
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeVar

import filelock
import msgspec

from autograder._errors import UserError
from autograder._files import is_in_use, write_file
from autograder._pipeline.fingerprints import digest, digest_of_bytes
from autograder._pipeline.stored_result import VERSION, StoredResult, to_json, upgraded
from autograder._records import Result, Submission

UNKNOWN = "unknown"  # the folder for work whose assignment could not be told
_ATTEMPTS = "attempts"
_WRITTEN = (
    "data",
    "grades.csv",
    "report.html",
    "feedback",
    "staff",
    "sources",
    "upload",
)
_Record = TypeVar("_Record")


class _Versioned(msgspec.Struct):
    version: int


class Store:
    def __init__(self, folder: Path, home: Path | None = None) -> None:
        self.folder = folder
        self.home = home or folder  # holds data/, backup/ and kept/
        self.is_trial = home is not None
        self._data = self.home / "data"
        self._drafts = self._data / ".drafts"
        self._data_files = self._data / ".files"  # students' data files, by digest

    def is_ours(self) -> bool:
        marks = (".lock", "reported.json", "decisions.json", "published.json")
        return any((self._data / name).is_file() for name in marks) or any(
            map(self.read, self.paths())
        )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock however this process ends."""
        taken = [name for name in _WRITTEN if is_in_use(self.folder / name)]
        if taken and not Store(self.folder).is_ours():
            raise UserError(
                f"{self.folder} is not a results folder, but it holds {', '.join(taken)}. "
                "Nothing was written. Choose another --out."
            )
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

    @contextlib.contextmanager
    def trial(self) -> Iterator["Store"]:
        """Yield a copy that is thrown away afterwards, for a dry run."""
        with tempfile.TemporaryDirectory() as scratch:
            for name in (
                "backup",
                "data",
            ):  # in this order, since a marker may be saving
                if (self.home / name).is_dir() and self.is_ours():
                    skip = shutil.ignore_patterns(".lock", ".drafts")
                    shutil.copytree(self.home / name, Path(scratch, name), ignore=skip)
            copy = Store(self.folder, Path(scratch))
            with copy.locked():
                yield copy

    def write(self, name: str | Path, content: str | bytes) -> None:
        write_file(self.folder / name, content, self._drafts)

    def set_aside(self, path: Path) -> Path:
        """Move a file into kept/, under a name that is free, and return that."""
        first = self.home / "kept" / path.relative_to(self.home)
        numbered = (first.with_stem(f"{first.stem}-{n}") for n in count(2))
        kept = next(each for each in chain([first], numbered) if not each.exists())
        kept.parent.mkdir(parents=True, exist_ok=True)
        return path.rename(kept)

    def path(self, submission: Submission) -> Path:
        folder = self._data / (submission.assignment or UNKNOWN)
        name = f"{submission.student}.json"
        # One download may spell é as one character, and the next as two.
        for form in () if name.isascii() else ("NFC", "NFD"):
            if (path := folder / unicodedata.normalize(form, name)).exists():
                return path
        return folder / name

    def name(self, path: Path) -> str:
        """Like blackjack/ada: where that result's pages and sources go."""
        return f"{path.parent.name}/{path.stem}"

    def is_copy(self, path: Path, stored: StoredResult) -> bool:
        """Whether this is a file like "ada (conflicted copy).json"."""
        own = self.path(stored.result.submission)
        return own != path and not (own.exists() and own.samefile(path))

    def count(self, assignment: str) -> int:
        return sum(1 for _ in (self._data / assignment).glob("*.json"))

    def assignments(self) -> list[str]:
        """Return those that have results."""
        return sorted({path.parent.name for path in self.paths()} - {UNKNOWN})

    def gradebook_path(self, assignment: str) -> Path:
        """Return where the copy of an assignment's gradebook is kept."""
        return self._data / ".gradebooks" / f"{assignment}.copy"

    def paths(self) -> list[Path]:
        return sorted(self._data.glob("*/*.json"))

    def attempt_path(self, submission: Submission) -> Path:
        """Where an attempt goes that counts only if staff choose it."""
        own, name = self.path(submission), digest(submission.source)[:8]
        return own.parent / _ATTEMPTS / f"{own.stem}.{name}.json"

    def attempts(self) -> dict[str, list[Path]]:
        """Return the paths of the other attempts, by the name of the student's result."""
        found: dict[str, list[Path]] = {}
        for path in sorted(self._data.glob(f"*/{_ATTEMPTS}/*.json")):
            name = f"{path.parent.parent.name}/{path.stem.rpartition('.')[0]}"
            found.setdefault(name, []).append(path)
        return found

    def save(
        self,
        result: Result,
        checks: str,
        earlier: tuple[str, ...] = (),
        path: Path | None = None,
    ) -> None:
        work = result.submission
        digests = data_digests(work)
        for name, content in work.data.items():
            if not (self._data_files / digests[name]).exists():
                self.write(self._data_files / digests[name], content)
        slim = replace(result, submission=replace(work, data={}))
        stored = StoredResult(VERSION, checks, slim, digests, earlier)
        write_file(path or self.path(work), to_json(stored), self._drafts)

    def read(self, path: Path) -> StoredResult | None:
        """None if the file is absent or damaged."""
        try:
            return upgraded(_parsed(path, VERSION))
        except (
            FileNotFoundError,
            ValueError,
            KeyError,
            TypeError,
            msgspec.MsgspecError,
        ):
            return None

    def load(self, path: Path) -> tuple[Result, str] | None:
        """A whole result, with its data files, and what it was marked with."""
        if not (stored := self.read(path)):
            return None
        try:
            data = {
                name: (self._data_files / Path(key).name).read_bytes()
                for name, key in (stored.data or {}).items()
            }
        except OSError:
            return None
        work = replace(stored.result.submission, data=data)
        return replace(stored.result, submission=work), stored.marked_with

    def data_file(self, stored: StoredResult, name: str) -> bytes | None:
        with contextlib.suppress(KeyError, OSError):
            return (
                self._data_files / Path((stored.data or {})[name]).name
            ).read_bytes()
        return None

    def drop_data_files(self, keep: Collection[str]) -> None:
        for path in self._data_files.glob("[0-9a-f]" * 32):
            if path.name not in keep:
                path.unlink()

    def record_path(self, name: str) -> Path:
        return self._data / f"{name}.json"

    def record_version(self, name: str) -> int:
        """Return 0 if the record is absent."""
        found = self.read_record(name, _Versioned, newest=10**9)
        return found.version if found else 0

    def read_record(
        self, name: str, kind: type[_Record], newest: int = 1
    ) -> _Record | None:
        """Return one of the files about the whole folder, or None if it is absent."""
        path = self.record_path(name)
        try:
            return msgspec.convert(_parsed(path, newest), kind, str_keys=True)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, msgspec.MsgspecError):
            raise UserError(f"{path} is damaged. Restore it, or delete it.") from None

    def save_record(self, name: str, record: object) -> None:
        self.write(self.record_path(name), to_json(record))


def data_digests(submission: Submission) -> dict[str, str]:
    return {name: digest_of_bytes(data) for name, data in submission.data.items()}


def _parsed(path: Path, version: int) -> Any:
    stored = json.loads(path.read_bytes())
    if stored["version"] > version:
        raise UserError(f"{path} was written by a newer cardlab. Upgrade cardlab.")
    return stored
