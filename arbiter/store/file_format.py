"""How our SQLite files are marked with their kind and version, so that no other file is ever written to."""

import sqlite3

from msgspec import Struct

from arbiter.errors import InputError


class FileFormat(Struct, frozen=True):
    name: str
    mark: bytes  # These four bytes are the file's `application_id`.
    version: int
    tables: str

    def check(self, connection: sqlite3.Connection, path: str, advice: str) -> int:
        """Return the file's version, or 0 if it is new. Raises InputError if it is another program's, or too new."""
        version, owner, has_tables = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("user_version", "application_id", "schema_version")
        )
        if has_tables and owner != int.from_bytes(self.mark, "big"):
            raise InputError(f"{path} is another program's database; {advice}")
        if version > self.version:
            known = f"this release reads up to {self.version}"
            raise InputError(f"{path} has {self.name} format {version}, and {known}; upgrade Chess Arbiter")
        return int(version)

    def create(self, connection: sqlite3.Connection) -> None:
        """Make the tables and mark the file, in one transaction."""
        self.migrate(connection, self.tables)

    def migrate(self, connection: sqlite3.Connection, statements: str) -> None:
        """Run the statements that bring a file to this version, and mark it, in one transaction."""
        marks = f"PRAGMA application_id = {int.from_bytes(self.mark, 'big')}; PRAGMA user_version = {self.version};"
        connection.executescript(f"BEGIN; {statements} {marks} COMMIT;")
