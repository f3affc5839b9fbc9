"""Tells the members and guests who play a game what happens in it.

`update` compares the game with what its players were last told, so it may be called at any time and any number of
times. It is called within each move, so that no move is skipped, and from a task for everything else.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

import chess

from arbiter.rules.variant import VARIANTS
from arbiter.server.events.views import Color, outcome_view
from arbiter.server.lobby import events
from arbiter.server.lobby.numbers import SmallNumbers
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.tables.table import Table
from arbiter.server.seats.game import SeatedGame


class OwnGame:
    def __init__(
        self,
        game: SeatedGame,
        table: Table,
        people: Mapping[chess.Color, Person],
        offer_numbers: SmallNumbers,
        on_begin: Callable[["OwnGame"], None],
    ) -> None:
        self.game, self.table, self.people = game, table, people
        self.offer: tuple[int, chess.Color] | None = None  # The standing offer of a draw: its number and its maker.
        self._offer_numbers, self._on_begin = offer_numbers, on_begin
        self._begun = False
        self._plies = 0
        self._away = dict.fromkeys(game.seats, False)
        self._waits = dict.fromkeys(people, "")

    async def follow(self) -> None:
        """Update until the game is over or broken off."""
        changes = next(iter(self.people.values())).seat.changes
        self.update()
        while not self.table.over:
            await changes.after(changes.count)
            self.update()

    def state_for(self, person: Person) -> Iterator[events.LobbyEvent]:
        """Give the events that tell a client who has just come how the game stands."""
        side = self.game.side_of(person.seat)
        if self._begun:
            yield events.GameBegan(self.table, _color(side))
            if self.offer is not None:
                yield events.DrawOffered(self.table, self.offer[0], _color(self.offer[1]), self.offer[1] == side)
            if self._away.get(not side):
                yield events.OpponentAway(self.table, True, self.game.seats[not side].grace_s)
        elif self._waits[side]:
            yield events.GameWaits(self._waits[side], self.table.listed.variant)

    def update(self) -> None:
        game = self.game
        if self.table.over:
            return
        if game.waiting:
            self._tell_waiting()
            return
        if game.begun and not self._begun:
            self._begin()
        moved = self._begun and self._plies != len(game.state.plies)
        if moved:
            self._plies = len(game.state.plies)
            self._tell(lambda side: events.Moved(self.table, _color(side)))
            self.table.tell_move()
        if not game.running:
            self._end()
            return
        if self.offer is not None and (moved or self.offer[1] != game.state.offer_by):
            self._remove_offer("moved" if moved else "declined")
        if self.offer is None and (by := game.state.offer_by) is not None:
            number = self._offer_numbers.take()
            self.offer = number, by
            self._tell(lambda side: events.DrawOffered(self.table, number, _color(by), by == side))
        for side, seat in game.seats.items():
            if self._away[side] != (away := seat.away_since is not None):
                self._away[side] = away
                if (opponent := self.people.get(not side)) is not None:
                    opponent.hear(events.OpponentAway(self.table, away, seat.grace_s))

    def _tell_waiting(self) -> None:
        for side, person in self.people.items():
            if (why := self._why_waiting(side)) and why != self._waits[side]:
                person.hear(events.GameWaits(why, self.table.listed.variant))
            self._waits[side] = why

    def _why_waiting(self, side: chess.Color) -> str:
        """Say what the game waits for, unless it is about to begin."""
        game, listed = self.game, self.table.listed
        opponent, seat = listed.black_handle if side else listed.white_handle, game.seats.get(not side)
        is_ready = game.seats[side].declared_ready or game.ready[side]
        if not is_ready and VARIANTS[game.state.rules.variant].own_rules:
            return self._with_default_time(f"Your game against {opponent} begins when you are ready.")
        if seat is None:
            return f"Your game against {opponent} begins when the engine has a free place and has started."
        if seat.declared_ready or game.ready[not side]:
            return ""
        starts = "goes on" if game.resumed else "begins"
        return self._with_default_time(f"Your game against {opponent} {starts} when {opponent} is ready.")

    def _with_default_time(self, why: str) -> str:
        default_s = None if self.game.resumed else self.game.status.config.match.default_time
        return why if default_s is None else f"{why} Whoever is {default_s:g} s late loses by default."

    def _begin(self) -> None:
        self._begun, self._plies = True, len(self.game.state.plies)
        for person in self.people.values():
            person.table = self.table
        self._on_begin(self)
        self._tell(lambda side: events.GameBegan(self.table, _color(side)))

    def _end(self) -> None:
        outcome = None if self.game.suspended else outcome_view(self.game.state.outcome)
        if self.offer is not None:
            self._remove_offer("game-over")
        for person in self.people.values():
            if person.table is self.table:
                person.table = None
        self.table.tell_end(outcome)
        if self._begun or outcome is not None:  # Nothing is said of a match's game that only gave way.
            self._tell(lambda side: events.GameEnded(self.table, _color(side), outcome))

    def _remove_offer(self, why: Literal["declined", "moved", "game-over"]) -> None:
        assert self.offer is not None
        (number, by), self.offer = self.offer, None
        self._offer_numbers.give_back(number)
        self._tell(lambda side: events.DrawOfferRemoved(self.table, number, _color(by), by == side, why))

    def _tell(self, event_for: Callable[[chess.Color], events.LobbyEvent]) -> None:
        for side, person in self.people.items():
            if person.visits:
                person.hear(event_for(side))


def _color(side: chess.Color) -> Color:
    return "white" if side else "black"
