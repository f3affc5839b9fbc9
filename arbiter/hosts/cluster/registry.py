"""Which of a cluster's workers may play, as they come and go.

A worker with other software or a broken engine would give wrong results that look right. So the registry polls the
scheduler, and admits each new worker in three steps: it compares versions, sends the files, and has the engines tried.
Games go only to the workers in `addresses`, which have passed all three.
"""

import pkgutil
import platform
from collections.abc import Callable
from contextlib import suppress

import chess
import msgspec
import trio

from arbiter.config.tables.cluster import Cluster
from arbiter.errors import InputError, RunError, RunStopped
from arbiter.hosts.cluster import tasks
from arbiter.hosts.cluster.bundle import CHUNK_BYTES, FileBundle
from arbiter.hosts.cluster.connection import DaskConnection, DaskFailed
from arbiter.hosts.cluster.messages import Admission
from arbiter.hosts.host import OnWarning
from arbiter.version import __version__
from arbiter.waiting import Changes

_POLL_S = 0.5
_PATIENCE_S = 1.0  # The user is told that there is no worker only after this long.
_UPLOADS_AT_ONCE = 4
_SHOWN_REFUSALS = 5
_VERSION = "arbiter.version:__version__"
_INSTALL = f'pip install ".[cluster]" in the source folder of Chess Arbiter {__version__}'


class RegisteredWorker:
    def __init__(self, address: str, threads: int) -> None:
        self.address, self.threads, self.name = address, threads, address
        self.admitted = False
        self.refusal: str | None = None
        self.engine_unfit = False
        self.scope = trio.CancelScope()


