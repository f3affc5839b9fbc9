"""The lobby's tables in the queue: people, games under way, past games. See docs/reference/stored-formats.md."""

import secrets
import sqlite3

import msgspec
from msgspec import Struct

from arbiter.play.spec import GameKey
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.names import check_name
from arbiter.server.lobby.views import Credentials, PastGame, PersonKind
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.stored import LOBBY, LobbyGameEntry, PastGameSummary
from arbiter.server.tokens import hashed, new_token

MOST_MEMBERS = 10_000
# Passwords are made here and have 65 random bits, so a slow hash would add nothing.
_PASSWORD_LETTERS, _PASSWORD_LENGTH = "abcdefghijkmnopqrstuvwxyz", 14
_LAST_ID = 2**63 - 1
# Each half is read from its own index, so the cost does not grow with the number of other games.
_OWN_GAMES = """
SELECT id, match, white = :person, {column} FROM past_games WHERE id IN (
    SELECT * FROM (SELECT id FROM past_games WHERE white = :person AND id < :before ORDER BY id DESC LIMIT :limit)
    UNION ALL
    SELECT * FROM (SELECT id FROM past_games WHERE black = :person AND id < :before ORDER BY id DESC LIMIT :limit)
) ORDER BY id DESC LIMIT :limit
"""


class Account(Struct, frozen=True):
    """A row of `people`. A member who was revoked has no hashes, but keeps the name and the games."""

    id: int
    name: str
    kind: PersonKind
    token_hash: bytes | None
    password_hash: bytes | None


def game_key(game: int) -> GameKey:
    """Give the key under which a game of the lobby has its moves saved."""
    return GameKey(pair=game - 1)


class LobbyDatabase:
    """Its methods block on the disk, may be called from any thread, and raise RunError or Rejected."""

    def __init__(self, queue: QueueDatabase) -> None:
        self.queue = queue

    def accounts(self) -> list[Account]:
        with self.queue.transaction() as database:
            return [Account(*row) for row in database.execute("SELECT * FROM people")]

    def add_person(self, name: str, kind: PersonKind) -> tuple[Account, Credentials]:
        """Make a person with new secrets. A member who was revoked can be made a member again."""
        check_name(name)
        token = new_token()
        password = "".join(secrets.choice(_PASSWORD_LETTERS) for _ in range(_PASSWORD_LENGTH))
        with self.queue.transaction() as database:
            if (old := _account(database, name)) is None:
                (members,) = database.execute("SELECT count(*) FROM people WHERE kind = 'member'").fetchone()
                if kind == "member" and members >= MOST_MEMBERS:
                    raise Rejected(ErrorCode.TOO_MANY, f"there are {MOST_MEMBERS} members, which is the limit")
                database.execute("INSERT INTO people (name, kind) VALUES (?, ?)", (name, kind))
            elif kind == "guest":
                raise Rejected(ErrorCode.CONFLICT, f"the name {old.name} is taken; choose another")
            elif old.token_hash is not None:
                advice = f"to make a new link and password, first run `arbiter invite {old.name} --revoke`"
                raise Rejected(ErrorCode.CONFLICT, f"{old.name} is a {old.kind} already; {advice}")
            hashes = (hashed(token), hashed(password), name)
            database.execute("UPDATE people SET token_hash = ?, password_hash = ? WHERE name = ?", hashes)
            account = _account(database, name)
        assert account is not None
        return account, Credentials(account.name, token, password)

    def revoke(self, name: str) -> str:
        """Make a person's secrets void, and give the name as it is spelled. A guest's name becomes free."""
        check_name(name)
        with self.queue.transaction() as database:
            if (account := _account(database, name)) is None:
                raise Rejected(ErrorCode.NOT_FOUND, f"no member is called {name}")
            if account.kind == "guest":
                database.execute("DELETE FROM people WHERE name = ?", (name,))
            database.execute("UPDATE people SET token_hash = NULL, password_hash = NULL WHERE name = ?", (name,))
        return account.name

    def remove_guests(self, people: list[int]) -> None:
        with self.queue.transaction() as database:
            database.executemany("DELETE FROM people WHERE id = ? AND kind = 'guest'", [(each,) for each in people])

    def games(self) -> dict[int, LobbyGameEntry]:
        """Give the games that have not ended, by their ids."""
        with self.queue.transaction() as database:
            rows = database.execute("SELECT id, entry FROM lobby_games ORDER BY id").fetchall()
        return {game: msgspec.json.decode(entry, type=LobbyGameEntry) for game, entry in rows}

    def add_game(self, entry: LobbyGameEntry) -> int:
        with self.queue.transaction() as database:
            cursor = database.execute("INSERT INTO lobby_games (entry) VALUES (?)", (_json(entry),))
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def remove_game(self, game: int) -> None:
        """Delete a game that has ended, with its moves."""
        with self.queue.transaction() as database:
            database.execute("DELETE FROM lobby_games WHERE id = ?", (game,))
            for table in ("games", "moves"):
                database.execute(f"DELETE FROM {table} WHERE match = ? AND game = ?", (LOBBY, str(game_key(game))))

    def add_past_game(
        self, match: int, key: GameKey, people: tuple[int | None, int | None], summary: PastGameSummary, pgn: str
    ) -> None:
        """Keep a finished game for its White and Black. After a crash it may come a second time, and is kept once."""
        with self.queue.transaction() as database:
            database.execute(
                "REPLACE INTO past_games (match, game, white, black, summary, pgn) VALUES (?, ?, ?, ?, ?, ?)",
                (match, str(key), *people, _json(summary), pgn),
            )

    def past_games(self, person: int, limit: int, before: int | None) -> list[PastGame]:
        """Give a person's games, the newest first."""
        return [
            PastGame(
                id=game,
                match=match,
                color="white" if is_white else "black",
                **msgspec.structs.asdict(msgspec.json.decode(summary, type=PastGameSummary)),
            )
            for game, match, is_white, summary in self._own_games("summary", person, limit, before)
        ]

    def pgns(self, person: int, limit: int, before: int | None) -> dict[int, str]:
        """Give the PGN of a person's games by their ids, the oldest first."""
        return {game: pgn for game, _, _, pgn in reversed(self._own_games("pgn", person, limit, before))}

    def _own_games(self, column: str, person: int, limit: int, before: int | None) -> list[tuple[int, int, bool, str]]:
        values = {"person": person, "limit": limit, "before": _LAST_ID if before is None else before}
        values["before"] = min(max(values["before"], 0), _LAST_ID)
        with self.queue.transaction() as database:
            return database.execute(_OWN_GAMES.format(column=column), values).fetchall()


def _account(database: sqlite3.Connection, name: str) -> Account | None:
    row = database.execute("SELECT * FROM people WHERE name = ?", (name,)).fetchone()
    return None if row is None else Account(*row)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
