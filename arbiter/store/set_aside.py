"""The games that an amendment takes out of a run, and keeps in the store.

They move to a table of their own, so whatever reads `games` counts only the games that stand. That table and the
format's number come with the first amendment: until then, a release that knows no amendments can open the store.
"""

from collections.abc import Iterator

from msgspec import Struct

from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey
from arbiter.store.database import BY_KEY, COLUMNS, FORMAT_VERSION, Store, decode_record, key_row
from arbiter.store.pgn_file import PgnMark
from arbiter.store.summary import GameSummary

_MIGRATION = (
    """CREATE TABLE set_aside (
    id INTEGER PRIMARY KEY, amendment INTEGER NOT NULL, may_return INTEGER NOT NULL,
    stage INTEGER NOT NULL, pairing INTEGER NOT NULL, pair INTEGER NOT NULL, leg INTEGER NOT NULL,
    number INTEGER NOT NULL UNIQUE, white TEXT NOT NULL, black TEXT NOT NULL, result TEXT NOT NULL,
    ending TEXT NOT NULL, forfeited_by TEXT, plies INTEGER NOT NULL, digest TEXT NOT NULL, worker TEXT NOT NULL,
    record BLOB NOT NULL
)""",
    "CREATE INDEX set_aside_by_key ON set_aside (stage, pair, pairing, leg)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class StoreChange(Struct):
    """All that amending does to a store. An amendment is given by its place in the list of them, from 0."""

    leaving: list[tuple[int, bool, int]] = []  # Each has an amendment, whether the game may return, and its id.
    replaced: list[tuple[int, int]] = []  # Each has an amendment, and the id of a set-aside game that may not return.
    returning: list[int] = []  # These are ids of set-aside games.
    meta: dict[str, object] = {}


class AmendableStore(Store):
    """A store, with its set-aside games."""

    def amend(self, change: StoreChange, **meta: object) -> None:
        """Move the games and write the named values, in one transaction. The PGN must hold every stored game."""
        execute, many = self._connection.execute, self._connection.executemany
        gone = [(game_id,) for *_, game_id in change.leaving]
        with self._transaction():
            for statement in () if self.is_amended else _MIGRATION:
                execute(statement)
            many(
                f"INSERT INTO set_aside SELECT NULL, ?, ?, {COLUMNS}, record FROM games JOIN records USING (id) "
                "WHERE id = ?",
                change.leaving,
            )
            many("UPDATE set_aside SET amendment = ?, may_return = 0 WHERE id = ?", change.replaced)
            # Readers rely on ids without gaps, so the later games move down.
            for table in ("records", "games"):
                many(f"DELETE FROM {table} WHERE id = ?", gone)
                ids = [old for (old,) in execute(f"SELECT id FROM {table} ORDER BY id")]
                moves = ((new, old) for new, old in enumerate(ids, 1) if new != old)
                many(f"UPDATE {table} SET id = ? WHERE id = ?", moves)
            # A mark without a checksum has the whole PGN read again, and tells a pipe which games it has had.
            self._put(pgn=PgnMark(self.count()), **change.meta, **meta)
            for ids_of_game in enumerate(change.returning, self.count() + 1):
                execute(f"INSERT INTO games SELECT ?, {COLUMNS} FROM set_aside WHERE id = ?", ids_of_game)
                execute("INSERT INTO records SELECT ?, record FROM set_aside WHERE id = ?", ids_of_game)
                execute("DELETE FROM set_aside WHERE id = ?", ids_of_game[1:])
        self._version = FORMAT_VERSION

    def counted_games(self) -> Iterator[tuple[int, GameSummary]]:
        """List the games that count, each with its id."""
        return self._summaries("ORDER BY id")

    def games_that_may_return(self) -> Iterator[tuple[int, GameSummary]]:
        """List the games that are set aside only while their pairing is out of the schedule, each with its id."""
        if self.is_amended:
            yield from self._summaries("WHERE may_return ORDER BY id", table="set_aside")

    def set_aside_records(self, *, only_if_may_return: bool = False) -> Iterator[GameRecord]:
        """Read the set-aside games, in the order in which they were set aside."""
        return self._set_aside("may_return >= ? ORDER BY id", only_if_may_return)

    def set_aside_with_key(self, key: GameKey) -> Iterator[GameRecord]:
        return self._set_aside(BY_KEY, *key_row(key))

    def set_aside_with_number(self, number: int) -> Iterator[GameRecord]:
        return self._set_aside("number = ?", number)

    def _set_aside(self, condition: str, *values: object) -> Iterator[GameRecord]:
        if self.is_amended:
            for number, packed in self._rows(f"SELECT number, record FROM set_aside WHERE {condition}", *values):
                yield self._unpack(number, packed, decode_record)
