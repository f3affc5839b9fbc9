"""One SQLite file holds a daemon's queue, and its seats' games move by move. docs/daemon.md describes its schema."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import msgspec

from arbiter.errors import InputError, RunError
from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameKey
from arbiter.server.stored import MatchEntry, MatchProgress, SeatedGameStatus
from arbiter.store.file_format import FileFormat

FORMAT_VERSION = 1
_TABLES = """
CREATE TABLE matches (id INTEGER PRIMARY KEY, entry TEXT NOT NULL, progress TEXT NOT NULL);
CREATE TABLE games (match INTEGER, game TEXT, status TEXT NOT NULL, PRIMARY KEY (match, game)) WITHOUT ROWID;
CREATE TABLE moves (
    match INTEGER, game TEXT, ply INTEGER, move TEXT NOT NULL, PRIMARY KEY (match, game, ply)
) WITHOUT ROWID;
"""
_FORMAT = FileFormat("queue", b"ARBQ", FORMAT_VERSION, _TABLES)


class QueueDatabase:
    """Its methods block on the disk, may be called from any thread, and raise RunError."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, threading.Lock()
        try:
            with ExitStack() as on_failure:
                self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
                on_failure.callback(self.close)
                version = _FORMAT.check(self._connection, path, "name another data folder")
                self._connection.execute("PRAGMA journal_mode = WAL")
                # A person's move cannot be played again after a power cut.
                self._connection.execute("PRAGMA synchronous = FULL")
                if not version:
                    _FORMAT.create(self._connection)
                on_failure.pop_all()
        except sqlite3.Error as error:
            raise InputError(f"cannot open the queue {path}: {error}") from None

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def matches(self) -> list[tuple[MatchEntry, MatchProgress]]:
        with self._transaction() as database:
            rows = database.execute("SELECT entry, progress FROM matches ORDER BY id").fetchall()
        try:
            return [
                (msgspec.json.decode(e, type=MatchEntry), msgspec.json.decode(p, type=MatchProgress)) for e, p in rows
            ]
        except msgspec.DecodeError as error:
            raise InputError(f"cannot read a match in {self._path} ({error}); upgrade Chess Arbiter") from None

    def add(self, entry: MatchEntry, progress: MatchProgress) -> None:
        with self._transaction() as database:
            database.execute("INSERT INTO matches VALUES (?, ?, ?)", (entry.id, _json(entry), _json(progress)))

    def update(self, match: int, progress: MatchProgress) -> None:
        with self._transaction() as database:
            database.execute("UPDATE matches SET progress = ? WHERE id = ?", (_json(progress), match))
            if progress.state == "finished":
                database.execute("DELETE FROM games WHERE match = ?", (match,))
                database.execute("DELETE FROM moves WHERE match = ?", (match,))

    def game(self, match: int, key: GameKey) -> tuple[SeatedGameStatus | None, list[MoveRecord]]:
        """Read a seat's game: its status, or None if it never began, and its moves after the book."""
        game = (match, str(key))
        with self._transaction() as database:
            row = database.execute("SELECT status FROM games WHERE match = ? AND game = ?", game).fetchone()
            rows = database.execute("SELECT move FROM moves WHERE match = ? AND game = ? ORDER BY ply", game)
            moves = [msgspec.json.decode(move, type=MoveRecord) for (move,) in rows]
        return None if row is None else msgspec.json.decode(row[0], type=SeatedGameStatus), moves

    def unfinished(self, match: int) -> set[str]:
        """Give the keys of the seats' games that were interrupted."""
        with self._transaction() as database:
            rows = database.execute("SELECT game, status FROM games WHERE match = ?", (match,)).fetchall()
        return {game for game, status in rows if msgspec.json.decode(status, type=SeatedGameStatus).outcome is None}

    def save_game(
        self, match: int, key: GameKey, status: SeatedGameStatus, after: int, moves: Sequence[MoveRecord]
    ) -> None:
        """Save a game's status and its new moves, which follow `after` half-moves."""
        rows = [(match, str(key), ply, _json(move)) for ply, move in enumerate(moves, after + 1)]
        with self._transaction() as database:
            database.execute("REPLACE INTO games VALUES (?, ?, ?)", (match, str(key), _json(status)))
            database.executemany("REPLACE INTO moves VALUES (?, ?, ?, ?)", rows)

    def forget_games(self, match: int, keys: Sequence[GameKey]) -> None:
        """Delete games that have reached the match's store."""
        games = [(match, str(key)) for key in keys]
        with self._transaction() as database:
            database.executemany("DELETE FROM games WHERE match = ? AND game = ?", games)
            database.executemany("DELETE FROM moves WHERE match = ? AND game = ?", games)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection:
                self._connection.execute("BEGIN")
                yield self._connection
        except sqlite3.Error as error:
            raise RunError(f"cannot use the queue {self._path}: {error}") from None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