class WorkerRegistry:
    def __init__(self, connection: DaskConnection, bundle: FileBundle, settings: Cluster, warn: OnWarning) -> None:
        self.addresses: tuple[str, ...] = ()  # These are the admitted workers.
        self.threads = 0  # This counts the threads of the admitted workers.
        self.expected_threads = 0  # This also counts the threads of workers that are still being admitted.
        self.changes = Changes()  # Announces each change of `addresses`.
        self._connection, self._bundle, self._settings, self._warn = connection, bundle, settings, warn
        self._workers: dict[str, RegisteredWorker] = {}
        self._uploads = trio.Semaphore(_UPLOADS_AT_ONCE)
        self._ever_admitted = False

    async def watch(self) -> None:
        """Follow the workers as they come and go, until cancelled.

        Raises RunError if the scheduler is lost or no worker comes, and InputError if none can run an engine.
        """
        await self._check_scheduler()
        needed_since_s, told = trio.current_time(), False
        async with trio.open_nursery() as nursery:
            while True:
                present = await self._present()
                for address in self._workers.keys() - present.keys():
                    self._remove(address)
                for address in present.keys() - self._workers.keys():
                    worker = self._workers[address] = RegisteredWorker(address, present[address])
                    nursery.start_soon(self._admit, worker)
                self._note_change()
                if self.expected_threads:
                    needed_since_s, told = trio.current_time(), False
                else:
                    waited_s = trio.current_time() - needed_since_s
                    self._give_up_if_hopeless(waited_s)
                    if waited_s >= _PATIENCE_S and not told:
                        told, address = True, self._connection.address
                        message = f"waiting up to {self._settings.wait:g} s for a worker: `dask worker {address}`"
                        self._warn("no-workers", message)
                await trio.sleep(_POLL_S)

    async def wait_for_worker(self) -> None:
        await self.changes.until(lambda: self.addresses)

    async def wait_until_gone(self, addresses: tuple[str, ...]) -> None:
        await self.changes.until(lambda: set(addresses).isdisjoint(self.addresses))

    def dismiss(self, address: str, fault: str | None) -> None:
        """Stop sending games to a worker that left some unplayed.

        Without a fault, the worker was closing or has restarted. If it is still there, it will be admitted again.
        """
        if (worker := self._workers.get(address)) is None or not worker.admitted:
            return
        if fault is None:
            self._remove(address)
        else:
            self._refuse(worker, fault)
        self._note_change()

    async def leave(self) -> None:
        """Tell the workers that the run is over, and wait until their engines have ended."""
        if self.addresses:
            with suppress(DaskFailed):
                await self._connection.on_workers(self.addresses, tasks.leave, self._bundle.manifest.run)

    async def _check_scheduler(self) -> None:
        """Check that the scheduler has this package, which it needs to unpickle each task."""
        with trio.move_on_after(self._settings.connect_timeout):  # After a timeout, `_present` reports the loss.
            try:
                await self._connection.on_scheduler(pkgutil.resolve_name, _VERSION)
            except DaskFailed as error:
                address = self._connection.address
                raise RunError(f"the scheduler at {address} cannot be used: {error}\nThere, run: {_INSTALL}") from None

    async def _present(self) -> dict[str, int]:
        cause = f"no answer within {self._settings.connect_timeout:g} s"
        with trio.move_on_after(self._settings.connect_timeout):
            try:
                return await self._connection.threads()
            except DaskFailed as error:
                cause = str(error)
        raise RunStopped(f"lost the Dask scheduler at {self._connection.address}: {cause}")

    def _give_up_if_hopeless(self, waited_s: float) -> None:
        workers = list(self._workers.values())
        unfit = next((worker for worker in workers if worker.engine_unfit), None)
        if unfit is not None and not self._ever_admitted:
            raise InputError(f"{unfit.refusal}\n(on the worker {unfit.name})")
        if waited_s >= self._settings.wait or (workers and self._settings.workers):
            reasons = [f"{worker.name}: {worker.refusal}" for worker in workers[:_SHOWN_REFUSALS]]
            cause = "every worker was refused" if workers else f"no worker came within {self._settings.wait:g} s"
            raise RunStopped("\n".join([f"{cause} at {self._connection.address}", *reasons]))

    async def _admit(self, worker: RegisteredWorker) -> None:
        with worker.scope:
            try:
                if mismatch := await self._mismatch(worker.address):
                    admission = Admission(worker.name, mismatch)
                else:
                    await self._send_files(worker.address)
                    manifest = msgspec.msgpack.encode(self._bundle.manifest)
                    answer = await self._connection.compute([worker.address], tasks.admit, manifest, hold=True)
                    admission = msgspec.msgpack.decode(answer, type=Admission)
            except DaskFailed as error:
                await trio.sleep(2 * _POLL_S)  # If the worker has merely left, this task is cancelled meanwhile.
                admission = Admission(worker.name, str(error))
            worker.name, worker.engine_unfit = admission.name, admission.engine_unfit
            if admission.refusal is None:
                worker.admitted = self._ever_admitted = True
            else:
                self._refuse(worker, admission.refusal)
            self._note_change()

    async def _mismatch(self, address: str) -> str | None:
        """Return how the worker's platform or versions differ from ours, or None if they do not.

        The questions use only the standard library, because the worker may lack this package.
        """

        async def ask(function: Callable[..., object], *arguments: object) -> str:
            return str((await self._connection.on_workers([address], function, *arguments))[0])

        theirs = f"{await ask(platform.system)} {await ask(platform.machine)}"
        if theirs != (ours := f"{platform.system()} {platform.machine()}"):
            return f"its platform is {theirs}, and the coordinator's is {ours}"
        theirs, ours = await ask(platform.python_version), platform.python_version()
        if theirs.split(".")[:2] != ours.split(".")[:2]:
            return f"it has Python {theirs}, and the coordinator has {ours}"
        for package, name, ours in (
            ("chess-arbiter", _VERSION, __version__),
            ("python-chess", "chess:__version__", chess.__version__),
        ):
            try:
                theirs = await ask(pkgutil.resolve_name, name)
            except DaskFailed as error:
                if not isinstance(error.__cause__, ImportError):
                    raise
                return f"it lacks {package}; there, run: {_INSTALL}"
            if theirs != ours:
                return f"it has {package} {theirs}, and the coordinator has {ours}"
        return None

    async def _send_files(self, address: str) -> None:
        bundle, on_worker = self._bundle, self._connection.on_workers
        (missing,) = await on_worker([address], tasks.missing_files, list({x.digest for x in bundle.manifest.files}))
        for digest in missing:
            size = bundle.size(digest)
            for offset in range(0, size or 1, CHUNK_BYTES):
                async with self._uploads:
                    data = await trio.to_thread.run_sync(bundle.chunk, digest, offset)
                    await on_worker([address], tasks.receive_file, bundle.manifest.run, digest, offset, data, size)

    def _refuse(self, worker: RegisteredWorker, reason: str) -> None:
        worker.admitted, worker.refusal = False, reason
        self._connection.release(worker.address)
        self._warn("worker-refused", f"worker {worker.name} is refused: {reason}")

    def _remove(self, address: str) -> None:
        worker = self._workers.pop(address)
        worker.scope.cancel()
        self._connection.release(address)
        if worker.admitted:
            self._warn("worker-left", f"worker {worker.name} has left; its unfinished games will be played again")

    def _note_change(self) -> None:
        workers = self._workers.values()
        self.expected_threads = sum(worker.threads for worker in workers if worker.refusal is None)
        addresses = tuple(worker.address for worker in workers if worker.admitted)
        if addresses != self.addresses:
            self.addresses, self.threads = addresses, sum(worker.threads for worker in workers if worker.admitted)
            self.changes.announce()
