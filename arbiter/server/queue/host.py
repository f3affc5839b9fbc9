"""Where a queued match's games are played: two engines on worker processes, and a seat's game in this process.

The invariant: a match has workers and engines only while one of its games holds a slot, and for `IDLE_S` afterwards, so
that its next game finds them running. A match that waits for a person or for a slot therefore holds no process.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine
from arbiter.engines.pool import EnginePool, open_pool
from arbiter.engines.spec import EngineSpec, Identity
from arbiter.errors import InputError
from arbiter.hosts.choice import prepare_host
from arbiter.hosts.host import Host, HostSetup
from arbiter.hosts.local import LocalHost, engine_player
from arbiter.play.events import OnEvent, ProtocolLine, ignore
from arbiter.play.lag import LagMonitor
from arbiter.play.player import Player
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec
from arbiter.rules.outcome import Ending
from arbiter.rules.ruleset import RuleSet
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.on_demand import OnDemand
from arbiter.server.queue.slots import SlotShare
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.member import MemberSeat
from arbiter.server.seats.seat import Seat
from arbiter.server.seats.service import SeatService
from arbiter.tournament.observer import RunObserver

IDLE_S = 1.0


class LateSource:
    """The `EngineSource` of a seat's opponent. Its player is made at once, and gets the pool only with a slot."""

    pool: EnginePool

    def take_idle(self, spec: EngineSpec) -> Engine | None:
        return self.pool.take_idle(spec)

    async def start(self, spec: EngineSpec) -> Engine:
        return await self.pool.start(spec)

    async def release(self, engine: Engine, *, quickly: bool = False) -> None:
        await self.pool.release(engine, quickly=quickly)

    def abandon(self, engine: Engine) -> None:
        self.pool.abandon(engine)


