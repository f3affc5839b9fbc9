"""The coordinator's side: a `Host` that hands each game to the least busy worker."""

import itertools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import msgspec
import trio

from arbiter.engines.spec import Identity
from arbiter.errors import InputError, RunError
from arbiter.hosts.workers.launch import WorkerProcess
from arbiter.hosts.workers.messages import Answer, Cancel, Channel, Check, Done, Finish, Live, Play, WorkerSetup
from arbiter.play.events import GameStarted, OnEvent, Watch, ignore
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, Opening, PlayerSpec
from arbiter.rules.ruleset import RuleSet

_HURRIED_EXIT_S = 1.5
_EXIT_POLL_S = 0.002


class _Job:
    def __init__(self, on_event: OnEvent) -> None:
        self.on_event = on_event
        self.finished = trio.Event()
        self.answer: Done | None = None


class _Worker:
    def __init__(self, process: WorkerProcess, capacity: int, on_traffic: OnEvent) -> None:
        self.process, self.capacity, self._on_traffic = process, capacity, on_traffic
        self.stream = trio.SocketStream(trio.socket.from_stdlib_socket(process.connection))
        self.channel: Channel[Answer] = Channel(self.stream, msgspec.msgpack.Decoder(Answer))
        self.jobs: dict[int, _Job] = {}
        self.gone = trio.Event()

    async def read(self) -> None:
        async for answer in self.channel.receive():
            job = self.jobs.get(answer.job)
            if isinstance(answer, Live):
                if job is not None or not answer.job:
                    (job.on_event if job else self._on_traffic)(answer.event)
            elif job is not None:
                job.answer = answer
                job.finished.set()
        self.gone.set()
        for job in self.jobs.values():
            job.finished.set()


class WorkerHost:
    def __init__(self, workers: list[_Worker]) -> None:
        self._workers = workers
        self._numbers = itertools.count(1)
        self.capacity = sum(worker.capacity for worker in workers)

    async def check(self, player: PlayerSpec, rules: RuleSet, opening: Opening) -> Identity | None:
        return (await self._order(lambda job: Check(job, player, rules, opening), ignore)).identity

    async def play(self, spec: GameSpec, on_event: OnEvent = ignore) -> GameRecord:
        on_event(GameStarted(spec))
        record = (await self._order(lambda job: Play(job, spec), on_event)).record
        assert record is not None
        return record

    async def _order(self, make_order: Callable[[int], Play | Check], on_event: OnEvent) -> Done:
        worker = min(self._workers, key=lambda worker: len(worker.jobs) / worker.capacity)
        number, job = next(self._numbers), _Job(on_event)
        worker.jobs[number] = job
        worker.channel.send(make_order(number))
        try:
            if not worker.gone.is_set():
                await job.finished.wait()
        except trio.Cancelled:
            worker.channel.send(Cancel(number))
            raise
        finally:
            del worker.jobs[number]
        if job.answer is None:
            raise RunError("a worker process died; the finished games are saved, so run again to go on")
        if job.answer.error is not None:
            raise (InputError if job.answer.bad_input else RunError)(job.answer.error)
        return job.answer


@asynccontextmanager
async def open_worker_host(
    processes: list[WorkerProcess],
    concurrency: int,
    *,
    watch: Watch | None = None,
    on_traffic: OnEvent = ignore,
    cpus: tuple[int, ...] = (),
) -> AsyncIterator[WorkerHost]:
    """Takes the processes over, and sees them end."""
    count, workers = len(processes), []
    try:
        async with trio.open_nursery() as nursery:
            for index, process in enumerate(processes):
                slots = range(index, concurrency, count)
                worker = _Worker(process, len(slots), on_traffic)
                worker.channel.send(WorkerSetup(len(slots), watch or Watch(), _share(cpus, slots, concurrency)))
                workers.append(worker)
                nursery.start_soon(worker.channel.pump)
                nursery.start_soon(worker.read)
            yield WorkerHost(workers)
            for worker in workers:
                worker.channel.send(Finish())
            for worker in workers:
                await worker.gone.wait()
            nursery.cancel_scope.cancel()
    finally:
        for worker in workers:
            worker.stream.socket.close()
        with trio.move_on_after(_HURRIED_EXIT_S, shield=True):
            while not all(process.has_exited() for process in processes):  # noqa: ASYNC110
                await trio.sleep(_EXIT_POLL_S)
        for process in processes:
            process.kill()


def _share(cpus: tuple[int, ...], slots: range, concurrency: int) -> tuple[int, ...]:
    """The processors of one worker's games."""
    each = max(1, len(cpus) // concurrency)
    return tuple(cpus[(slot * each + offset) % len(cpus)] for slot in slots for offset in range(each)) if cpus else ()
