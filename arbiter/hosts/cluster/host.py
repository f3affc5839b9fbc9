"""The coordinator's side: a `Host` whose games are Dask tasks. Dask places them, and moves them if a worker dies."""

import math
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

import msgspec
import trio

from arbiter.config.tables.model import Config
from arbiter.engines.spec import Identity
from arbiter.errors import InputError, RunError
from arbiter.hosts.cluster import tasks
from arbiter.hosts.cluster.batching import FILL_S, Backlog, PendingGame, RunningBatch
from arbiter.hosts.cluster.connection import DaskConnection, DaskFailed, open_connection
from arbiter.hosts.cluster.local import open_local_cluster
from arbiter.hosts.cluster.messages import Batch, Checked, Played, RunManifest
from arbiter.hosts.cluster.registry import OnWarning, WorkerRegistry
from arbiter.hosts.cluster.shipping import Shipment
from arbiter.hosts.workers.messages import Check
from arbiter.play.events import GameStarted, MovePlayed, OnEvent, Watch, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet

Result = TypeVar("Result")

MOST_LIVE_THREADS = 64  # The moves of more games would crowd the scheduler.

_GATHER_S = 0.002  # For the calls that were started together to arrive.
_RETRY_S = 1.0
_MOST_FAILURES = 5
_LEAVE_S = 2.0
_PLAYED = msgspec.msgpack.Decoder(Played)


