"""Read one student's files into memory, within limits."""

import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from io import BytesIO
from zipfile import ZipFile

from autograder._course.mending import mended_source
from autograder._course.work import MAX_SOURCE, MB, is_passed_over
from autograder._decoding import decode
from autograder._intake.source_file import SourceFile, loose
from autograder._intake.tree import UNREADABLE, TreeEntry, in_zip, why

MAX_NOTEBOOK = 20 * MB
MAX_ZIP = 100 * MB
MAX_TOTAL = 200 * MB
MAX_CODE = 40 * MB
MAX_FILES = 2_000  # not counting what is skipped, such as a virtual environment
MAX_ZIP_ENTRIES = 50_000  # counting everything
MAX_NESTING = 4
MAX_DEPTH = 30

TIMESTAMP = "timestamp.txt"


class Refused(Exception):
    """None of this submission is graded."""


@dataclass
class Unpacked:
    files: list[SourceFile] = field(default_factory=list)  # whatever may be Python
    others: list[str] = field(default_factory=list)  # the paths of the rest
    unread: dict[str, str] = field(default_factory=dict)  # path: why not
    timestamps: list[SourceFile] = field(default_factory=list)
    # Every file that is not a .py file. These have not been read yet.
    data: dict[str, TreeEntry] = field(default_factory=dict)
    # Each notebook's shell commands, such as !ls.
    commands: dict[str, list[str]] = field(default_factory=dict)

    @property
    def paths(self) -> list[str]:
        return [*(file.path for file in self.files), *self.others, *self.unread]


def unpack(entries: Iterable[TreeEntry], known: Collection[str]) -> Unpacked:
    """Read what ends in .py or .ipynb, or has a known loose name, and list the rest."""
    reader = _Unpacker(known)
    for entry in entries:
        reader.visit(entry, "", 0)
    files = reader.contents.files
    texts = {file.path: file.text for file in files}
    files += [SourceFile(path, texts[to]) for path, to in reader.links if to in texts]
    data = reader.contents.data
    data |= {path: data[to] for path, to in reader.links if to in data}
    return reader.contents


class _Unpacker:
    def __init__(self, known: Collection[str]) -> None:
        self.known = known
        self.contents = Unpacked()
        self.links: list[tuple[str, str]] = []
        self.count = self.size = self.code = self.zip_entries = 0

    def visit(self, entry: TreeEntry, folder: str, nesting: int) -> None:
        path = posixpath.join(folder, entry.name)
        if entry.name == "..":
            raise Refused(f"a path in {folder or 'it'} leads out of the submission")
        self.count += 1
        self.size += entry.packed_size
        _limit(self.count, MAX_FILES, "it has more than {:,} files")
        _limit(self.size / MB, MAX_TOTAL // MB, "it unpacks to more than {} MB")
        _limit(path.count("/"), MAX_DEPTH, "its folders go more than {} deep")
        if entry.open and not path.endswith(".py"):
            self.contents.data[path] = entry
        try:
            if entry.link:
                self.link(path, entry.link())
            elif entry.scan:
                self.folder(entry, path, nesting)
            elif entry.name.lower().endswith(".zip"):
                self.zip(entry, path, nesting + 1)
            else:
                self.file(entry, path)
        except UNREADABLE as error:
            self.contents.unread[path] = why(error)

    def link(self, path: str, target: str) -> None:
        target = target.replace("\\", "/")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        if not path or target.split("/")[0] in ("", "..") or ":" in target:
            raise Refused(f"{path or 'it'} is a link to something outside it")
        self.links.append((path, target))

    def folder(self, entry: TreeEntry, path: str, nesting: int) -> None:
        children = entry.children()
        names = {child.name for child in children}
        for child in children:
            if not is_passed_over(child.name, not child.open, entry.name, names):
                self.visit(child, path, nesting)

    def zip(self, entry: TreeEntry, path: str, nesting: int) -> None:
        _limit(nesting, MAX_NESTING, "it has zips within zips more than {} deep")
        archive = load_zip(entry, MAX_ZIP_ENTRIES - self.zip_entries)
        self.zip_entries += len(archive.infolist())
        self.folder(in_zip(archive, entry.name), path, nesting)

    def file(self, entry: TreeEntry, path: str) -> None:
        name = entry.name.lower()
        if name == TIMESTAMP:
            self.contents.timestamps.append(SourceFile(path, decode(entry.read(200))))
        elif name.endswith((".py", ".py.txt", ".ipynb")) or (
            # words.txt may be a misnamed words.py, but not if it is a long word list.
            loose(name) in self.known
            and (
                ".py" in name
                or ".ipynb" in name
                or len(entry.read(MAX_SOURCE)) <= MAX_SOURCE
            )
        ):
            data = _read(entry, MAX_NOTEBOOK if ".ipynb" in name else MAX_SOURCE)
            self.code += len(data)
            _limit(self.code / MB, MAX_CODE // MB, "it has more than {} MB of code")
            self.contents.files.append(SourceFile(path, *mended_source(data)))
        else:
            self.contents.others.append(path)


def load_zip(entry: TreeEntry, room: int = MAX_ZIP_ENTRIES) -> ZipFile:
    data = _read(entry, MAX_ZIP)
    # Counted first, because opening a zip builds its whole index.
    if data.count(b"PK\x01\x02") > room:
        raise Refused(f"its zips have more than {MAX_ZIP_ENTRIES:,} entries")
    return ZipFile(BytesIO(data))


def _read(entry: TreeEntry, limit: int) -> bytes:
    if entry.packed_size > limit or len(data := entry.read(limit)) > limit:
        raise OSError(f"it is larger than {limit // MB} MB")
    return data


def _limit(amount: float, limit: int, message: str) -> None:
    if amount > limit:
        raise Refused(message.format(limit))
