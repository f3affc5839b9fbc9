"""One SQLite file holds a run. docs/reference/stored-formats.md describes its schema."""

import itertools
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from arbiter.config.tables.model import Config
from arbiter.errors import InputError, RunError
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending, Result
from arbiter.store.file_format import FileFormat
from arbiter.store.summary import GameSummary

FORMAT_VERSION = 2
_UNAMENDED_VERSION = 1  # A store has this format until it is amended, so that the first release can still open it.
_TABLES = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    stage INTEGER NOT NULL, pairing INTEGER NOT NULL, pair INTEGER NOT NULL, leg INTEGER NOT NULL,
    number INTEGER NOT NULL, white TEXT NOT NULL, black TEXT NOT NULL, result TEXT NOT NULL, ending TEXT NOT NULL,
    forfeited_by TEXT, plies INTEGER NOT NULL, digest TEXT NOT NULL, worker TEXT NOT NULL,
    UNIQUE (stage, pair, pairing, leg)
);
CREATE TABLE records (id INTEGER PRIMARY KEY REFERENCES games, record BLOB NOT NULL);
"""
APPLICATION_ID = b"ARBT"
_FORMAT = FileFormat("store", APPLICATION_ID, FORMAT_VERSION, _TABLES)
# These columns have the names of GameSummary's fields.
_FACTS = ("number", "white", "black", "result", "ending", "forfeited_by", "plies", "digest", "worker")
COLUMNS = ", ".join(("stage", "pairing", "pair", "leg", *_FACTS))
BY_KEY = "stage = ? AND pairing = ? AND pair = ? AND leg = ?"
_SCHEDULE_ORDER = "stage, pair, pairing, leg"
_SIDES = {True: "white", False: "black", None: None}
_COLORS = {side: color for color, side in _SIDES.items()}
decode_record = msgspec.json.Decoder(GameRecord).decode

Value = TypeVar("Value")


class GameOrigin(msgspec.Struct):
    """The part of a record that tells a game from another attempt at it. It is quicker to read than the whole."""

    started_ms: int
    run_id: str = ""
    id: int = 0  # This is the game's id in the store.


_decode_origin = msgspec.json.Decoder(GameOrigin).decode


class Store:
    """A run's SQLite file. A game's id counts the games in the order of saving. Failures of the disk raise RunError."""

    def __init__(self, path: str, connection: sqlite3.Connection) -> None:
        self.path, self._connection = path, connection
        self._version = 0  # The format that the file had when it was opened, or 0 if it was new.
        self._tuned_names: tuple[str, ...] = ()

    @classmethod
    def open(cls, path: str) -> Self:
        """Open a store for writing, and create it if need be. The caller must hold its lock."""
        store = cls._connect(path, "rwc")
        with store._failures("set up"):
            store._connection.execute("PRAGMA journal_mode = WAL")
            # This setting is safe against our own crash. A power cut may lose the last games, which are played again.
            store._connection.execute("PRAGMA synchronous = NORMAL")
            if not store._version:
                replace(_FORMAT, version=_UNAMENDED_VERSION).create(store._connection)
        return store

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Open a store for reading only, which works even while a run is writing."""
        try:
            store = cls._connect(os.fspath(path), "ro")
        except RunError:
            if os.path.exists(os.path.realpath(path) + "-wal"):
                raise
            # In a read-only folder SQLite cannot make its side files. As there are none, nobody is writing, and the
            # file can be opened as one that never changes.
            store = cls._connect(os.fspath(path), "ro&immutable=1")
        if not store._version:
            store.close()
            raise InputError(f"{path} holds no run")
        return store

    @classmethod
    def _connect(cls, path: str, mode: str) -> Self:
        try:
            # Every separator is escaped, as SQLite refuses a URI that names the host of a network share.
            uri = f"file:{quote(os.fsencode(Path(path).absolute()), safe='')}?mode={mode}"
            store = cls(path, sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False))
        except sqlite3.Error as error:
            raise InputError(f"cannot open the store {path}: {error}") from None
        with ExitStack() as on_failure:
            on_failure.callback(store.close)
            try:
                store._version = _FORMAT.check(store._connection, path, "name another file in output.store")
            except sqlite3.OperationalError as error:
                raise RunError(f"cannot open the store {path}: {error}") from None
            except sqlite3.Error as error:
                raise InputError(f"{path} is not a store ({error}); name another file in output.store") from None
            on_failure.pop_all()
        return store

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def get(self, name: str, kind: type[Value]) -> Value | None:
        """Read a named value that `save` wrote."""
        for (text,) in self._rows("SELECT value FROM meta WHERE name = ?", name):
            try:
                return msgspec.json.decode(text, type=kind)
            except msgspec.DecodeError as error:
                raise InputError(f"cannot read the {name} in {self.path} ({error}); upgrade Chess Arbiter") from None
        return None

    def config(self) -> Config:
        config = self.get("config", Config)
        if config is None:
            raise InputError(f"{self.path} holds no run")
        return config

    def save(self, games: Sequence[tuple[GameRecord, GameSummary]] = (), **meta: object) -> None:
        """Write games and named values in one transaction."""
        execute = self._connection.execute
        with self._transaction():
            for record, game in games:
                row = (*key_row(game.key), game.number, game.white, game.black, game.result, game.ending.value)
                facts = (_SIDES[game.forfeited_by], game.plies, game.digest, game.worker)
                added = execute(f"INSERT INTO games ({COLUMNS}) VALUES (?{', ?' * 12})", row + facts)
                packed = zlib.compress(msgspec.json.encode(self._without_tuned_names(record)), 1)
                execute("INSERT INTO records VALUES (?, ?)", (added.lastrowid, packed))
            self._put(**meta)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._failures("write to"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def _put(self, **meta: object) -> None:
        for name, value in meta.items():
            self._connection.execute("REPLACE INTO meta VALUES (?, ?)", (name, msgspec.json.encode(value).decode()))

    def _without_tuned_names(self, record: GameRecord) -> GameRecord:
        """Leave the names of a tune's parameters out of a record. They are in the config, which `save` has had."""
        return record if record.tuned is None else replace(record, tuned=replace(record.tuned, names=()))

    def _with_tuned_names(self, record: GameRecord) -> GameRecord:
        if record.tuned is None:
            return record
        if not self._tuned_names and (tune := self.config().tune) is not None:
            self._tuned_names = tuple(tune.by_name)
        return replace(record, tuned=replace(record.tuned, names=self._tuned_names))

    def count(self) -> int:
        """Count the games. That is also the last id."""
        return next(self._rows("SELECT max(id) FROM games"))[0] or 0

    @property
    def is_amended(self) -> bool:
        return self._version > _UNAMENDED_VERSION

    def has_begun(self) -> bool:
        """Tell whether the store holds a game, even if only one that was set aside."""
        return self.is_amended or self.count() > 0

    def plies(self, last_id: int) -> int:
        """Count the plies of the games up to an id."""
        return next(self._rows("SELECT sum(plies) FROM games WHERE id <= ?", last_id))[0] or 0

    def check_whole(self) -> None:
        """Raise InputError if the tables disagree, as they may if the file was cut or has another copy's -wal file."""
        counts = (
            "SELECT count(result) FROM games NOT INDEXED",
            f"SELECT count(*) FROM (SELECT 1 FROM games WHERE stage >= 0 ORDER BY {_SCHEDULE_ORDER})",  # The index.
            "SELECT coalesce(max(id), 0) FROM records",
        )
        if any(next(self._rows(query))[0] != self.count() for query in counts):
            advice = "Put back a whole copy, or use --fresh, which sets the run aside and deletes nothing."
            raise InputError(f"the store {self.path} is damaged: its tables disagree.\n{advice}")

    def result_of(self, key: GameKey) -> Result | None:
        return next((row[0] for row in self._rows(f"SELECT result FROM games WHERE {BY_KEY}", *key_row(key))), None)

    def record(self, key: GameKey) -> GameRecord | None:
        return next(self._records(f"WHERE {BY_KEY}", *key_row(key)), None)

    def origin(self, key: GameKey) -> GameOrigin | None:
        query = f"SELECT id, number, record FROM games JOIN records USING (id) WHERE {BY_KEY}"
        for row_id, number, packed in self._rows(query, *key_row(key)):
            return replace(self._unpack(number, packed, _decode_origin), id=row_id)
        return None

    def unused_numbers(self) -> Iterator[int]:
        """Give the numbers that no game stored so far has, from the lowest up and without end."""
        gaps: list[range] = []
        last = 0
        set_aside = "UNION SELECT number FROM set_aside" if self.is_amended else ""
        for (number,) in self._rows(f"SELECT number FROM games {set_aside} ORDER BY number"):
            if number > last + 1:
                gaps.append(range(last + 1, number))
            last = number
        return itertools.chain(*gaps, itertools.count(last + 1))

    def copy_to(self, path: str) -> None:
        """Write the whole store to a new file. That works even after the store's own file was deleted."""
        with self._failures("copy"):
            # This empties the -wal file, whose pages SQLite would apply to whichever file has the store's name next.
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            self._connection.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(os.path.abspath(path)),))

    def records(self) -> Iterator[GameRecord]:
        """Read all games, in the order of the schedule."""
        return self._records(f"ORDER BY {_SCHEDULE_ORDER}")

    def records_with(self, ids: Iterable[int]) -> Iterator[GameRecord]:
        """Read the games that have these ids, in the order given."""
        for row_id in ids:
            record = next(self._records("WHERE id = ?", row_id), None)
            if record is None:
                raise RunError(f"cannot read the store {self.path}: it is damaged, and lacks a game")
            yield record

    def summaries(self) -> Iterator[GameSummary]:
        """Read the summaries of all games, in the order of the schedule."""
        return (summary for _, summary in self._summaries(f"ORDER BY {_SCHEDULE_ORDER}"))

    def _summaries(self, clauses: str, *values: object, table: str = "games") -> Iterator[tuple[int, GameSummary]]:
        for row_id, *row in self._rows(f"SELECT id, {COLUMNS} FROM {table} {clauses}", *values):
            facts = dict(zip(_FACTS, row[4:], strict=True))
            facts["ending"], facts["forfeited_by"] = Ending(facts["ending"]), _COLORS[facts["forfeited_by"]]
            yield row_id, GameSummary(key=GameKey(*row[:4]), **facts)

    def _records(self, clauses: str, *values: object) -> Iterator[GameRecord]:
        query = f"SELECT number, record FROM games JOIN records USING (id) {clauses}"
        for number, packed in self._rows(query, *values):
            yield self._with_tuned_names(self._unpack(number, packed, decode_record))

    def _unpack(self, number: int, packed: bytes, decode: Callable[[bytes], Value]) -> Value:
        try:
            return decode(zlib.decompress(packed))
        except (zlib.error, msgspec.DecodeError, TypeError) as error:
            raise RunError(f"cannot read the store {self.path}: game {number} is damaged ({error})") from None

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._failures("read"):
            yield from self._connection.execute(query, values)

    @contextmanager
    def _failures(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            no_room = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            hint = "\nThe disk may be full. The saved games are intact: make room, and run again." if no_room else ""
            raise RunError(f"cannot {verb} the store {self.path}: {error}{hint}") from None


def key_row(key: GameKey) -> tuple[int, ...]:
    return key.stage, key.pairing, key.pair, key.leg
