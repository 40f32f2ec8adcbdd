"""The SQLite file that keeps the markers and their edits, and how it is kept safe.

Each edit has a checksum, and is added to a copy in backup/ as soon as it is saved. So a
file that is damaged, or that lacks an edit which was ever saved, is noticed.
"""

import getpass
import json
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from autograder._errors import UserError
from autograder._files import write_file
from autograder._gradebook.journal import Edit, Journal
from autograder._pipeline.journal_rows import (
    COLUMNS,
    add_to_copy,
    as_row,
    from_first_format,
    from_row,
    read_copy,
)

_VERSION = 2
_SCHEMA = (
    """CREATE TABLE edits (
        about TEXT NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
        work TEXT NOT NULL, replaces INTEGER NOT NULL, id INTEGER PRIMARY KEY,
        batch INTEGER NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL, why TEXT NOT NULL,
        undoes INTEGER NOT NULL, label TEXT NOT NULL, from_file INTEGER NOT NULL,
        checksum TEXT NOT NULL
    )""",
    """CREATE TRIGGER never_changed BEFORE UPDATE ON edits
        BEGIN SELECT RAISE(ABORT, 'edits are only ever added'); END""",
    """CREATE TRIGGER never_deleted BEFORE DELETE ON edits
        BEGIN SELECT RAISE(ABORT, 'edits are only ever added'); END""",
    "CREATE TABLE IF NOT EXISTS markers (name TEXT PRIMARY KEY, secret TEXT NOT NULL)",
    f"PRAGMA user_version = {_VERSION}",
)
_INSERT = f"INSERT INTO edits VALUES ({'?, ' * len(COLUMNS)}?)"
_NOT_ITS_FAULT = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


class JustSaved(UserError):
    """Somebody else added to the journal first."""


class Unsound(UserError):
    """The journal is missing, damaged, or older than it should be."""


@dataclass(frozen=True)
class Marker:
    name: str
    secret: str


