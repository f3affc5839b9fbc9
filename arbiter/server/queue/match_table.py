"""The matches in the queue's file. Each query uses an index, so a start takes no longer for all that have ended."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import msgspec

from arbiter.errors import InputError
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.stored import MatchEntry, MatchProgress
from arbiter.server.tokens import hashed

StoredMatch = tuple[MatchEntry, MatchProgress]
Shown = TypeVar("Shown")

_STATE = "json_extract(progress, '$.state')"  # It must be spelled as in the index.
_PAGE = 100


class MatchTable:
    """Its methods block on the disk, may be called from any thread, and raise RunError or InputError."""

    def __init__(self, database: QueueDatabase) -> None:
        self._database = database

    def add(self, entry: MatchEntry, progress: MatchProgress) -> None:
        with self._database.transaction() as database:
            insert_match(database, entry, progress)

    def unended(self) -> list[StoredMatch]:
        return sorted(self._select(f"{_STATE} IN ('queued', 'running', 'paused')"), key=lambda match: match[0].id)

    def numbered(self, number: int) -> StoredMatch | None:
        return next(iter(self._select("id = ?", number)), None)

    def number_served(self, digest: str) -> int | None:
        """Find the match that `arbiter serve` queued for a config."""
        return self._number("SELECT min(id) FROM matches WHERE json_extract(entry, '$.served') = ?", digest)

    def number_with_seat(self, token: str) -> int | None:
        return self._number("SELECT min(match) FROM seat_tokens WHERE hash = ?", hashed(token))

    def last_number(self) -> int:
        return self._number("SELECT max(id) FROM matches") or 0

    def states(self) -> Counter[str]:
        with self._database.transaction() as database:
            return Counter(dict(database.execute(f"SELECT {_STATE}, count(*) FROM matches GROUP BY 1")))

    def show_all(self, show: Callable[[MatchEntry, MatchProgress], Shown]) -> dict[int, Shown]:
        """Show every match. They are read a few at a time, so that the games' commits get their turns."""
        shown: dict[int, Shown] = {}
        while page := self._select(f"id > ? ORDER BY id LIMIT {_PAGE}", next(reversed(shown), 0)):
            shown |= {entry.id: show(entry, progress) for entry, progress in page}
        return shown

    def _number(self, query: str, *values: object) -> int | None:
        with self._database.transaction() as database:
            number: int | None = database.execute(query, values).fetchone()[0]
        return number

    def _select(self, where: str, *values: object) -> list[StoredMatch]:
        with self._database.transaction() as database:
            rows = database.execute(f"SELECT entry, progress FROM matches WHERE {where}", values).fetchall()
        try:
            return [
                (msgspec.json.decode(e, type=MatchEntry), msgspec.json.decode(p, type=MatchProgress)) for e, p in rows
            ]
        except msgspec.DecodeError as error:
            raise InputError(f"cannot read a match in the queue ({error}); upgrade Chess Arbiter") from None


def insert_match(database: sqlite3.Connection, entry: MatchEntry, progress: MatchProgress) -> None:
    texts = (msgspec.json.encode(each).decode() for each in (entry, progress))
    database.execute("INSERT INTO matches VALUES (?, ?, ?)", (entry.id, *texts))
    hashes = [(hashed(token), entry.id) for token in entry.tokens.values()]
    database.executemany("INSERT INTO seat_tokens VALUES (?, ?)", hashes)
