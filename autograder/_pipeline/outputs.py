"""The files that publishing writes. Nothing else is ever overwritten or deleted."""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from autograder._files import Files, as_bytes
from autograder._pipeline.store import Store

_RECORD = "written"
_ADVICE = {"grades.csv": " Marks go in adjustments.csv."}


@dataclass(frozen=True)
class _FileGroup:
    stamp: str = ""  # a digest of everything that went into these files
    checksums: dict[str, int] = field(default_factory=dict)  # by path


@dataclass(frozen=True)
class _WrittenFiles:
    version: int = 1
    groups: dict[str, _FileGroup] = field(default_factory=dict)


class Outputs:
    """Files in named groups, such as one student's pages, with their checksums."""

    def __init__(self, store: Store) -> None:
        self._store = store
        written = store.read_record(_RECORD, _WrittenFiles) or _WrittenFiles()
        self._groups = dict(written.groups)
        # Each file is logged before it is written, so that it is still known to be ours
        # if the process is killed before the record is saved.
        self._log = store.record_path(_RECORD).with_suffix(".log")
        for line in self._log.read_bytes().splitlines() if self._log.exists() else ():
            with suppress(ValueError, TypeError):  # the last may be cut short
                self._recover(*json.loads(line))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not kind:  # otherwise the log has it all
            self.save()

    def groups(self) -> set[str]:
        return set(self._groups)

    def save(self) -> None:
        self._store.save_record(_RECORD, _WrittenFiles(groups=self._groups))
        self._log.unlink(missing_ok=True)

    def is_current(self, group: str, stamp: str) -> bool:
        old = self._groups.get(group, _FileGroup())
        return old.stamp == stamp and all(
            self._checksum(name) == checksum for name, checksum in old.checksums.items()
        )

    def adopt(self, group: str, names: Iterable[str]) -> None:
        """Take files as ours that were written before there was a record."""
        found = {n: c for n in names if (c := self._checksum(n)) is not None}
        self._groups.setdefault(group, _FileGroup("", found))

    def write(self, group: str, files: Files, stamp: str = "") -> list[str]:
        """Replace a group. Return a note for each stranger's file that was in the way."""
        ours = dict(self._groups.get(group, _FileGroup()).checksums)
        # Mark it out of date first, in case of an interruption.
        self._groups[group] = _FileGroup("", ours)
        for name in ours.keys() - files.keys():
            if self._checksum(name) == ours.pop(name):
                self._delete(name)
        notes = []
        for name, content in files.items():
            data, found = as_bytes(content), self._checksum(name)
            checksum = zlib.crc32(data)
            if found not in (None, zlib.crc32(b""), checksum, ours.get(name)):
                kept = self._store.set_aside(self._store.folder / name)
                notes.append(
                    f"{name} may have been edited, so it was moved to {kept} and written "
                    f"again.{_ADVICE.get(name, '')}"
                )
            if found != checksum:
                with self._log.open("a", encoding="utf-8") as log:
                    log.write(f"\n{json.dumps([group, name, checksum])}")
                self._store.write(name, data)
            ours[name] = checksum
        self._groups[group] = _FileGroup(stamp, ours)
        if not files and not stamp:
            del self._groups[group]
        return notes

    def _recover(self, group: str, name: str, checksum: int) -> None:
        if self._checksum(name) == checksum:
            ours = self._groups.get(group, _FileGroup()).checksums
            self._groups[group] = _FileGroup("", ours | {name: checksum})

    def _checksum(self, name: str) -> int | None:
        try:
            # Making a Path would take as long as the read.
            with open(f"{self._store.folder}/{name}", "rb", 0) as file:  # noqa: PTH123
                return zlib.crc32(file.read())
        except OSError:
            return None

    def _delete(self, name: str) -> None:
        (self._store.folder / name).unlink()
        with suppress(OSError):  # at the first folder that is not empty
            for parent in Path(name).parents[:-1]:
                (self._store.folder / parent).rmdir()


def page_names(name: str) -> tuple[str, ...]:
    """Return the paths of the pages about one result, which is like blackjack/ada."""
    return f"feedback/{name}.txt", f"feedback/{name}.html", f"staff/{name}.html"
