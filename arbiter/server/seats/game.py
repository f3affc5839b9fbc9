"""One game with a seat in it. It is refereed in the daemon's own loop, and saved move by move.

An engine's game can be played again after a crash, but a person's cannot. So this observer of the referee counts a new
revision for everything that both players can see, and a task writes the latest revision to the queue's file. The clocks
never wait for the disk; only the answer to the client that acted does, through `until_saved`.

The invariant: a game that is restored from the file is at least as far as the last action that a client saw answered.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.timing import now_ns
from arbiter.play.events import GameObserver, MovePlayed
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player
from arbiter.play.record import GameRecord, MoveRecord
from arbiter.play.referee import Referee, SavedGame
from arbiter.play.spec import GameSpec
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.stored import SeatedGameStatus, now_ms
from arbiter.waiting import Changes

if TYPE_CHECKING:
    from arbiter.server.seats.seat import Seat

_PRIVATE = (Effect.PROVISIONAL, Effect.TAKEN_BACK, Effect.HELD)  # Only the player who acted may learn of these.
_START_S = 2


class SeatedGame(GameObserver):
    def __init__(
        self,
        spec: GameSpec,
        status: MatchStatus,
        *,
        seats: Mapping[chess.Color, "Seat"],
        players: Mapping[chess.Color, Player],
        lag: LagMonitor,
        saved: tuple[SeatedGameStatus | None, Sequence[MoveRecord]],
        save: Callable[[SeatedGameStatus, int, Sequence[MoveRecord]], None],
        take_slot: Callable[[], Awaitable[None]],
    ) -> None:
        """`saved` is what the queue's file has of this game from before a restart or a pause.

        `save` runs in a thread, and is given the status, the number of half-moves already saved, and the moves since.
        `take_slot` is awaited before a local engine is started.
        """
        self.seats, self._status, self._write, self._take_slot = seats, status, save, take_slot
        was, moves = saved
        self.resumed = was is not None
        self.ready = dict.fromkeys(chess.COLORS, False)
        self.begun = self.closed = False
        self._changes = Changes()
        self._started_ms = None if was is None else was.started_ms
        restored = None if was is None else SavedGame(moves=moves, offer_by=was.offer_by, outcome=was.outcome)
        white, black = players[chess.WHITE], players[chess.BLACK]
        self._referee = Referee(spec, white, black, lag=lag, observers=[self], saved=restored)
        self.state = self._referee.game
        self.live = LiveGame(status.id, spec, self._referee)
        self._saved_plies = len(self.state.plies)
        self._revision = self._saved_revision = 0

    @property
    def waiting(self) -> bool:
        return not self.begun and not self.closed and self.state.outcome is None

    @property
    def running(self) -> bool:
        return self.begun and not self.closed and self.state.outcome is None

    @property
    def suspended(self) -> bool:
        """Whether the game was closed without a result, as when its match is paused."""
        return self.closed and self.state.outcome is None

    def side_of(self, seat: "Seat") -> chess.Color:
        return self.seats.get(chess.WHITE) is seat

    def act(self, side: chess.Color, action: Action) -> Effect | Refusal:
        return self._referee.act(side, action, now_ns())

    async def let_begin(self) -> None:
        """If every seat is ready, wait a moment for the clocks to start, so that a client finds the game begun."""
        if all(self.ready[side] or seat.declared_ready for side, seat in self.seats.items()):
            await self._changes.until(lambda: not self.waiting, _START_S)

    async def until_saved(self) -> bool:
        """Wait until all that has happened so far is on disk, and return whether it got there."""
        revision = self._revision
        await self._changes.until(lambda: self._saved_revision >= revision or self.closed)
        return self._saved_revision >= revision

    async def play(self) -> GameRecord:
        for seat in self.seats.values():
            seat.join(self)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_saving)
                for seat in self.seats.values():
                    nursery.start_soon(self._forfeit_if_away, seat)
                record = await self._referee.play(self._may_prepare)
                await self.until_saved()
                nursery.cancel_scope.cancel()
        finally:
            self.closed = True
            self._announce()
        # The referee's own times include the wait for the players, and leave out what was played before a restart.
        started_ms = self._started_ms or now_ms()
        return replace(record, started_ms=started_ms, duration_ns=max(0, now_ms() - started_ms) * 1_000_000)

    def prepared(self, side: chess.Color) -> None:
        self.ready[side] = True
        self._announce()

    def play_began(self) -> None:
        self._started_ms = self._started_ms or now_ms()
        self._status.show(self.live)
        self._revise()
        self.begun = True

    def moved(self, event: MovePlayed) -> None:
        self._status.event(event)
        self._revise()

    def acted(self, side: chess.Color, effect: Effect) -> None:
        if effect not in _PRIVATE:
            self._revise()
        elif side in self.seats:
            self.seats[side].changes.announce()

    async def _may_prepare(self, side: chess.Color) -> bool:
        """Hold a local engine back until its opponent is ready, since a person may never come."""
        if self.state.outcome is None and side not in self.seats:
            await self._changes.until(lambda: self.ready[not side])
            await self._take_slot()
        return self.state.outcome is None

    def _revise(self) -> None:
        """Count a change that must be saved."""
        if not self.begun:  # The game begins or is resigned now, and the players must be ready anew for the next.
            for seat in self.seats.values():
                seat.declared_ready = False
        self._revision += 1
        self._announce()

    def _announce(self) -> None:
        self._changes.announce()
        for seat in self.seats.values():
            seat.changes.announce()

    async def _keep_saving(self) -> None:
        try:
            while True:
                await self._changes.until(lambda: self._saved_revision < self._revision)
                await self._save()
        except trio.Cancelled:
            if self._saved_revision < self._revision:
                with trio.CancelScope(shield=True):
                    await self._save()
            raise

    async def _save(self) -> None:
        revision, after, moves = self._revision, self._saved_plies, self._referee.moves[self._saved_plies :]
        status = SeatedGameStatus(self._started_ms or now_ms(), self.state.offer_by, self.state.outcome)
        await trio.to_thread.run_sync(self._write, status, after, moves)
        self._saved_revision, self._saved_plies = revision, after + len(moves)
        self._changes.announce()

    async def _forfeit_if_away(self, seat: "Seat") -> None:
        """End the game when a seat has been away for its grace time. Time before the game began does not count."""
        await self._changes.until(lambda: self.begun)
        began = trio.current_time()
        while True:
            if seat.away_since is None:
                await seat.changes.after(seat.changes.count)
            elif (left_s := max(seat.away_since, began) + seat.grace_s - trio.current_time()) > 0:
                await seat.changes.after(seat.changes.count, left_s)
            else:
                seat.give_up()
                return
