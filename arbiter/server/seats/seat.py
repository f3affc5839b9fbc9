"""A seat: one player of one match, who comes and goes."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from arbiter.engines.transport.stream import StreamTransport, Transport
from arbiter.gui.seated import MatchEnd, SeatedGui
from arbiter.play.events import OnEvent, ignore
from arbiter.play.player import Player, PlayerContext
from arbiter.protocol.seat import Dialect, Refused, Role
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.views import GameView
from arbiter.server.seats.game import SeatedGame
from arbiter.waiting import Changes

_FLUSH_S = 0.1
_ENDS = {"finished": "is finished", "cancelled": "was cancelled", "failed": "failed"}


class Seat(ABC):
    kind: str
    role: Role  # Of the client that may connect to it.

    def __init__(self, status: MatchStatus, name: str) -> None:
        self.status, self.name = status, name
        self.table: SeatedGame | None = None  # The present game, or the last.
        self.previous: SeatedGame | None = None
        self.last_game: GameView | None = None  # From the store, for a match that ended before a restart.
        self.away_since: float | None = None  # When its last connection closed.
        self.connected = False
        self.declared_ready = False  # By a person, for the game that is set, or else for the next.
        self.on_traffic: OnEvent = ignore
        self.changes = Changes()
        self.changes.count = time.time_ns() // 1_000_000  # No version comes again after a restart.
        self._attendants = 0
        self._line = trio.CancelScope()

    @abstractmethod
    def player(self, nursery: trio.Nursery) -> Player:
        """For one game, which the nursery outlasts."""

    @abstractmethod
    def give_up(self, player: Player) -> None:
        """The grace time is over."""

    @abstractmethod
    async def talk(self, link: Transport, nursery: trio.Nursery, protocol: Dialect) -> None:
        """Until the link is lost, or no longer wanted."""

    @abstractmethod
    def parting_line(self, *, replaced: bool) -> str:
        """Tells a client not to come back, as it would after a mere hang-up."""

    def turned_away(self) -> Refused | None:
        """Why a client cannot sit down now."""
        return None

    def match_over(self) -> Refused:
        return Refused(410, f"the match {_ENDS[self.status.state]}")

    def sit_at(self, table: SeatedGame) -> None:
        if self.table is not None and self.table.game.outcome is not None:
            self.previous = self.table
        self.table = table
        self.changes.announce()

    async def occupy(self, stream: trio.abc.Stream, protocol: Dialect) -> None:
        """The newest connection has the seat: the one before may be dead without our knowing."""
        self._line.cancel()
        self._line = line = trio.CancelScope()
        async with trio.open_nursery() as nursery:
            link = StreamTransport(nursery, stream, stream)
            self.connected = True
            try:
                with line, self.attended():
                    await self.talk(link, nursery, protocol)
            finally:
                self.connected = self._line is not line and self.connected
            if line.cancel_called or self.status.ended:
                link.send(f"{self.parting_line(replaced=line.cancel_called)}\n".encode())
            await trio.sleep(_FLUSH_S)
            nursery.cancel_scope.cancel()

    @contextmanager
    def attended(self) -> Iterator[None]:
        self._attendants += 1
        self._set_away(None)
        try:
            yield
        finally:
            self._attendants -= 1
            self.note_absence()

    def note_absence(self) -> None:
        """One of its clients has gone, and it may have been the last."""
        self._set_away(None if self._attendants else trio.current_time())

    def _set_away(self, since: float | None) -> None:
        self.away_since = since
        for seat in (self,) if self.table is None else self.table.seats.values():
            seat.changes.announce()


class _PersonPlayer(SeatedGui):
    """A person's player, which is also ready when the person has said so without a GUI."""

    def __init__(self, seat: Seat) -> None:
        super().__init__()
        self._seat = seat

    async def prepare(self, context: PlayerContext) -> None:
        self.sit(context)
        if self._seat.declared_ready:
            self.mark_ready()
        await super().prepare(context)


class PersonSeat(Seat):
    """It acts through the API, through a GUI, or both."""

    kind, role = "human", "gui"

    def __init__(self, status: MatchStatus, name: str, grace_s: float) -> None:
        super().__init__(status, name)
        self._gui, self._grace_s = _PersonPlayer(self), grace_s
        self._heard_from = False

    def player(self, nursery: trio.Nursery) -> Player:
        return self._gui

    def give_up(self, player: Player) -> None:
        self._gui.give_up()

    async def talk(self, link: Transport, nursery: trio.Nursery, protocol: Dialect) -> None:
        async def close_in_the_end() -> None:
            """A UCI GUI hears the verdict only when it next asks for a move. A failed match may be resumed."""
            while True:
                await self.changes.until(lambda: self.status.ended)
                self._gui.end_match(self._farewell())
                if not await self.changes.until(lambda: not self.status.ended, self._grace_s):
                    break
                self._gui.end_match(None)
            talking.cancel_scope.cancel()

        self.heard_from()
        self._gui.end_match(self._farewell() if self.status.ended else None)
        async with trio.open_nursery() as talking:
            talking.start_soon(close_in_the_end)
            await self._gui.serve(link)
            talking.cancel_scope.cancel()

    def parting_line(self, *, replaced: bool) -> str:
        return (Refused(409, "another GUI has taken the seat") if replaced else self.match_over()).line()

    def sit_at(self, table: SeatedGame) -> None:
        super().sit_at(table)
        self.declared_ready |= table.resumed and self._heard_from

    def declare_ready(self) -> None:
        if not self.declared_ready and not (self.table is not None and self.table.running):
            self.declared_ready = True
            self._gui.mark_ready()
            self.changes.announce()

    def heard_from(self) -> None:
        """Any request or connection shows that the person is there."""
        self._heard_from = True
        if self.away_since is not None:
            self._set_away(None)
        if self.table is not None and self.table.resumed and self.table.waiting:
            self.declare_ready()

    def _farewell(self) -> MatchEnd:
        news = f"The match {_ENDS[self.status.state]}."
        played = (table.live.game() for table in (self.table, self.previous) if table is not None and table.begun)
        game = next(played, self.last_game)
        if game is None or game.outcome is None:
            return MatchEnd(news)
        result, reason = game.outcome.result, game.outcome.reason
        return MatchEnd(f"{news} Your last game: {result} ({reason})", [m.san for m in game.moves], result, reason)