class JournalFile:
    """Every call opens the file afresh, so threads and processes can share it."""

    def __init__(self, results: Path) -> None:
        self.path = results / "data" / "review.sqlite3"
        self.copy = results / "backup" / "journal.jsonl"
        self._markers_copy = results / "backup" / "markers.json"

    def read(self, at_least: int = 0) -> Journal:
        """Return the whole journal, which must have at least so many edits."""
        copied = read_copy(self.copy)  # first, since it is written second
        edits, expected = self.edits_after(0), max([at_least, *copied])
        if len(edits) < expected:
            raise self._older(len(edits), expected)
        if any(edits[id - 1] != edit for id, edit in copied.items()):
            raise self._unsound("has other edits than were saved in this folder")
        return Journal(edits, self._append)

    def edits_after(self, last: int) -> list[Edit]:
        if not (last or self.path.exists()):
            return []
        with self._connected() as database:
            if not last and database.execute("PRAGMA integrity_check").fetchone() != (
                "ok",
            ):
                raise ValueError
            edits = _edits(database, last)
        if last and not edits:
            raise self._unsound("is older than the journal that was here a moment ago")
        return edits[1:] if last else edits

    def back_up(self, journal: Journal) -> None:
        """Add to the copy whatever it lacks, as after an upgrade or a full disk."""
        copied = read_copy(self.copy)
        add_to_copy(
            self.copy, (e for e in journal.edits.values() if e.id not in copied)
        )
        self._copy_markers()

    def markers(self) -> list[Marker]:
        """Return the markers. The first is the lead."""
        if not (self.path.exists() or self.copy.exists()):
            return []
        with self._connected() as database:
            return _markers(database)

    def give_link(self, name: str) -> None:
        """Add a marker, or replace their secret so that the old link stops working."""
        with self._writing() as database:
            database.execute(
                "INSERT INTO markers VALUES (?, ?) "
                "ON CONFLICT (name) DO UPDATE SET secret = excluded.secret",
                [name, secrets.token_urlsafe(24)],
            )
        self._copy_markers()

    def salvage(self) -> tuple[dict[int, Edit], list[Marker]]:
        """Return every edit that is whole, by id, and the markers. The copy's win."""
        edits, markers = read_copy(self.copy), []
        with suppress(UserError), self._connected() as database:
            markers = _markers(database)
        with suppress(OSError, ValueError, TypeError, KeyError):
            saved = json.loads(self._markers_copy.read_bytes())["markers"]
            markers = [Marker(*each) for each in saved]
        with suppress(UserError):
            own = {edit.id: edit for edit in self.edits_after(0)}
            if all(edits.get(id, edit) == edit for id, edit in own.items()):
                edits |= own
        return edits, markers

    def create(self, edits: Sequence[Edit], markers: Sequence[Marker]) -> None:
        with closing(sqlite3.connect(self.path)) as database, database:
            _upgrade(database)
            database.executemany(_INSERT, map(as_row, edits))
            database.executemany(
                "INSERT INTO markers VALUES (?, ?)", map(astuple, markers)
            )

    def _append(self, edits: Sequence[Edit]) -> None:
        """All or none, and on the disk before this returns."""
        with self._writing() as database:
            (last,) = database.execute(
                "SELECT coalesce(max(id), 0) FROM edits"
            ).fetchone()
            if last >= edits[0].id:
                raise JustSaved("Somebody else has just saved. Try again.")
            if last < edits[0].id - 1:
                raise self._older(last, edits[0].id - 1)
            database.executemany(_INSERT, map(as_row, edits))
        with suppress(OSError):  # they are saved, and back_up() will try again
            add_to_copy(self.copy, edits)

    def _copy_markers(self) -> None:
        if markers := [astuple(marker) for marker in self.markers()]:
            write_file(
                self._markers_copy, json.dumps({"version": 1, "markers": markers})
            )

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected(may_create=True) as database:
            _upgrade(database)
            yield database

    @contextmanager
    def _connected(self, may_create: bool = False) -> Iterator[sqlite3.Connection]:
        is_there = self.path.exists()
        if not is_there and (self.copy.exists() or not may_create):
            raise self._unsound("is missing")
        # The default rollback journal, unlike WAL, leaves one whole file to copy.
        try:
            with closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                if _version(database) > _VERSION:
                    raise Unsound(
                        f"{self.path} was written by a newer cardlab. Upgrade cardlab. "
                        "If there is none, the file is damaged: run grade restore"
                    )
                if not _version(database) and self.copy.exists():
                    raise self._unsound("is empty")
                yield database
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NOT_ITS_FAULT):
                raise UserError(f"Cannot use {self.path}: {error}.") from None
            raise self._unsound(f"is damaged or cannot be used ({error})") from None
        except (ValueError, TypeError):
            raise self._unsound("is damaged") from None

    def _older(self, has: int, expected: int) -> Unsound:
        if not self.path.exists():
            return self._unsound("is missing")
        return self._unsound(
            f"is older than it should be, with {has} of {expected} edits"
        )

    def _unsound(self, how: str) -> Unsound:
        return Unsound(
            f"{self.path} {how}. It holds staff's decisions, so nothing was changed. "
            "To restore it from its copy, run: grade restore"
        )


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _markers(database: sqlite3.Connection) -> list[Marker]:
    query = "SELECT name, secret FROM markers ORDER BY rowid"
    return (
        [Marker(*row) for row in database.execute(query)] if _version(database) else []
    )


def _edits(database: sqlite3.Connection, first: int) -> list[Edit]:
    """Return the edits from this id on. Raise ValueError if one is damaged or lacking."""
    if not _version(database):
        if database.execute("SELECT * FROM sqlite_master").fetchone():
            raise ValueError
        return []
    read = from_row if _version(database) == _VERSION else from_first_format
    rows = database.execute("SELECT * FROM edits WHERE id >= ? ORDER BY id", [first])
    edits = list(map(read, rows))
    if any(edit.id != id for id, edit in enumerate(edits, first or 1)):
        raise ValueError
    return edits


def _upgrade(database: sqlite3.Connection) -> None:
    """Begin a transaction, in which the file is in the present format."""
    database.execute("BEGIN IMMEDIATE")
    if _version(database) != _VERSION:
        edits = _edits(database, 0)
        for statement in ("DROP TABLE IF EXISTS edits", *_SCHEMA):
            database.execute(statement)
        database.executemany(_INSERT, map(as_row, edits))


def login_name() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "instructor"


def marker_name(text: str) -> str:
    name = " ".join(text.split())
    if not (0 < len(name) <= 60 and name.isprintable()):
        raise UserError("A marker's name must be from 1 to 60 ordinary characters.")
    return name
