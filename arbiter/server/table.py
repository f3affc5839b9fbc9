"""One game with a seat in it. It is refereed in the daemon's own loop, and saved move by move."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

import chess
import trio
from msgspec import Struct
from msgspec.structs import replace

from arbiter.engines.launcher import Evidence
from arbiter.engines.timing import now_ns
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player, PlayerContext
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.outcome import Outcome
from arbiter.server import views
from arbiter.server.exhibit import Exhibit
from arbiter.server.live import LiveGame
from arbiter.store.queue import GameStatus, Queue
from arbiter.waiting import Changes

_PRIVATE = (Effect.PROVISIONAL, Effect.TAKEN_BACK, Effect.HELD)


class House(Struct, frozen=True):
    """What all tables of a daemon share."""

    queue: Queue
    lag: LagMonitor
    grace_s: float


class Occupant(Protocol):
    """What a table needs of a seat."""

    changes: Changes
    away_since: float | None
    declared_ready: bool

    def sit_at(self, table: "Table") -> None: ...

    async def get_ready(self, player: Player, context: PlayerContext) -> None: ...

    def give_up(self, player: Player) -> None: ...


class Table:
    def __init__(
        self,
        house: House,
        exhibit: Exhibit,
        spec: GameSpec,
        seats: Mapping[chess.Color, Occupant],
        players: Mapping[chess.Color, Player],
        saved: tuple[GameStatus | None, list[MoveRecord]],
        make_room: Callable[[], Awaitable[None]],
    ) -> None:
        """`make_room` is awaited before a local engine is started."""
        self.spec, self.seats, self._players = spec, seats, players
        self._house, self._exhibit, self._make_room = house, exhibit, make_room
        status, played = saved
        self.resumed = status is not None
        self.ready = dict.fromkeys(chess.COLORS, False)
        self.placed: set[Player] = set()  # Those that have been told of this game.
        self.begun = self.closed = False
        self.changes = Changes()
        self._started_ms = None if status is None else status.started_ms
        white, black = (_Attended(players[side], self) for side in chess.COLORS)
        self._referee = Referee(spec, white, black, lag=house.lag, on_move=exhibit.event, played=played)
        self.game = game = self._referee.game
        if status is not None and status.offer_by is not None:
            game.apply(actions.Offer(), status.offer_by, 0)
        if status is not None and status.outcome is not None:
            game.apply(actions.Adjudicate(status.outcome), chess.WHITE, 0)
        self.live = LiveGame(exhibit.id, spec)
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

    def side_of(self, seat: Occupant) -> chess.Color:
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
                record = await self._referee.play()
                await self.until_saved()
                nursery.cancel_scope.cancel()
        finally:
            self.closed = True
            self._announce()
        now_ms = time.time_ns() // 1_000_000
        started_ms = self._started_ms or now_ms
        return replace(record, started_ms=started_ms, duration_ns=max(0, now_ms - started_ms) * 1_000_000)

    async def prepare(self, context: PlayerContext) -> None:
        side = context.side
        if self.game.outcome is not None:
            return
        if side not in self.seats:  # No engine is started for someone who may never come.
            await self.changes.until(lambda: self.ready[not side])
            await self._make_room()
        player = self._players[side]
        self.placed.add(player)
        await (self.seats[side].get_ready(player, context) if side in self.seats else player.prepare(context))
        self.ready[side] = True
        self._announce()

    def begin(self) -> None:
        if not self.begun:
            self.begun, self._started_ms = True, self._started_ms or time.time_ns() // 1_000_000
            self._revision += 1
            self._use_up_readiness()
            self._exhibit.show(self.live)
            self._announce()

    def notice(self, side: chess.Color, effect: Effect) -> None:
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
        status = GameStatus(self._started_ms or time.time_ns() // 1_000_000, self.game.offer_by, self.game.outcome)
        queue = self._house.queue
        await trio.to_thread.run_sync(queue.save_game, self._exhibit.id, self.spec.key, status, after, moves)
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


class _Attended(Player):
    """A player whose table sees what it is told."""

    def __init__(self, player: Player, table: Table) -> None:
        self._player, self._table = player, table
        self.is_person, self.patience_ns = player.is_person, player.patience_ns

    async def prepare(self, context: PlayerContext) -> None:
        await self._table.prepare(context)

    def take_turn(self) -> int:
        self._table.begin()
        return self._player.take_turn()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        self._table.notice(side, effect)
        if self._player in self._table.placed:
            self._player.hear(side, effect)

    async def finish(self, outcome: Outcome) -> None:
        await self._player.finish(outcome)

    def abandon(self) -> None:
        self._player.abandon()

    async def drain(self) -> None:
        await self._player.drain()

    async def evidence(self, origin_ns: int) -> tuple[str, Evidence]:
        return await self._player.evidence(origin_ns)

    def describe(self, spec: PlayerSpec) -> PlayerRecord:
        return self._player.describe(spec)
