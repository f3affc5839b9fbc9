"""The client's side of the worker protocol, for one worker process. Local runs and Dask workers both use it."""

import itertools

import trio
from msgspec.structs import replace

from arbiter.errors import RunStopped
from arbiter.hosts.host import HostSetup
from arbiter.hosts.workers.launch import WorkerProcess
from arbiter.hosts.workers.messages import HEARTBEAT_S, Answer, Cancel, Channel, Check, Done, Heartbeat, Live, Play
from arbiter.play.events import OnEvent, ignore

_MOST_MISSED_HEARTBEATS = 20
_EXIT_S = 1.5
_EXIT_POLL_S = 0.002


class WorkerDied(RunStopped):
    """The worker process closed its connection, or was killed for its silence, before it answered."""


class _Job:
    def __init__(self, on_event: OnEvent) -> None:
        self.on_event = on_event
        self.finished = trio.Event()
        self.answer: Done | None = None


class WorkerClient:
    """Sends orders to a worker process, and matches its answers to them. Nothing moves unless `run` is running."""

    def __init__(self, process: WorkerProcess, setup: HostSetup, on_traffic: OnEvent = ignore) -> None:
        self.capacity, self.on_traffic = setup.concurrency, on_traffic
        self.channel: Channel[Answer] = Channel(process.connection, Answer)
        self.gone = trio.Event()
        self._process, self._missed_heartbeats, self._fate = process, 0, "died"
        self._jobs: dict[int, _Job] = {}
        self.load = 0.0  # This is the share of its capacity in use. Each game reads that of every worker.
        self._numbers = itertools.count(1)
        self.channel.send(setup)

    async def run(self) -> None:
        """Send and receive until the worker has gone. It may be cancelled between orders, and run again later."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.channel.send_backlog)
            nursery.start_soon(self._kill_if_silent, nursery.cancel_scope)
            async for answer in self.channel.receive():
                self._missed_heartbeats = 0
                if isinstance(answer, Heartbeat):
                    continue
                job = self._jobs.get(answer.job)
                if isinstance(answer, Live):
                    if job is not None or not answer.job:
                        (job.on_event if job else self.on_traffic)(answer.event)
                elif job is not None:
                    job.answer = answer
                    job.finished.set()
            nursery.cancel_scope.cancel()
        self.gone.set()
        for job in self._jobs.values():
            job.finished.set()

    async def _kill_if_silent(self, receiving: trio.CancelScope) -> None:
        """Give up on a worker that is stopped or stuck.

        This counts its own sleeps, and does not read a clock. So a suspension of the whole run, however long, is one.
        """
        while self._missed_heartbeats < _MOST_MISSED_HEARTBEATS:
            await trio.sleep(HEARTBEAT_S)
            self._missed_heartbeats += 1
        self._fate = f"was stopped or stuck for {_MOST_MISSED_HEARTBEATS * HEARTBEAT_S:g} s, and has been killed"
        self._process.kill()
        receiving.cancel()

    async def request(self, order: Play | Check, on_event: OnEvent = ignore) -> Done:
        """Send an order and wait for its answer. Raises WorkerDied. Cancelling this call cancels the job too."""
        number, job = next(self._numbers), _Job(on_event)
        self._jobs[number] = job
        self.load = len(self._jobs) / self.capacity
        self.channel.send(replace(order, job=number))
        try:
            if not self.gone.is_set():
                await job.finished.wait()
        except trio.Cancelled:
            self.channel.send(Cancel(number))
            raise
        finally:
            del self._jobs[number]
            self.load = len(self._jobs) / self.capacity
        if job.answer is None:
            raise WorkerDied(f"a worker process {self._fate}")
        return job.answer


async def end_workers(processes: list[WorkerProcess]) -> None:
    """Close the connections, which tells the workers to end their engines and exit. Kill any worker that lingers."""
    for process in processes:
        process.connection.close()
    with trio.move_on_after(_EXIT_S, shield=True):
        while not all(process.has_exited() for process in processes):  # noqa: ASYNC110
            await trio.sleep(_EXIT_POLL_S)
    for process in processes:
        process.kill()
        process.parent_pipe.close()
