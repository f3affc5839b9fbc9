"""The coordinator's side: a `Host` whose games are Dask tasks.

A run asks for single games, but a trip through Dask's scheduler costs too much for a short one. So `play` only adds its
game to a backlog, and `dispatch` sends whole pairs off in batches, one batch for each of the workers' threads. Games
that come back unplayed return to the front of the backlog. A game is in the backlog or in one running batch, never in
both, so it counts once however often workers die.
"""

import math
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

import msgspec
import trio

from arbiter.config.tables.model import Config
from arbiter.engines.spec import Identity
from arbiter.errors import RunError
from arbiter.hosts.cluster import tasks
from arbiter.hosts.cluster.batching import FILL_S, Backlog, PendingGame, RunningBatch
from arbiter.hosts.cluster.bundle import FileBundle
from arbiter.hosts.cluster.connection import DaskConnection, DaskFailed, open_connection
from arbiter.hosts.cluster.local import open_local_cluster
from arbiter.hosts.cluster.messages import Batch, Played, RunManifest
from arbiter.hosts.cluster.registry import WorkerRegistry
from arbiter.hosts.host import OnWarning
from arbiter.hosts.workers.messages import Check, Done
from arbiter.play.events import GameStarted, MovePlayed, OnEvent, WantedEvents, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet

Result = TypeVar("Result")

MOST_LIVE_THREADS = 64  # The moves of more games would crowd the scheduler.

_GATHER_S = 0.002  # This lets the calls of `play` that were started together all arrive.
_RETRY_S = 1.0
_MOST_FAILURES = 5
_LEAVE_S = 2.0
_PLAYED = msgspec.msgpack.Decoder(Played)


