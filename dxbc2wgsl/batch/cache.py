"""The results of one run, kept on disk so that a repeat is found without memory growing."""

import sqlite3
from contextlib import suppress


class ResultCache:
    """If the temporary folder fills up, results are forgotten and repeats are translated again."""

    def __init__(self) -> None:
        # An empty name is a private file that SQLite makes once 2 MB of memory is full, and that
        # vanishes with the connection or the process.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE results (key BLOB PRIMARY KEY, result BLOB)")
        self._intact = True

    def get(self, key: bytes) -> bytes | None:
        if self._intact:
            with suppress(sqlite3.DatabaseError):
                query = "SELECT result FROM results WHERE key = ?"
                for (result,) in self._database.execute(query, (key,)):
                    return bytes(result)
        return None

    def put(self, key: bytes, result: bytes) -> None:
        if self._intact:
            try:
                self._database.execute("INSERT OR IGNORE INTO results VALUES (?, ?)", (key, result))
            except sqlite3.DatabaseError:
                self._intact = False

    def close(self) -> None:
        self._database.close()
