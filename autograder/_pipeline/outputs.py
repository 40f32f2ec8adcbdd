"""The files that publishing writes. Nothing else is ever overwritten or deleted."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder._files import Files, as_bytes
from autograder._pipeline.store import Store

_RECORD = "written"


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

    def groups(self) -> set[str]:
        return set(self._groups)

    def save(self) -> None:
        self._store.save_record(_RECORD, _WrittenFiles(groups=self._groups))

    def is_current(self, group: str, stamp: str) -> bool:
        old = self._groups.get(group, _FileGroup())
        return old.stamp == stamp and all(
            self._checksum(name) == checksum for name, checksum in old.checksums.items()
        )

    def adopt(self, group: str, names: Iterable[str]) -> None:
        """Take files as ours that were written before there was a record."""
        found = {n: c for n in names if (c := self._checksum(n)) is not None}
        self._groups.setdefault(group, _FileGroup("", found))

    def write(
        self, group: str, files: Files, stamp: str = ""
    ) -> list[tuple[str, Path]]:
        """Replace a group. Return each stranger's file in the way, and where it went."""
        ours = dict(self._groups.get(group, _FileGroup()).checksums)
        self._groups[group] = _FileGroup("", ours)  # so that it is true if this stops
        for name in ours.keys() - files.keys():
            if self._checksum(name) == ours.pop(name):
                self._delete(name)
        kept = []
        for name, content in files.items():
            data, found = as_bytes(content), self._checksum(name)
            checksum = zlib.crc32(data)
            if found not in (None, zlib.crc32(b""), checksum, ours.get(name)):
                kept.append((name, self._store.set_aside(self._store.folder / name)))
            if found != checksum:
                self._store.write(name, data)
            ours[name] = checksum
        self._groups[group] = _FileGroup(stamp, ours)
        if not files and not stamp:
            del self._groups[group]
        return kept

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
