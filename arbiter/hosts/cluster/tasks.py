"""The functions that Dask runs on its workers.

Cancelling a future does not stop a running task, so tasks watch their own state in the worker. The result of `admit`
serves as a lease: the scheduler has the worker forget it once the coordinator is gone, however it went, and the
session then closes. Nothing is polled across the network.
"""

import asyncio
import socket
import threading
from contextlib import suppress
from functools import partial

import msgspec
from distributed import Worker, get_worker
from distributed.core import Status

from arbiter.errors import ArbiterError, InputError
from arbiter.hosts.cluster.file_cache import FileCache
from arbiter.hosts.cluster.messages import Admission, Batch, Played, RunManifest
from arbiter.hosts.cluster.move_relay import MoveRelay
from arbiter.hosts.cluster.referee_process import POLL_S, Abandoned
from arbiter.hosts.cluster.worker_session import Wanted, WorkerSession
from arbiter.hosts.workers.messages import Check, Done
from arbiter.play.events import Event, MovePlayed, ProtocolLine

_MOST_TRAFFIC_LINES = 200_000  # This is the limit for one batch.
_WANTED_STATES = frozenset({"executing", "long-running", "resumed", "memory"})
_ENDING = frozenset({Status.closing, Status.closed, Status.failed})

_sessions: dict[tuple[str, str], WorkerSession] = {}  # The key is the run and the address: workers may share a process.


async def missing_files(digests: list[str], dask_worker: Worker) -> list[str]:
    return await asyncio.to_thread(FileCache(dask_worker.local_directory).missing, digests)


async def receive_file(run: str, digest: str, offset: int, data: bytes, size: int, dask_worker: Worker) -> None:
    await asyncio.to_thread(FileCache(dask_worker.local_directory).receive, run, digest, offset, data, size)


async def leave(run: str, dask_worker: Worker) -> None:
    if session := _sessions.get((run, dask_worker.address)):
        await asyncio.to_thread(session.close)


def admit(data: bytes) -> bytes:
    """Open this worker's session for the run in a manifest, and return an encoded `Admission`."""
    worker, manifest = get_worker(), msgspec.msgpack.decode(data, type=RunManifest)
    name, leased = worker_name(worker), _wanted(worker)
    try:
        session = WorkerSession(manifest, name, FileCache(worker.local_directory))
        key = (manifest.run, worker.address)
        _sessions[key] = session
        threading.Thread(target=_close_after_lease, args=(key, session, leased), daemon=True).start()
        try:
            session.prepare(worker.state.nthreads, leased)
        except BaseException:
            session.close()
            raise
    except (ArbiterError, OSError, Abandoned) as error:
        return msgspec.msgpack.encode(Admission(name, str(error) or "it is closing", isinstance(error, InputError)))
    return msgspec.msgpack.encode(Admission(name))


def check(run: str, data: bytes) -> bytes | None:
    """Check one engine. Return an encoded `Done`, or None if this worker's session has closed."""
    worker = get_worker()
    if session := _sessions.get((run, worker.address)):
        with suppress(Abandoned):
            try:
                identity = session.check(msgspec.msgpack.decode(data, type=Check), _wanted(worker))
            except ArbiterError as error:
                return msgspec.msgpack.encode(Done(error=str(error), bad_input=True))
            return msgspec.msgpack.encode(Done(identity=identity))
    return None


def play(run: str, data: bytes) -> bytes:
    """Play the games of a `Batch` one after another, and return an encoded `Played`."""
    worker, batch = get_worker(), msgspec.msgpack.decode(data, type=Batch)
    played, wanted = Played(worker.address), _wanted(worker)
    relay = MoveRelay(partial(worker.log_event, moves_topic(run)))

    def on_event(event: Event) -> None:
        if isinstance(event, ProtocolLine) and len(played.traffic) < _MOST_TRAFFIC_LINES:
            played.traffic.append(event)
        elif isinstance(event, MovePlayed) and batch.live:
            relay.add(event)

    if session := _sessions.get((run, worker.address)):
        try:
            for spec in batch.games:
                played.records.append(session.play(spec, on_event, wanted))
        except Abandoned:
            pass
        except ArbiterError as error:
            played.fault = str(error)
    return msgspec.msgpack.encode(played)


def moves_topic(run: str) -> str:
    return f"arbiter-moves-{run}"


def worker_name(worker: Worker) -> str:
    """Return the name given with --name, or else the machine's name with the worker's port."""
    if worker.name not in (None, worker.address):
        return str(worker.name)
    return f"{socket.gethostname()}:{worker.port}"


def _wanted(worker: Worker) -> Wanted:
    """Return a function that tells whether anybody still wants the result of the current task."""
    key = worker.get_current_task()

    def is_wanted() -> bool:
        task = worker.state.tasks.get(key)
        return task is not None and task.state in _WANTED_STATES and worker.status not in _ENDING

    return is_wanted


def _close_after_lease(key: tuple[str, str], session: WorkerSession, leased: Wanted) -> None:
    # The lease is tested twice, because a task passes through other states while Dask's own thread moves it on.
    while not session.closed.wait(POLL_S) and (leased() or (not session.closed.wait(POLL_S) and leased())):
        pass
    session.close()
    if _sessions.get(key) is session:
        del _sessions[key]
