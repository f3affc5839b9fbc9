"""A worker process behind a Dask worker, so that none of Dask's threads shares an interpreter with a game's clock."""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

import dask.config
import trio

from arbiter.errors import first_cause
from arbiter.hosts.host import HostSetup
from arbiter.hosts.workers.client import WorkerClient, end_workers
from arbiter.hosts.workers.launch import start_workers
from arbiter.hosts.workers.messages import Check, Done, Play
from arbiter.play.events import OnEvent, WantedEvents

POLL_S = 0.2

_NANNY_HASH_SEED = "6640"


class Abandoned(Exception):
    """Nobody waits for the answer any longer, so the work was given up."""


class RefereeProcess:
    """Wraps a `WorkerClient` in blocking calls, for one game at a time."""

    def __init__(self, watch: WantedEvents) -> None:
        (self._process,) = start_workers(1, environment=engine_environment())
        self._client = WorkerClient(self._process, HostSetup(watch=watch))
        self._in_use = threading.Lock()  # It keeps `close` from closing the socket while another thread waits on it.

    def ask(self, order: Play | Check, on_event: OnEvent, wanted: Callable[[], bool]) -> Done:
        """Send an order and wait for its answer. Raises Abandoned or WorkerDied; after either, call `close`."""
        self._client.on_traffic = on_event
        with self._in_use:
            try:
                return trio.run(self._ask, order, on_event, wanted)
            except BaseExceptionGroup as group:
                raise first_cause(group) from None

    def hang_up(self) -> None:
        """Make the process end its engines and exit, without waiting for it. Any thread may call this."""
        with suppress(OSError):
            self._process.connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        with self._in_use:
            trio.run(end_workers, [self._process])

    async def _ask(self, order: Play | Check, on_event: OnEvent, wanted: Callable[[], bool]) -> Done:
        async def watch_demand() -> None:
            while wanted():  # noqa: ASYNC110
                await trio.sleep(POLL_S)
            raise Abandoned

        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._client.run)
            nursery.start_soon(watch_demand)
            answer = await self._client.request(order, on_event)
            nursery.cancel_scope.cancel()
        return answer


def engine_environment() -> dict[str, str]:
    """Return the worker's environment without what Dask put into it, such as OMP_NUM_THREADS=1."""
    added = {"PYTHONHASHSEED": _NANNY_HASH_SEED, **dask.config.get("distributed.nanny.pre-spawn-environ", {})}
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DASK_") and not (name in added and value == str(added[name]))
    }