class ClusterHost:
    def __init__(
        self, connection: DaskConnection, roster: WorkerRegistry, charter: RunManifest, on_traffic: OnEvent
    ) -> None:
        self._connection, self._roster, self._charter, self._on_traffic = connection, roster, charter, on_traffic
        self._backlog = Backlog()
        self._tickets: dict[GameKey, PendingGame] = {}
        self._flights = 0
        self._stirred = trio.Event()
        self._active_s = -math.inf

    @property
    def capacity(self) -> int:
        """A batch on each thread, and one more for each that is ready here, so that none waits for the disk."""
        return 2 * max(1, self._roster.expected_threads) * 2 * self._backlog.batch_pairs

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        order, cause = msgspec.msgpack.encode(Check(0, player, rules, opening)), "its workers keep leaving"
        for _ in range(_MOST_FAILURES):
            await self._roster.wait_for_worker()
            try:
                answer = await self._compute(tasks.check, order)
            except DaskFailed as error:
                answer, cause = None, str(error)
            if answer is not None:
                checked = msgspec.msgpack.decode(answer, type=Checked)
                if checked.error is not None:
                    raise InputError(checked.error)
                return checked.identity
            await trio.sleep(_RETRY_S)
        raise RunError(f"the cluster cannot check {player.name}: {cause}")

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        ticket = self._tickets[spec.key] = PendingGame(spec, on_event)
        self._backlog.add(ticket)
        self._stir()
        try:
            await ticket.done.wait()
        except BaseException:
            self._withdraw(ticket)
            raise
        finally:
            self._tickets.pop(spec.key, None)
        assert ticket.record is not None
        return ticket.record

    async def dispatch(self) -> None:
        """Keep one batch under way for each thread."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_roster)
            while True:
                idle_thread = self._backlog and self._flights < self._roster.threads
                with trio.move_on_after(FILL_S if idle_thread else math.inf):
                    await self._stirred.wait()
                await trio.sleep(_GATHER_S)
                self._stirred = trio.Event()
                quiet_s = trio.current_time() - self._active_s
                while self._flights < self._roster.threads:
                    if not (tickets := self._backlog.take(self._roster.threads, quiet_s)):
                        break
                    self._flights += 1
                    flight = RunningBatch(tickets)
                    for ticket in tickets:
                        ticket.flight = flight
                    nursery.start_soon(self._fly, flight)

    def show_move(self, data: bytes) -> None:
        move = msgspec.msgpack.decode(data, type=MovePlayed)
        if (ticket := self._tickets.get(move.key)) and not ticket.done.is_set():
            ticket.on_event(move)

    async def _follow_roster(self) -> None:
        while True:
            await self._roster.changed.wait()
            self._stirred.set()

    async def _fly(self, flight: RunningBatch) -> None:
        with flight.scope:
            for ticket in flight.tickets:
                if not ticket.started:
                    ticket.started = True
                    ticket.on_event(GameStarted(ticket.spec))
            live = self._charter.watch.moves and self._roster.threads <= MOST_LIVE_THREADS
            batch = msgspec.msgpack.encode(Batch([ticket.spec for ticket in flight.tickets], live))
            try:
                if (answer := await self._compute(tasks.play, batch)) is not None:
                    self._deliver(flight, _PLAYED.decode(answer))
            except DaskFailed as error:
                first = flight.tickets[0]
                first.failures += 1
                if first.failures == _MOST_FAILURES:
                    raise RunError(f"game {first.spec.number} keeps failing on the cluster: {error}") from None
                await trio.sleep(_RETRY_S)
        self._flights -= 1
        if unplayed := [ticket for ticket in flight.tickets if ticket.record is None and not ticket.withdrawn]:
            self._backlog.put_back(unplayed)
        self._stir()

    def _deliver(self, flight: RunningBatch, played: Played) -> None:
        """A flight has one answer, however often its task ran; so a game counts once."""
        for line in played.traffic:
            self._on_traffic(line)
        for ticket, record in zip(flight.tickets, played.records, strict=False):
            self._backlog.note_duration(record.duration_ns)
            ticket.record = record
            ticket.done.set()
        if len(played.records) < len(flight.tickets):
            self._roster.dismiss(played.address, played.fault)
            # The game may be at fault, as with an opening that an engine cannot be told.
            if played.fault is not None and not self._roster.expected_threads:
                number = flight.tickets[len(played.records)].spec.number
                raise RunError(f"no worker is left that can play game {number}: {played.fault}")

    async def _compute(self, task: Callable[[str, bytes], Result], data: bytes) -> Result | None:
        """None if all the workers that might have run it are gone: Dask would wait for them for ever."""
        addresses, result, failure = self._roster.addresses, None, None
        if not addresses:
            return None
        async with trio.open_nursery() as nursery:

            async def give_up() -> None:
                await self._roster.wait_until_gone(addresses)
                nursery.cancel_scope.cancel()

            nursery.start_soon(give_up)
            try:
                result = await self._connection.compute(addresses, task, self._charter.run, data)
            except DaskFailed as error:
                failure = error
            nursery.cancel_scope.cancel()
        if failure is not None:
            raise failure
        return result

    def _withdraw(self, ticket: PendingGame) -> None:
        ticket.withdrawn = True
        self._backlog.remove(ticket)
        if ticket.flight is not None and all(each.withdrawn for each in ticket.flight.tickets):
            ticket.flight.scope.cancel()

    def _stir(self) -> None:
        self._active_s = trio.current_time()
        self._stirred.set()


@asynccontextmanager
async def open_cluster_host(
    config: Config, *, watch: Watch, on_traffic: OnEvent, on_warning: OnWarning
) -> AsyncIterator[ClusterHost]:
    settings = config.cluster
    assert settings is not None
    async with AsyncExitStack() as cleanup:
        spool = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shipment = await trio.to_thread.run_sync(Shipment, config, watch, spool)
        if any(player.stderr for player in config.players):
            on_warning("cluster", "no stderr file is written on a cluster; a forfeit's record has the last lines")
        address = settings.address or await cleanup.enter_async_context(open_local_cluster(settings.workers or 1))
        connection = await cleanup.enter_async_context(open_connection(address, settings.connect_timeout))
        roster = WorkerRegistry(connection, shipment, settings, on_warning)
        host = ClusterHost(connection, roster, shipment.charter, on_traffic)
        if watch.moves:
            await connection.subscribe(tasks.moves_topic(shipment.charter.run), host.show_move)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(roster.keep)
                nursery.start_soon(host.dispatch)
                await roster.wait_for_worker()
                yield host
                nursery.cancel_scope.cancel()
        finally:
            with trio.move_on_after(_LEAVE_S, shield=True):
                await roster.leave()
