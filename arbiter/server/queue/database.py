"""One SQLite file holds a daemon's queue and its seats' games, move by move. See docs/reference/stored-formats.md."""

import math
import sqlite3
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import msgspec
import trio

from arbiter.errors import InputError, RunError
from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameKey
from arbiter.server.log import WriteLog
from arbiter.server.queue.journal import Journal
from arbiter.server.stored import MatchProgress, SeatedGameStatus
from arbiter.server.tokens import hashed
from arbiter.store.file_format import FileFormat
from arbiter.waiting import Changes

FORMAT_VERSION = 2
_FIRST_TABLES = """
CREATE TABLE matches (id INTEGER PRIMARY KEY, entry TEXT NOT NULL, progress TEXT NOT NULL);
CREATE TABLE games (match INTEGER, game TEXT, status TEXT NOT NULL, PRIMARY KEY (match, game)) WITHOUT ROWID;
CREATE TABLE moves (
    match INTEGER, game TEXT, ply INTEGER, move TEXT NOT NULL, PRIMARY KEY (match, game, ply)
) WITHOUT ROWID;
"""
# With AUTOINCREMENT no id is used twice, so a new guest never gets the games of an earlier one.
_LOBBY_TABLES = """
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE, kind TEXT NOT NULL,
    token_hash BLOB, password_hash BLOB
);
CREATE TABLE lobby_games (id INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT NOT NULL);
CREATE TABLE past_games (
    id INTEGER PRIMARY KEY, match INTEGER NOT NULL, game TEXT NOT NULL, white INTEGER, black INTEGER,
    summary TEXT NOT NULL, pgn TEXT NOT NULL, UNIQUE (match, game)
);
CREATE INDEX past_games_by_white ON past_games (white);
CREATE INDEX past_games_by_black ON past_games (black);
"""
_JOURNAL_TABLE = "CREATE TABLE IF NOT EXISTS journal AS SELECT 0 AS committed;"
# With these, a match can be found without reading the others.
_MATCH_INDEXES = """
CREATE INDEX matches_by_state ON matches (json_extract(progress, '$.state'));
CREATE INDEX matches_by_served ON matches (json_extract(entry, '$.served'));
CREATE TABLE seat_tokens (hash BLOB PRIMARY KEY, match INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO seat_tokens SELECT hashed(token.value), matches.id FROM matches, json_each(entry, '$.tokens') AS token;
"""
# The one at index N leads from format N to the next.
_MIGRATIONS = (_FIRST_TABLES, _LOBBY_TABLES + _JOURNAL_TABLE + _MATCH_INDEXES)
_FORMAT = FileFormat("queue", b"ARBQ", FORMAT_VERSION, "".join(_MIGRATIONS))
_GATHER_S = 0.1  # A change that nobody waits for is committed after this long, with all that came meanwhile.
_PAUSE_S = 0.02  # Commits that are waited for begin at least this far apart, so that they take little processor time.
_RETRY_S = 10
_ROWS_A_STATEMENT = 32