class ClusterHost:
    def __init__(
        self, connection: DaskConnection, registry: WorkerRegistry, manifest: RunManifest, on_traffic: OnEvent
    ) -> None:
        self._connection, self._registry, self._manifest, self._on_traffic = connection, registry, manifest, on_traffic
        self._backlog = Backlog()
        self._pending: dict[GameKey, PendingGame] = {}
        self._running_batches = 0
        self._wake_dispatcher = trio.Event()
        self._active_s = -math.inf

    @property
    def capacity(self) -> int:
        """Room for two batches a thread, one running and one ready, so that no thread waits while games are saved."""
        return 2 * max(1, self._registry.expected_threads) * 2 * self._backlog.batch_pairs

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        order, cause = msgspec.msgpack.encode(Check(player, rules, opening)), "its workers keep leaving"
        for _ in range(_MOST_FAILURES):
            await self._registry.wait_for_worker()
            try:
                answer = await self._compute(tasks.check, order)
            except DaskFailed as error:
                answer, cause = None, str(error)
            if answer is not None:
                return msgspec.msgpack.decode(answer, type=Done).unless_failed().identity
            await trio.sleep(_RETRY_S)
        raise RunError(f"the cluster cannot check {player.name}: {cause}")

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        game = self._pending[spec.key] = PendingGame(spec, on_event)
        self._backlog.add(game)
        self._note_activity()
        try:
            await game.done.wait()
        except BaseException:
            self._withdraw(game)
            raise
        finally:
            self._pending.pop(spec.key, None)
        assert game.record is not None
        return game.record

    async def dispatch(self) -> None:
        """Keep one batch under way for each thread."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_registry)
            while True:
                idle_thread = self._backlog and self._running_batches < self._registry.threads
                with trio.move_on_after(FILL_S if idle_thread else math.inf):
                    await self._wake_dispatcher.wait()
                await trio.sleep(_GATHER_S)
                self._wake_dispatcher = trio.Event()
                quiet_s = trio.current_time() - self._active_s
                while self._running_batches < self._registry.threads:
                    if not (games := self._backlog.take(self._registry.threads, quiet_s)):
                        break
                    self._running_batches += 1
                    batch = RunningBatch(games)
                    for game in games:
                        game.batch = batch
                    nursery.start_soon(self._run_batch, batch)

    def show_moves(self, data: bytes) -> None:
        for move in msgspec.msgpack.decode(data, type=list[MovePlayed]):
            if (game := self._pending.get(move.key)) and not game.done.is_set():
                game.on_event(move)

    async def _follow_registry(self) -> None:
        while True:
            await self._registry.changes.after(self._registry.changes.count)
            self._wake_dispatcher.set()

    async def _run_batch(self, batch: RunningBatch) -> None:
        with batch.scope:
            for game in batch.games:
                if not game.started:
                    game.started = True
                    game.on_event(GameStarted(game.spec))
            live = self._manifest.watch.moves and self._registry.threads <= MOST_LIVE_THREADS
            data = msgspec.msgpack.encode(Batch([game.spec for game in batch.games], live))
            try:
                if (answer := await self._compute(tasks.play, data)) is not None:
                    self._deliver(batch, _PLAYED.decode(answer))
            except DaskFailed as error:
                first = batch.games[0]
                first.failures += 1
                if first.failures == _MOST_FAILURES:
                    raise RunError(f"game {first.spec.number} keeps failing on the cluster: {error}") from None
                await trio.sleep(_RETRY_S)
        self._running_batches -= 1
        if unplayed := [game for game in batch.games if game.record is None and not game.withdrawn]:
            self._backlog.put_back(unplayed)
        self._note_activity()

    def _deliver(self, batch: RunningBatch, played: Played) -> None:
        """Hand a batch's records to the games that wait for them, and dismiss the worker if some are missing."""
        for line in played.traffic:
            self._on_traffic(line)
        for game, record in zip(batch.games, played.records, strict=False):
            self._backlog.note_duration(record.duration_ns)
            game.record = record
            game.done.set()
        if len(played.records) < len(batch.games):
            self._registry.dismiss(played.address, played.fault)
            # The game may be at fault, as with an opening that an engine cannot be told.
            if played.fault is not None and not self._registry.expected_threads:
                number = batch.games[len(played.records)].spec.number
                raise RunError(f"no worker is left that can play game {number}: {played.fault}")

    async def _compute(self, task: Callable[[str, bytes], Result], data: bytes) -> Result | None:
        """Run a task on an admitted worker. Return None if they all leave, as Dask would wait for them for ever."""
        addresses, result, failure = self._registry.addresses, None, None
        if not addresses:
            return None
        async with trio.open_nursery() as nursery:

            async def give_up() -> None:
                await self._registry.wait_until_gone(addresses)
                nursery.cancel_scope.cancel()

            nursery.start_soon(give_up)
            try:
                result = await self._connection.compute(addresses, task, self._manifest.run, data)
            except DaskFailed as error:
                failure = error
            nursery.cancel_scope.cancel()
        if failure is not None:
            raise failure
        return result

    def _withdraw(self, game: PendingGame) -> None:
        game.withdrawn = True
        self._backlog.remove(game)
        if game.batch is not None and all(each.withdrawn for each in game.batch.games):
            game.batch.scope.cancel()

    def _note_activity(self) -> None:
        self._active_s = trio.current_time()
        self._wake_dispatcher.set()


@asynccontextmanager
async def open_cluster_host(
    config: Config, *, watch: WantedEvents, on_traffic: OnEvent, on_warning: OnWarning
) -> AsyncIterator[ClusterHost]:
    settings = config.cluster
    assert settings is not None
    async with AsyncExitStack() as cleanup:
        spool = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        bundle = await trio.to_thread.run_sync(FileBundle, config, watch, spool)
        if any(player.stderr for player in config.players):
            on_warning("cluster", "no stderr file is written on a cluster; a forfeit's record has the last lines")
        address = settings.address or await cleanup.enter_async_context(open_local_cluster(settings.workers or 1))
        connection = await cleanup.enter_async_context(open_connection(address, settings.connect_timeout))
        registry = WorkerRegistry(connection, bundle, settings, on_warning)
        host = ClusterHost(connection, registry, bundle.manifest, on_traffic)
        if watch.moves:
            await connection.subscribe(tasks.moves_topic(bundle.manifest.run), host.show_moves)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(registry.watch)
                nursery.start_soon(host.dispatch)
                await registry.wait_for_worker()
                yield host
                nursery.cancel_scope.cancel()
        finally:
            with trio.move_on_after(_LEAVE_S, shield=True):
                await registry.leave()
