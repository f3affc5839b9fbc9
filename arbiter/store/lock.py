"""The lock that allows only one writer for each store."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from arbiter.errors import InputError


class StoreInUse(InputError):
    """Another process holds the lock."""


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Hold SQLite's lock on a side file. That works on every system, and ends with the process, however it dies."""
    lock_path = os.path.realpath(path) + ".lock"
    with closing(_acquire(lock_path, path)) as connection:
        try:
            yield
        finally:
            # Windows removes no open file, so ours is closed first. For the same reason, the removal cannot harm a
            # process that takes the lock in between.
            if sys.platform == "win32":
                connection.close()
            with suppress(OSError):
                os.unlink(lock_path)


def _acquire(lock_path: str, path: str) -> sqlite3.Connection:
    while True:
        connection = None
        try:
            connection = sqlite3.connect(lock_path, timeout=0, isolation_level=None, check_same_thread=False)
            before = _file_id(lock_path)
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if connection is not None:
                connection.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StoreInUse(f"another arbiter is using {path}; wait for it, or name another store") from None
            raise InputError(f"cannot write beside the store {path}: {error}") from None
        if before is not None and before == _file_id(lock_path):
            return connection
        connection.close()  # The last holder removed the file just now, so this lock is on a file that nobody sees.


def _file_id(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None
