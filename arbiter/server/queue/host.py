"""Where a queued match is played: engines on worker processes within the slots, and seats at tables."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.pool import open_pool
from arbiter.engines.spec import Identity
from arbiter.hosts.choice import prepare_host
from arbiter.hosts.host import Host
from arbiter.hosts.local import LocalHost
from arbiter.play.engine_player import EnginePlayer
from arbiter.play.events import OnEvent, ProtocolLine, Watch, ignore
from arbiter.play.player import Player
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec
from arbiter.rules.outcome import Ending
from arbiter.rules.ruleset import RuleSet
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.queue.slots import SlotShare
from arbiter.server.seats.game import SeatedGame, SeatServices
from arbiter.server.seats.seat import Seat
from arbiter.tournament.observer import RunObserver


class MatchHost(RunObserver):
    """A `Host`. As an observer, it learns which games are in the store."""

    def __init__(self, house: SeatServices, status: MatchStatus, seats: Mapping[str, Seat], share: SlotShare) -> None:
        self._house, self._status, self._seats, self._share = house, status, seats, share
        self.workers: Host | None = None  # For games between two engines.
        self.local: LocalHost | None = None  # For an engine that meets a seat.
        self._asked: dict[GameKey, GameSpec] = {}
        self._under_way: dict[GameKey, GameSpec] = {}
        self._stored: list[GameKey] = []

    @property
    def capacity(self) -> int:
        """One more than can be played: the next game is always waiting, and a run never saves in the loop."""
        config = self._status.config
        if config.cluster is not None and self.workers is not None:
            return max(2, self.workers.capacity)
        return min(config.match.concurrency, self._share.most + len(self._seats)) + 1

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        if self.workers is not None and player.engine is not None:
            return await self.workers.check(player, rules, opening)
        if self.local is None:
            return None
        identity = await self.local.check(player, rules, opening)
        await self.local.pool.close_idle()  # Its opponent may be long in coming.
        return identity

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        if not self._seats:
            return await self._play_engines(spec, on_event)
        async with self._turn(spec):
            if spec.white.engine is None or spec.black.engine is None:
                return await self._play_at_table(spec)
            return await self._play_engines(spec, on_event)

    def finished(self, record: GameRecord) -> None:
        if record.white.name in self._seats or record.black.name in self._seats:
            self._stored.append(record.key)

    async def _play_engines(self, spec: GameSpec, on_event: OnEvent) -> GameRecord:
        assert self.workers is not None
        async with self._share.place(spec.number):
            record = await self.workers.play(spec, on_event)
            self._status.game_over(spec.key)
        return record

    async def _play_at_table(self, spec: GameSpec) -> GameRecord:
        queue, match = self._house.queue, self._status.id
        if self._stored:
            stored, self._stored = self._stored, []
            await trio.to_thread.run_sync(queue.forget_games, match, stored)
        saved = await trio.to_thread.run_sync(queue.game, match, spec.key)
        sides = {chess.WHITE: spec.white, chess.BLACK: spec.black}
        seats = {side: self._seats[player.name] for side, player in sides.items() if player.engine is None}
        async with AsyncExitStack() as held, trio.open_nursery() as nursery:

            async def make_room() -> None:
                await held.enter_async_context(self._share.place(spec.number))

            players = {side: self._player(player, nursery) for side, player in sides.items()}
            table = SeatedGame(self._house, self._status, spec, seats, players, saved, make_room)
            record = await table.play()
            self._status.game_over(spec.key)
            nursery.cancel_scope.cancel()
        if record.outcome.ending is Ending.ABORTED and not table.begun and not table.resumed:
            await trio.sleep_forever()  # The match was cancelled, and this game never was one.
        return record

    def _player(self, player: PlayerSpec, nursery: trio.Nursery) -> Player:
        if player.engine is None:
            return self._seats[player.name].player(nursery)
        assert self.local is not None
        return EnginePlayer(player.engine, self.local.pool)

    @asynccontextmanager
    async def _turn(self, spec: GameSpec) -> AsyncIterator[None]:
        """A seat plays one game at a time, in the order of the schedule."""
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
            changes.announce()

    def _may_start(self, spec: GameSpec) -> bool:
        status, names = self._status, {spec.white.name, spec.black.name} & self._seats.keys()
        may_play = status.state == "running" or (status.state == "paused" and str(spec.key) in status.broken_off)
        if not may_play or len(self._under_way) >= status.config.match.concurrency:
            return False
        ahead = [each for each in self._asked.values() if each.number < spec.number or each.key in self._under_way]
        return not any({each.white.name, each.black.name} & names for each in ahead)


@asynccontextmanager
async def open_match_host(
    house: SeatServices, status: MatchStatus, seats: Mapping[str, Seat], share: SlotShare, observer: RunObserver
) -> AsyncIterator[MatchHost]:
    config, host = status.config, MatchHost(house, status, seats, share)
    engines, concurrency = len(config.players) - len(seats), min(config.match.concurrency, share.most)
    async with AsyncExitStack() as opened:
        for seat in seats.values():
            seat.on_traffic = observer.event
            opened.callback(setattr, seat, "on_traffic", ignore)  # A connection may outlast the match's log.
        if seats and engines:
            tap = (lambda *line: observer.event(ProtocolLine(*line))) if config.log.traffic else None
            pool = await opened.enter_async_context(open_pool(min(concurrency, len(seats)) + 1, tap))
            host.local = LocalHost(pool, house.lag, concurrency, Watch(), None)
        if engines >= 2:
            # Never `workers = 0`: in this process, requests would be on the engines' clocks.
            match = replace(config.match, concurrency=concurrency, workers=config.match.workers or None)
            open_host = await trio.to_thread.run_sync(
                lambda: prepare_host(
                    replace(config, match=match), moves=True, on_traffic=observer.event, on_warning=observer.warned
                )
            )
            host.workers = await opened.enter_async_context(open_host())
        yield host
