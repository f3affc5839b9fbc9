"""One writer for each store."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from arbiter.errors import InputError


@contextmanager
def locked(path: str) -> Iterator[None]:
    """SQLite's own lock on a side file: it works on every system, and ends with its process, however that dies."""
    lock_path = os.path.realpath(path) + ".lock"
    with closing(_acquire(lock_path, path)) as connection:
        try:
            yield
        finally:
            if sys.platform == "win32":  # It removes no open file: not ours, and so not a successor's either.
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
                raise InputError(f"another arbiter is using {path}; wait for it, or name another store") from None
            raise InputError(f"cannot write beside the store {path}: {error}") from None
        if before is not None and before == _file_id(lock_path):
            return connection
        connection.close()  # Its last holder removed the file just now.


def _file_id(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None
