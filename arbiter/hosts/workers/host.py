"""The coordinator's side: a `Host` that hands each game to the least busy worker."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from operator import attrgetter

import trio

from arbiter.engines.spec import Identity
from arbiter.hosts.host import HostSetup
from arbiter.hosts.workers.client import WorkerClient, end_workers
from arbiter.hosts.workers.launch import WorkerProcess
from arbiter.hosts.workers.messages import Check, Done, Finish, Play
from arbiter.play.events import GameStarted, OnEvent, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet


class WorkerHost:
    def __init__(self, workers: list[WorkerClient]) -> None:
        self._workers = workers
        self.capacity = sum(worker.capacity for worker in workers)

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        return (await self._request(Check(player, rules, opening), ignore)).identity

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        on_event(GameStarted(spec))
        record = (await self._request(Play(spec), on_event)).record
        assert record is not None
        return record

    async def _request(self, order: Play | Check, on_event: OnEvent) -> Done:
        worker = min(self._workers, key=attrgetter("load"))
        return (await worker.request(order, on_event)).unless_failed()


@asynccontextmanager
async def open_worker_host(
    processes: list[WorkerProcess], setup: HostSetup, on_traffic: OnEvent = ignore
) -> AsyncIterator[WorkerHost]:
    """Play on the given worker processes, and end them on leaving."""
    count, workers = len(processes), []
    try:
        async with trio.open_nursery() as nursery:
            for index, process in enumerate(processes):
                slots = range(index, setup.concurrency, count)
                part = HostSetup(len(slots), setup.watch, _share(setup.cpus, slots, setup.concurrency))
                workers.append(worker := WorkerClient(process, part, on_traffic))
                nursery.start_soon(worker.run)
            yield WorkerHost(workers)
            for worker in workers:
                worker.channel.send(Finish())
            for worker in workers:
                await worker.gone.wait()
            nursery.cancel_scope.cancel()
    finally:
        await end_workers(processes)


def _share(cpus: tuple[int, ...], slots: range, concurrency: int) -> tuple[int, ...]:
    """Return the processors for one worker, whose games have the given slots among all games at once."""
    each = max(1, len(cpus) // concurrency)
    return tuple(cpus[(slot * each + offset) % len(cpus)] for slot in slots for offset in range(each)) if cpus else ()
