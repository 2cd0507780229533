"""Bytes by key, in SQLite. No failure is raised: the store then just lacks the entry."""

import os
import sqlite3
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from typing import Final

_WAIT_SECONDS: Final = 10.0  # for another run, which holds the lock for milliseconds
_UNSAVED_BYTES: Final = 4 << 20
_UNSAVED_SECONDS: Final = 2.0  # as much work as an interrupted run loses
_PAGE: Final = 16384
_SET_UP: Final = f"""
    PRAGMA trusted_schema = OFF;
    PRAGMA page_size = {_PAGE};
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, checksum INTEGER, value BLOB);
"""
_USED_PAGES: Final = (
    "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count"
)
_DROP_OLDEST: Final = """
    DELETE FROM entries
    WHERE rowid <= (SELECT min(rowid) + (max(rowid) - min(rowid)) / 8 FROM entries)
"""
_FAILURES: Final = (sqlite3.Error, UnicodeDecodeError)  # SQLite's message may quote the file
# SQLITE_ERROR is what a file with other tables or columns gives.
_DAMAGE: Final = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Store:
    """With no path it is a private file, which vanishes with the connection or the process."""

    def __init__(self, path: str = "", max_bytes: int = 1 << 62) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self.largest_value = max_bytes // 4
        self._unsaved: dict[bytes, bytes] = {}
        self._unsaved_bytes = 0
        self._saved_at = time.monotonic()
        self._may_start_over = bool(path)
        self._database: sqlite3.Connection | None = None
        self._open()

    def _open(self) -> None:
        try:
            self._database = sqlite3.connect(self._path, _WAIT_SECONDS, check_same_thread=False)
            self._database.text_factory = bytes  # damage can turn a value into undecodable text
            self._database.executescript(_SET_UP)
        except _FAILURES as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        """A damaged file is replaced, once. One that is locked, full or read-only is let be."""
        if self._database:
            self._database.close()
        self._database = None
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        if self._may_start_over and code & 0xFF in _DAMAGE:
            self._may_start_over = False
            with suppress(OSError):
                os.remove(self._path)
                self._open()

    def get_many(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        found = {key: self._unsaved[key] for key in keys if key in self._unsaved}
        if self._database and keys:
            marks = ",".join("?" * len(keys))
            query = f"SELECT key, checksum, value FROM entries WHERE key IN ({marks})"
            try:
                rows = self._database.execute(query, list(keys)).fetchall()
            except _FAILURES as error:
                self._fail(error)
                return found
            for key, checksum, value in rows:  # SQLite does not notice damage within a value
                if key in keys and type(value) is bytes and checksum == _checksum(key, value):
                    found.setdefault(key, value)
        return found

    def get(self, key: bytes) -> bytes | None:
        return self.get_many([key]).get(key)

    def put(self, key: bytes, value: bytes) -> None:
        if len(value) <= self.largest_value:
            self._unsaved[key] = value
            self._unsaved_bytes += len(value)
        is_due = time.monotonic() - self._saved_at > _UNSAVED_SECONDS
        if is_due or self._unsaved_bytes > min(_UNSAVED_BYTES, self.largest_value):
            self.save()

    def save(self) -> None:
        rows = [(key, _checksum(key, value), value) for key, value in self._unsaved.items()]
        if self._database and rows:
            try:
                with self._database as database:
                    database.execute("BEGIN IMMEDIATE")
                    self._make_room(database)
                    database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            except _FAILURES as error:
                self._fail(error)
        self._unsaved, self._unsaved_bytes, self._saved_at = {}, 0, time.monotonic()

    def _make_room(self, database: sqlite3.Connection) -> None:
        """Drops old entries until twice the new bytes fit, since pages may be half empty."""
        room = self._max_bytes - 2 * self._unsaved_bytes
        while database.execute(_USED_PAGES).fetchone()[0] * _PAGE > room:
            if not database.execute(_DROP_OLDEST).rowcount:
                return

    def close(self) -> None:
        self.save()
        if self._database:
            self._database.close()
            self._database = None


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
