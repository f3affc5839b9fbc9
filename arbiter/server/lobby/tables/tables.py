"""All games under way, by small numbers.

A game with a member or a guest in it has a table from the start. Engines may play hundreds of games a second, so any
other game of a match gets its table only when somebody looks at the list.
"""

from collections.abc import Callable, Mapping
from functools import partial

import chess
import trio

from arbiter.config.parsing.problems import shown
from arbiter.rules.outcome import Outcome
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.hub import EventHub
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.views import outcome_view
from arbiter.server.lobby.names import handle_for
from arbiter.server.lobby.numbers import SmallNumbers
from arbiter.server.lobby.people import People
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.tables.own_game import OwnGame
from arbiter.server.lobby.tables.table import Table
from arbiter.server.seats.game import SeatedGame
from arbiter.waiting import Changes


class Tables:
    def __init__(
        self,
        hub: EventHub,
        people: People,
        offer_numbers: SmallNumbers,
        nursery: trio.Nursery,
        changes: Changes,
        on_begin: Callable[[Person], None],
    ) -> None:
        """`changes` is announced when a table comes or goes. `on_begin` is called for each player as a game begins."""
        self._hub, self._people, self._offer_numbers, self._nursery = hub, people, offer_numbers, nursery
        self._changes, self._on_begin = changes, on_begin
        self._numbers = SmallNumbers()
        self._tables: dict[LiveGame, Table] = {}
        self._own_games: dict[SeatedGame, OwnGame] = {}

    def under_way(self) -> list[Table]:
        for status in self._hub.matches.values():
            for live in status.playing:
                if live not in self._tables and (live.refereed is None or live.refereed.outcome is None):
                    table = self._add(live, {})
                    live.on_move, live.on_end = table.tell_move, partial(self._end, table)
        unbegun = {own.table for own in self._own_games.values() if not own.game.begun}
        tables = (table for table in self._tables.values() if not table.over and table not in unbegun)
        return sorted(tables, key=lambda table: table.number)

    def find(self, game: int | str) -> Table:
        """Find a game by its number, or by the name or the handle of a player. Raises Rejected."""
        if isinstance(game, str) and (person := self._people.find(game)) is not None and person.table is not None:
            return person.table
        for table in self.under_way():
            listed = table.listed
            names = (listed.white, listed.black, listed.white_handle, listed.black_handle)
            if game == table.number or (isinstance(game, str) and game.lower() in map(str.lower, names)):
                return table
        lack = f"there is no game {game}" if isinstance(game, int) else f"{shown(game[:40])} is not playing"
        raise Rejected(ErrorCode.NOT_FOUND, lack)

    def own_game(self, person: Person) -> OwnGame | None:
        """Give the person's game that is waiting or running, brought up to date."""
        own = None if person.seat.game is None else self._own_games.get(person.seat.game)
        if own is not None:
            own.update()
        return None if own is None or own.table.over else own

    def follow(self, game: SeatedGame) -> None:
        """Give a game its table. It is called once for each member or guest who plays in it."""
        if game in self._own_games:
            return
        found = {side: self._people.find(seat.name) for side, seat in game.seats.items()}
        people = {side: each for side, each in found.items() if each is not None and each.seat is game.seats[side]}
        if people:
            table = self._add(game.live, people)
            own = self._own_games[game] = OwnGame(game, table, people, self._offer_numbers, self._begin)
            game.live.on_move = own.update
            self._nursery.start_soon(self._follow, own)

    async def _follow(self, own: OwnGame) -> None:
        await own.follow()
        del self._own_games[own.game]
        self._remove(own.table)

    def _begin(self, own: OwnGame) -> None:
        for person in own.people.values():
            self._on_begin(person)
        self._changes.announce()

    def _add(self, live: LiveGame, people: Mapping[chess.Color, Person]) -> Table:
        handles = {side: person.name for side, person in people.items()}

        def is_taken(handle: str) -> bool:
            return self._people.find(handle) is not None or handle.lower() in map(str.lower, handles.values())

        for side, player in ((chess.WHITE, live.spec.white), (chess.BLACK, live.spec.black)):
            if side not in handles:
                listed = next((each.handle for each in self._people.engines if each.name == player.name), player.name)
                handles[side] = handle_for(listed, is_taken)
        table = self._tables[live] = Table(self._numbers.take(), live, handles[chess.WHITE], handles[chess.BLACK])
        return table

    def _end(self, table: Table, outcome: Outcome | None) -> None:
        table.tell_end(outcome_view(outcome))
        self._remove(table)

    def _remove(self, table: Table) -> None:
        del self._tables[table.live]
        table.live.on_move = table.live.on_end = None
        self._numbers.give_back(table.number)
        self._changes.announce()
