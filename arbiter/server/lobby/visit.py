"""One client's stay in the lobby."""

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.events import Hear
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.tables.table import Table
from arbiter.server.lobby.tables.tables import Tables

MOST_WATCHED = 30


class Visit:
    def __init__(self, person: Person, hear: Hear, tables: Tables) -> None:
        self.person, self.hear, self._tables = person, hear, tables
        self.watching: dict[int, Table] = {}  # The keys are the games' numbers.
        person.visits.append(self)

    def watch(self, game: int | str) -> Table:
        """Hear the moves and the end of a game, named by its number or by a player. Raises Rejected."""
        table = self._tables.find(game)
        if table is self.person.table:
            raise Rejected(ErrorCode.CONFLICT, "that is your own game")
        if table.number not in self.watching and len(self.watching) >= MOST_WATCHED:
            raise Rejected(ErrorCode.TOO_MANY, f"you are watching {MOST_WATCHED} games, which is the limit")
        self.watching[table.number] = table
        table.watchers[self] = None
        return table

    def unwatch(self, number: int | None = None) -> list[Table]:
        """Stop watching one game or all, and return those that were being watched."""
        tables = [table for table in self.watching.values() if number in (None, table.number)]
        for table in tables:
            del self.watching[table.number], table.watchers[self]
        return tables

    def close(self) -> None:
        """Hear no more."""
        self.unwatch()
        if self in self.person.visits:
            self.person.visits.remove(self)
