"""Folders and zips as one kind of tree, read on demand and never written to."""

import os
import stat
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder._course.work import is_litter
from autograder._decoding import decode

UNREADABLE = (OSError, BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True, slots=True)
class TreeEntry:
    """A file, a folder or a link. Links are never followed."""

    name: str
    open: Callable[[], IO[bytes]] | None = None
    scan: Callable[[], list["TreeEntry"]] | None = None
    link: Callable[[], str] | None = None
    packed_size: int = 0  # what a zip says that it will unpack to

    def children(self) -> list["TreeEntry"]:
        found = self.scan() if self.scan else []
        found = [entry for entry in found if not is_litter(entry.name)]
        return sorted(found, key=lambda entry: entry.name)

    def read(self, limit: int) -> bytes:
        """The content, cut off one byte past the limit."""
        if not self.open:
            raise OSError("it is not an ordinary file")
        with self.open() as file:
            data = file.read(min(limit + 1, 2**16))  # a big buffer is slow to make
            if len(data) == 2**16:
                data += file.read(limit + 1 - len(data))
        return data


def why(error: Exception) -> str:
    if isinstance(error, OSError):
        return (error.strerror or str(error)).lower()
    return "it is damaged or cut short"


def on_disk(path: Path, ignore: Collection[str] = ()) -> TreeEntry:
    if path.is_dir():
        return TreeEntry(path.name, scan=partial(_scan, str(path), ignore))
    return TreeEntry(
        path.name, partial(_open_file, str(path)) if path.is_file() else None
    )


def _scan(folder: str, ignore: Collection[str]) -> list[TreeEntry]:
    with os.scandir(folder) as items:
        return [_item(item, ignore) for item in items if item.path not in ignore]


def _item(item: os.DirEntry[str], ignore: Collection[str]) -> TreeEntry:
    if item.is_symlink():
        return TreeEntry(item.name, link=partial(os.readlink, item.path))
    if item.is_dir():
        return TreeEntry(item.name, scan=partial(_scan, item.path, ignore))
    return TreeEntry(
        item.name, partial(_open_file, item.path) if item.is_file() else None
    )


def _open_file(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 (making a Path takes as long as the read)


def in_zip(archive: ZipFile, name: str) -> TreeEntry:
    members = [(_member_path(info), info) for info in archive.infolist()]
    return TreeEntry(name, scan=partial(_members, archive, members))


def _member_path(info: ZipInfo) -> str:
    path = info.filename.replace("\\", "/")
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            path = path.encode("cp437").decode("utf-8")
    if path.startswith("/") or path[1:3] == ":/":
        path = "../" + path  # an absolute path climbs out too
    plain = "/".join(part for part in path.split("/") if part not in ("", "."))
    return plain + "/" if path.endswith("/") else plain


def _members(archive: ZipFile, members: list[tuple[str, ZipInfo]]) -> list[TreeEntry]:
    entries = []
    folders = defaultdict(list)
    for path, info in members:
        name, slash, rest = path.partition("/")
        if name and slash:
            folders[name].append((rest, info))
        elif name and stat.S_ISLNK(info.external_attr >> 16):
            entries.append(TreeEntry(name, link=partial(_link_target, archive, info)))
        elif name:
            opener = partial(_open_member, archive, info)
            entries.append(TreeEntry(name, opener, packed_size=info.file_size))
    return entries + [
        TreeEntry(name, scan=partial(_members, archive, inside))
        for name, inside in folders.items()
    ]


def _open_member(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise OSError("it needs a password")
    # zipfile puts no bound on the memory that its other methods take.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise OSError("it is compressed in an unusual way")
    return archive.open(info)


def _link_target(archive: ZipFile, info: ZipInfo) -> str:
    with _open_member(archive, info) as file:
        return decode(file.read(4096))
