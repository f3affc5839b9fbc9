"""One game with a seat in it. It is refereed in the daemon's own loop, and saved move by move."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

import chess
import trio
from msgspec import Struct
from msgspec.structs import replace

from arbiter.engines.timing import now_ns
from arbiter.play.events import GameObserver, MovePlayed
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player
from arbiter.play.record import GameRecord, MoveRecord
from arbiter.play.referee import Referee, SavedGame
from arbiter.play.spec import GameSpec
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.server.events import views
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.queue.database import QueueDatabase, SeatedGameStatus
from arbiter.waiting import Changes

_PRIVATE = (Effect.PROVISIONAL, Effect.TAKEN_BACK, Effect.HELD)


class SeatServices(Struct, frozen=True):
    """What all tables of a daemon share."""

    queue: QueueDatabase
    lag: LagMonitor
    grace_s: float


class SeatOfGame(Protocol):
    """What a table needs of a seat."""

    changes: Changes
    away_since: float | None
    declared_ready: bool

    def sit_at(self, table: "SeatedGame") -> None: ...

    def give_up(self, player: Player) -> None: ...


class SeatedGame(GameObserver):
    def __init__(
        self,
        house: SeatServices,
        status: MatchStatus,
        spec: GameSpec,
        seats: Mapping[chess.Color, SeatOfGame],
        players: Mapping[chess.Color, Player],
        saved: tuple[SeatedGameStatus | None, list[MoveRecord]],
        make_room: Callable[[], Awaitable[None]],
    ) -> None:
        """`make_room` is awaited before a local engine is started."""
        self.spec, self.seats, self._players = spec, seats, players
        self._house, self._status, self._make_room = house, status, make_room
        game_status, played = saved
        self.resumed = game_status is not None
        self.ready = dict.fromkeys(chess.COLORS, False)
        self.begun = self.closed = False
        self.changes = Changes()
        self._started_ms = None if game_status is None else game_status.started_ms
        restored = (
            None
            if game_status is None
            else SavedGame(moves=played, offer_by=game_status.offer_by, outcome=game_status.outcome)
        )
        white, black = players[chess.WHITE], players[chess.BLACK]
        self._referee = Referee(spec, white, black, lag=house.lag, observers=[self], saved=restored)
        self.game = game = self._referee.game
        self.live = LiveGame(status.id, spec)
        self.live.refereed = game
        if played:
            start_fen = spec.opening.fen or chess.STARTING_FEN
            self.live.played = views.replayed(start_fen, spec.rules.variant, self._referee.moves)[game.book_plies :]
        self._saved_plies = len(game.plies)
        self._revision = self._saved_revision = 0

    @property
    def waiting(self) -> bool:
        return not self.begun and not self.closed and self.game.outcome is None

    @property
    def running(self) -> bool:
        return self.begun and not self.closed and self.game.outcome is None

    def side_of(self, seat: SeatOfGame) -> chess.Color:
        return self.seats.get(chess.WHITE) is seat

    def act(self, side: chess.Color, action: Action) -> Effect | Refusal:
        return self._referee.act(side, action, now_ns())

    async def until_saved(self) -> bool:
        """Whether all that has happened so far reached the disk."""
        revision = self._revision
        await self.changes.until(lambda: self._saved_revision >= revision or self.closed)
        return self._saved_revision >= revision

    async def play(self) -> GameRecord:
        for seat in self.seats.values():
            seat.sit_at(self)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_saving)
                for side in self.seats:
                    nursery.start_soon(self._mind_absence, side)
                record = await self._referee.play(self._may_prepare)
                await self.until_saved()
                nursery.cancel_scope.cancel()
        finally:
            self.closed = True
            self._announce()
        now_ms = time.time_ns() // 1_000_000
        started_ms = self._started_ms or now_ms
        return replace(record, started_ms=started_ms, duration_ns=max(0, now_ms - started_ms) * 1_000_000)

    async def _may_prepare(self, side: chess.Color) -> bool:
        if self.game.outcome is None and side not in self.seats:  # No engine is started for someone who may never come.
            await self.changes.until(lambda: self.ready[not side])
            await self._make_room()
        return self.game.outcome is None

    def prepared(self, side: chess.Color) -> None:
        self.ready[side] = True
        self._announce()

    def play_began(self) -> None:
        self.begun, self._started_ms = True, self._started_ms or time.time_ns() // 1_000_000
        self._revision += 1
        self._use_up_readiness()
        self._status.show(self.live)
        self._announce()

    def moved(self, event: MovePlayed) -> None:
        self._status.event(event)
        self._revision += 1
        self._announce()

    def acted(self, side: chess.Color, effect: Effect) -> None:
        if effect in _PRIVATE:
            if side in self.seats:
                self.seats[side].changes.announce()
            return
        if not self.begun:
            self._use_up_readiness()
        self._revision += 1
        self._announce()

    def _use_up_readiness(self) -> None:
        for seat in self.seats.values():
            seat.declared_ready = False

    def _announce(self) -> None:
        self.changes.announce()
        for seat in self.seats.values():
            seat.changes.announce()

    async def _keep_saving(self) -> None:
        try:
            while True:
                await self.changes.until(lambda: self._saved_revision < self._revision)
                await self._save()
        except trio.Cancelled:
            if self._saved_revision < self._revision:
                with trio.CancelScope(shield=True):
                    await self._save()
            raise

    async def _save(self) -> None:
        revision, after, moves = self._revision, self._saved_plies, self._referee.moves[self._saved_plies :]
        game_status = SeatedGameStatus(
            self._started_ms or time.time_ns() // 1_000_000, self.game.offer_by, self.game.outcome
        )
        queue = self._house.queue
        await trio.to_thread.run_sync(queue.save_game, self._status.id, self.spec.key, game_status, after, moves)
        self._saved_revision, self._saved_plies = revision, after + len(moves)
        self.changes.announce()

    async def _mind_absence(self, side: chess.Color) -> None:
        seat = self.seats[side]
        await self.changes.until(lambda: self.begun)
        began = trio.current_time()
        while True:
            version = seat.changes.count
            if seat.away_since is None:
                await seat.changes.after(version)
            elif (left_s := max(seat.away_since, began) + self._house.grace_s - trio.current_time()) > 0:
                await seat.changes.after(version, left_s)
            else:
                seat.give_up(self._players[side])
                return