class MatchHost(RunObserver):
    """The `Host` of one match. It also observes the run, to learn which seats' games have reached the store."""

    # These are set by `open`.
    _workers: OnDemand[Host]  # They play the games between two engines.
    _pools: OnDemand[EnginePool]  # Each has one engine that plays against a seat.
    _observer: RunObserver

    def __init__(
        self,
        status: MatchStatus,
        seats: Mapping[str, Seat],
        service: SeatService,
        share: SlotShare,
        database: QueueDatabase,
        lag: LagMonitor,
        engine_checks: trio.CapacityLimiter,
    ) -> None:
        self._status, self._seats, self._share, self._database, self._lag = status, seats, share, database, lag
        self._service, self._engine_checks = service, engine_checks
        self._cluster: Host | None = None
        self._asked: dict[GameKey, GameSpec] = {}
        self._under_way: dict[GameKey, GameSpec] = {}
        self._defaults_at: dict[GameKey, float] = {}  # On the clock of `LagMonitor.working_s`.
        self._stored: list[GameKey] = []  # These games are in the store, and still in the queue's file too.

    @asynccontextmanager
    async def open(self, observer: RunObserver) -> AsyncIterator[Host]:
        """Be ready to start the workers and engines that the match needs, for as long as the block lasts."""
        config, seats, self._observer = self._status.config.without_withdrawn(), self._seats, observer
        async with trio.open_nursery() as nursery, AsyncExitStack() as opened:
            for seat in seats.values():
                seat.on_traffic = observer.event
                opened.callback(setattr, seat, "on_traffic", ignore)  # A connection may outlast the match's log.
            self._workers = OnDemand(nursery, self._open_workers, idle_s=IDLE_S)
            self._pools = OnDemand(nursery, self._open_pool, idle_s=IDLE_S, most_users=1)
            opened.callback(self._workers.close)
            opened.callback(self._pools.close)
            if config.cluster is not None and (not seats or len(config.players) - len(seats) >= 2):
                self._cluster = await opened.enter_async_context(self._workers.use())
            yield self

    @asynccontextmanager
    async def _open_workers(self) -> AsyncIterator[Host]:
        config, observer = self._status.config.without_withdrawn(), self._observer
        concurrency = min(config.match.concurrency, self._share.most)
        # `workers = 0` is overruled, since in this process the engines' clocks would run during requests.
        match = replace(config.match, concurrency=concurrency, workers=config.match.workers or None)
        prepare = partial(prepare_host, moves=True, on_traffic=observer.event, on_warning=observer.warned)
        open_host = await trio.to_thread.run_sync(prepare, replace(config, match=match))
        async with open_host() as host:
            yield host

    def _open_pool(self) -> AbstractAsyncContextManager[EnginePool]:
        traffic = self._status.config.log.traffic
        return open_pool(1, (lambda *line: self._observer.event(ProtocolLine(*line))) if traffic else None)

    @property
    def capacity(self) -> int:
        """Ask for one more game than can be played.

        The next game is then always waiting for a slot. And a run with a capacity of 1 would save its games in the
        event loop, where the disk would hold up other matches.
        """
        if self._cluster is not None:
            return max(2, self._cluster.capacity)
        return min(self._status.config.match.concurrency, self._share.most + len(self._seats)) + 1

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        if player.engine is None:
            return None
        if self._cluster is not None or not self._seats:
            async with self._workers.use() as workers:
                return await workers.check(player, rules, opening)
        # A match with a seat starts without a slot, and its engines do not stay running, as it may wait for long.
        async with self._engine_checks, self._open_pool() as pool:
            try:
                return await LocalHost(pool, self._lag, HostSetup()).check(player, rules, opening)
            except InputError as error:
                unfit = error
        raise unfit  # Within the block, the pool's nursery would have wrapped it in a group.

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        if not self._seats:
            return await self._play_engines(spec, on_event)
        async with self._turn(spec):
            seats = (self._seats.get(player.name) for player in (spec.white, spec.black))
            if members := [seat for seat in seats if isinstance(seat, MemberSeat)]:
                resumed = str(spec.key) in self._status.interrupted
                timed = self._status.config.match.default_time is not None
                game = partial(self._play_seated, spec)
                return await self._service.bookings.play(members, game, firm=resumed, has_default_time=timed)
            if spec.white.engine is None or spec.black.engine is None:
                return await self._play_seated(spec)
            return await self._play_engines(spec, on_event)

    def finished(self, record: GameRecord) -> None:
        if record.white.name in self._seats or record.black.name in self._seats:
            self._stored.append(record.key)

    async def _play_engines(self, spec: GameSpec, on_event: OnEvent) -> GameRecord:
        async with self._share.slot(spec.number), self._workers.use() as workers:
            record = await workers.play(spec, on_event)
            self._status.game_over(spec.key)
        return record

    async def _play_seated(self, spec: GameSpec) -> GameRecord:
        database, match = self._database, self._status.id
        if self._stored:
            stored, self._stored = self._stored, []
            await trio.to_thread.run_sync(database.forget_games, match, stored)
        saved = await trio.to_thread.run_sync(database.game, match, spec.key)
        sides = {chess.WHITE: spec.white, chess.BLACK: spec.black}
        seats = {side: self._seats[player.name] for side, player in sides.items() if player.engine is None}
        source = LateSource()
        async with AsyncExitStack() as held, trio.open_nursery() as nursery:

            async def take_slot() -> None:
                await held.enter_async_context(self._share.slot(spec.number))
                source.pool = await held.enter_async_context(self._pools.use())

            game = SeatedGame(
                spec,
                self._status,
                seats=seats,
                players={side: self._player(player, source, nursery) for side, player in sides.items()},
                lag=self._lag,
                saved=saved,
                save=partial(database.save_game, match, spec.key),
                take_slot=take_slot,
                default_in_s=self._default_in_s(spec.key, min(seat.grace_s for seat in seats.values())),
            )
            record = await game.play()
            self._status.game_over(spec.key)
            nursery.cancel_scope.cancel()
        if record.outcome.ending is Ending.ABORTED and not (game.begun or game.resumed or game.defaulted):
            await trio.sleep_forever()  # The match is being cancelled, and a game that never began leaves no record.
        if any(isinstance(seat, MemberSeat) for seat in seats.values()):
            await self._service.members.remember(game, record)
        return record

    def _default_in_s(self, key: GameKey, grace_s: float) -> float | None:
        """Give the time that a game's seats have left to get ready.

        The default time runs on while a game gives way, so that a member may play in the lobby while waiting. When the
        game comes back, its players have at least the grace time, as they could not get ready for it meanwhile.
        """
        if (whole_s := self._status.config.match.default_time) is None:
            return None
        now_s = self._lag.working_s()
        return max(self._defaults_at.setdefault(key, now_s + whole_s) - now_s, min(whole_s, grace_s))

    def _player(self, player: PlayerSpec, source: LateSource, nursery: trio.Nursery) -> Player:
        if player.engine is None:
            return self._seats[player.name].player(nursery)
        return engine_player(player, source)

    @asynccontextmanager
    async def _turn(self, spec: GameSpec) -> AsyncIterator[None]:
        """Wait for a game's turn: a seat plays one game at a time, in the order of the schedule."""
        changes = self._status.changes
        self._asked[spec.key] = spec
        try:
            await trio.lowlevel.checkpoint()  # Games that were started together all queue up first.
            await changes.until(lambda: self._may_start(spec))
            self._under_way[spec.key] = spec
            yield
        finally:
            del self._asked[spec.key]
            self._under_way.pop(spec.key, None)
            self._defaults_at.pop(spec.key, None)
            changes.announce()

    def _may_start(self, spec: GameSpec) -> bool:
        status, names = self._status, {spec.white.name, spec.black.name} & self._seats.keys()
        may_play = status.state == "running" or (status.state == "paused" and str(spec.key) in status.interrupted)
        if not may_play or len(self._under_way) >= status.config.match.concurrency:
            return False
        ahead = [each for each in self._asked.values() if each.number < spec.number or each.key in self._under_way]
        return not any({each.white.name, each.black.name} & names for each in ahead)