class QueueDatabase:
    """Its methods raise RunError. The plain ones, other than `save_game`, block, and may run in any thread."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, threading.Lock()
        self._appended, self._commits = Changes(), Changes()
        self._committing, self._next_commit_at = False, -math.inf
        try:
            with ExitStack() as on_failure:
                self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
                on_failure.callback(self._connection.close)
                version = _FORMAT.check(self._connection, path, "name another data folder")
                self._connection.execute("PRAGMA journal_mode = WAL")
                # A person's move cannot be played again after a power cut.
                self._connection.execute("PRAGMA synchronous = FULL")
                if version < FORMAT_VERSION:
                    self._connection.create_function("hashed", 1, hashed)
                    _FORMAT.migrate(self._connection, "".join(_MIGRATIONS[version:]))
                self._journal = Journal(path, *self._connection.execute("SELECT committed FROM journal").fetchone())
                on_failure.callback(self._journal.close)
                self._commit_journal()
                self._journal.clear()
                on_failure.pop_all()
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"cannot open the queue {path}: {error}") from None

    def close(self) -> None:
        with self._lock:
            with suppress(sqlite3.Error, OSError):  # The journal then stays, and the next start applies it.
                self._commit_journal()
            self._journal.close()
            self._connection.close()

    def update(self, match: int, progress: MatchProgress) -> None:
        with self.transaction() as database:
            database.execute("UPDATE matches SET progress = ? WHERE id = ?", (_json(progress), match))
            if progress.state == "finished":
                database.execute("DELETE FROM games WHERE match = ?", (match,))
                database.execute("DELETE FROM moves WHERE match = ?", (match,))

    def game(self, match: int, key: GameKey) -> tuple[SeatedGameStatus | None, list[MoveRecord]]:
        """Read a seat's game: its status, or None if it never began, and its moves after the book."""
        game = (match, str(key))
        with self.transaction() as database:
            row = database.execute("SELECT status FROM games WHERE match = ? AND game = ?", game).fetchone()
            rows = database.execute("SELECT move FROM moves WHERE match = ? AND game = ? ORDER BY ply", game)
            moves = [msgspec.json.decode(move, type=MoveRecord) for (move,) in rows]
        return None if row is None else msgspec.json.decode(row[0], type=SeatedGameStatus), moves

    def unfinished(self, match: int) -> set[str]:
        """Give the keys of the seats' games that were interrupted."""
        with self.transaction() as database:
            rows = database.execute("SELECT game, status FROM games WHERE match = ?", (match,)).fetchall()
        return {game for game, status in rows if msgspec.json.decode(status, type=SeatedGameStatus).outcome is None}

    def save_game(
        self, match: int, key: GameKey, status: SeatedGameStatus, after: int, moves: Sequence[MoveRecord]
    ) -> Callable[[], Awaitable[None]]:
        """Save a game's status and its new moves, which follow `after` half-moves. Call it from the event loop.

        It does not wait for the disk, yet the change survives the end of the process. Await what it returns, and the
        change survives a power cut as well.
        """
        number = self._journal.append(match, str(key), status, after, moves)
        self._appended.announce()
        return partial(self._until_committed, number)

    async def keep_committing(self, log: WriteLog) -> None:
        """Commit the games' changes until cancelled."""
        journal = self._journal
        while True:
            await self._appended.until(lambda: journal.committed < journal.last)
            await trio.sleep(_GATHER_S)
            try:
                await self._until_committed(journal.last)
            except RunError as error:
                log("error", str(error))
                await trio.sleep(_RETRY_S)

    def forget_games(self, match: int, keys: Sequence[GameKey]) -> None:
        """Delete games that have reached the match's store."""
        games = [(match, str(key)) for key in keys]
        with self.transaction() as database:
            database.executemany("DELETE FROM games WHERE match = ? AND game = ?", games)
            database.executemany("DELETE FROM moves WHERE match = ? AND game = ?", games)

    async def _until_committed(self, number: int) -> None:
        """Commit all changes so far, unless that one is committed. Whoever waits meanwhile shares a commit.

        They all wake together. A lock would let one through in each round of the loop, which is too few under load.
        """

        def commit() -> None:
            with self.transaction():
                pass

        await self._commits.until(lambda: self._journal.committed >= number or not self._committing)
        if self._journal.committed < number:
            self._committing = True
            try:
                await trio.sleep_until(self._next_commit_at)
                self._next_commit_at = trio.current_time() + _PAUSE_S
                await trio.to_thread.run_sync(commit)
            finally:
                self._committing = False
                self._commits.announce()

    def _commit_journal(self) -> None:
        if not (changes := self._journal.pending()):
            return
        statuses = {(change.match, change.game): change.status for change in changes}
        moves = [
            (change.match, change.game, ply, _json(move))
            for change in changes
            for ply, move in enumerate(change.moves, change.after + 1)
        ]
        with self._connection as database:
            database.execute("BEGIN")
            _replace(database, "games", [(*game, _json(status)) for game, status in statuses.items()])
            _replace(database, "moves", moves)
            database.execute("UPDATE journal SET committed = ?", (changes[-1].number,))
        self._journal.note_committed(changes[-1].number)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Run a transaction that follows every change in the journal."""
        try:
            with self._lock:
                self._commit_journal()
                with self._connection:
                    self._connection.execute("BEGIN")
                    yield self._connection
        except (sqlite3.Error, OSError) as error:
            raise RunError(f"cannot use the queue {self._path}: {error}") from None


def _replace(database: sqlite3.Connection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    """Write many rows with each statement. After every statement, this thread must win the GIL back from the loop."""
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[start : start + _ROWS_A_STATEMENT]
        values = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        database.execute(f"REPLACE INTO {table} VALUES {values}", [value for row in some for value in row])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
