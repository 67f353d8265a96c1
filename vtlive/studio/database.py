"""An SQLite file that only its owner can read, that loses no commit, and that keeps nothing deleted.

SQLite's `secure_delete` overwrites deleted rows, but copies of them would outlive it in four places:
the rollback journal, temporary files, pages cut off the file's end, and the spare room of pages that rows have left.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vtlive.errors import VtliveError
from vtlive.files.owner_only import make_private_file

_SETTINGS = """
PRAGMA journal_mode = PERSIST;  -- kept for us to overwrite, and not handed to the disk's free space
PRAGMA locking_mode = NORMAL;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = ON;
PRAGMA synchronous = EXTRA;
PRAGMA fullfsync = ON;
PRAGMA foreign_keys = ON;
"""
_SHRINKS_ITSELF = 1  # auto_vacuum = FULL
_WIPE_BYTES = 1 << 20


class Database:
    """Any thread may use it. A new file is made with the `schema` script."""

    def __init__(self, path: Path, schema: str, version: int) -> None:
        self._path, self._journal, self._lock = path, Path(f"{path.resolve()}-journal"), threading.RLock()
        make_private_file(path)  # a copy from a backup may have lost that
        self._connection = sqlite3.connect(path, check_same_thread=False)
        try:
            with self.transaction() as connection:
                # The first read undoes what a crash left half done. In any other mode it would unlink the journal.
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                found = connection.execute("PRAGMA user_version").fetchone()[0]
                if found > version:
                    raise VtliveError(f"{path} was written by a newer vtlive: upgrade vtlive to open it")
                connection.executescript(_SETTINGS)
                if found == 0:
                    connection.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;")
                if connection.execute("PRAGMA auto_vacuum").fetchone()[0] == _SHRINKS_ITSELF:
                    connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # only when asked, which it never is
                make_private_file(self._journal)  # on Windows it would be as open as its folder
                connection.execute("PRAGMA user_version").fetchall()  # only a read gives up the exclusive lock
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Its changes are on the disk when it ends."""
        try:
            with self._lock:
                with self._connection:
                    yield self._connection
                if self._journal.exists() and self._journal.stat().st_size:
                    self._wipe_journal()
        except (sqlite3.Error, OSError) as error:
            raise VtliveError(f"the records in {self._path} cannot be used: {error}") from error

    def run(self, statement: str, *values: object) -> list[tuple]:
        with self.transaction() as connection:
            return connection.execute(statement, values).fetchall()

    def purge(self) -> None:
        """Empty and refill each table, so that every page that a deleted row has ever been on is overwritten.

        VACUUM would do that too, but through a copy of everything in a temporary file or in memory.
        """
        with self._lock:
            tables = self.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
            self.run("PRAGMA foreign_keys = OFF")
            try:
                with self.transaction() as connection:
                    connection.execute("BEGIN IMMEDIATE")
                    for (table,) in tables:
                        connection.execute(f'CREATE TABLE aside AS SELECT * FROM "{table}" LIMIT 0')
                        _move_rows(connection, table, "aside")
                        _move_rows(connection, "aside", table)
                        connection.execute("DROP TABLE aside")
            finally:
                self.run("PRAGMA foreign_keys = ON")

    def _wipe_journal(self) -> None:
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")  # now no other process needs the journal
            size = self._journal.stat().st_size
            with self._journal.open("r+b") as journal:
                journal.writelines(bytes(min(_WIPE_BYTES, size - done)) for done in range(0, size, _WIPE_BYTES))
                journal.flush()
                os.fsync(journal.fileno())
                journal.truncate(0)


def _move_rows(connection: sqlite3.Connection, source: str, destination: str) -> None:
    """One by one, so that each takes the room of the one before and the file does not grow."""
    for row in connection.execute(f'SELECT rowid FROM "{source}"').fetchall():
        connection.execute(f'INSERT INTO "{destination}" SELECT * FROM "{source}" WHERE rowid = ?', row)
        connection.execute(f'DELETE FROM "{source}" WHERE rowid = ?', row)
    connection.execute(f'DELETE FROM "{source}"')  # this clears the table's first page too
