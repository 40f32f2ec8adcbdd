"""The SQLite file that keeps the markers and their edits."""

import getpass
import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder._errors import UserError
from autograder._gradebook.journal import Edit, Journal, Topic

_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS edits (
    about TEXT NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
    work TEXT NOT NULL, replaces INTEGER NOT NULL, id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL, why TEXT NOT NULL
);
CREATE TRIGGER IF NOT EXISTS never_changed BEFORE UPDATE ON edits
    BEGIN SELECT RAISE(ABORT, 'edits are only ever added'); END;
CREATE TRIGGER IF NOT EXISTS never_deleted BEFORE DELETE ON edits
    BEGIN SELECT RAISE(ABORT, 'edits are only ever added'); END;
CREATE TABLE IF NOT EXISTS markers (name TEXT PRIMARY KEY, secret TEXT NOT NULL);
PRAGMA user_version = {_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Marker:
    name: str
    secret: str


class JournalFile:
    """Every call opens the file afresh, so threads and processes can share it."""

    def __init__(self, results: Path) -> None:
        self.path = results / "data" / "review.sqlite3"

    def read(self) -> Journal:
        return Journal(self.edits_after(0))

    def edits_after(self, last: int) -> list[Edit]:
        if not self.path.exists():
            return []
        with self._connected() as database:
            rows = database.execute(
                "SELECT * FROM edits WHERE id > ? ORDER BY id", [last]
            )
            return [
                Edit(about, Topic(topic), key, json.loads(value), *rest)
                for about, topic, key, value, *rest in rows
            ]

    def append(self, edits: Iterable[Edit], who: str, why: str, last: int) -> None:
        """All or none, and on the disk before this returns.

        `last` is the latest edit that the caller knew of when it made these.
        """
        at = datetime.now(UTC).isoformat(timespec="seconds")
        rows = [
            (e.about, e.topic.value, e.key, json.dumps(e.value), e.work, e.replaces)
            + (id, last + 1, who, at, why)
            for id, e in enumerate(edits, last + 1)
        ]
        with self._connected() as database:
            try:
                database.executemany(f"INSERT INTO edits VALUES ({'?,' * 10}?)", rows)
            except sqlite3.IntegrityError:
                raise UserError("Somebody else has just saved. Try again.") from None

    def markers(self) -> list[Marker]:
        """The first is the lead."""
        with self._connected() as database:
            rows = database.execute("SELECT * FROM markers ORDER BY rowid")
            return [Marker(*row) for row in rows]

    def give_link(self, name: str) -> None:
        """Add a marker, or replace their secret so that the old link stops working."""
        with self._connected() as database:
            database.execute(
                "INSERT INTO markers VALUES (?, ?) "
                "ON CONFLICT (name) DO UPDATE SET secret = excluded.secret",
                [name, secrets.token_urlsafe(24)],
            )

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # The default rollback journal, unlike WAL, leaves one whole file to copy.
        try:
            with closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > _VERSION:
                    raise UserError(
                        f"{self.path} was written by a newer cardlab. Upgrade cardlab."
                    )
                if not version:
                    database.executescript(_SCHEMA)
                yield database
        except sqlite3.OperationalError as error:
            raise UserError(f"Cannot use {self.path}: {error}.") from None
        except sqlite3.DatabaseError:
            raise UserError(
                f"{self.path} is damaged. It holds the markers' work, so restore a copy."
            ) from None


def login_name() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "instructor"


def marker_name(text: str) -> str:
    name = " ".join(text.split())
    if not (0 < len(name) <= 60 and name.isprintable()):
        raise UserError("A marker's name must be from 1 to 60 ordinary characters.")
    return name
