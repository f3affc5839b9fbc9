"""Which of a cluster's workers may play, as they come and go."""

import pkgutil
import platform
from collections.abc import Callable
from contextlib import suppress

import chess
import msgspec
import trio

from arbiter.config.tables.cluster import Cluster
from arbiter.errors import InputError, RunError
from arbiter.hosts.cluster import tasks
from arbiter.hosts.cluster.connection import DaskConnection, DaskFailed
from arbiter.hosts.cluster.messages import Admission
from arbiter.hosts.cluster.shipping import CHUNK_BYTES, Shipment
from arbiter.version import __version__

OnWarning = Callable[[str, str], None]  # The kind and the message.

_POLL_S = 0.5
_PATIENCE_S = 1.0  # Before saying that there is no worker.
_UPLOADS_AT_ONCE = 4
_SHOWN_REFUSALS = 5
_VERSION = "arbiter.version:__version__"
_INSTALL = f'pip install ".[cluster]" in the source folder of Chess Arbiter {__version__}'
_SAVED = "The finished games are saved, so run again to go on."


class RegisteredWorker:
    def __init__(self, address: str, threads: int) -> None:
        self.address, self.threads, self.name = address, threads, address
        self.admitted = False
        self.refusal: str | None = None
        self.engine_unfit = False
        self.scope = trio.CancelScope()


class WorkerRegistry:
    def __init__(self, connection: DaskConnection, shipment: Shipment, settings: Cluster, warn: OnWarning) -> None:
        self.addresses: tuple[str, ...] = ()  # Of the workers that are admitted.
        self.threads = 0  # Theirs.
        self.expected_threads = 0  # With those of workers that are still being admitted.
        self.changed = trio.Event()  # Replaced each time that it is set.
        self._connection, self._shipment, self._settings, self._warn = connection, shipment, settings, warn
        self._members: dict[str, RegisteredWorker] = {}
        self._uploads = trio.Semaphore(_UPLOADS_AT_ONCE)
        self._ever_admitted = False

    async def keep(self) -> None:
        """Raises RunError if the scheduler is lost or no worker comes, and InputError if none can run an engine."""
        await self._check_scheduler()
        needed_since_s, told = trio.current_time(), False
        async with trio.open_nursery() as nursery:
            while True:
                present = await self._present()
                for address in self._members.keys() - present.keys():
                    self._remove(address)
                for address in present.keys() - self._members.keys():
                    member = self._members[address] = RegisteredWorker(address, present[address])
                    nursery.start_soon(self._admit, member)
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
        while not self.addresses:
            await self.changed.wait()

    async def wait_until_gone(self, addresses: tuple[str, ...]) -> None:
        while not set(addresses).isdisjoint(self.addresses):
            await self.changed.wait()

    def dismiss(self, address: str, fault: str | None) -> None:
        """Without a fault, the worker was closing or has started anew; if it is still there, it is admitted again."""
        if (member := self._members.get(address)) is None or not member.admitted:
            return
        if fault is None:
            self._remove(address)
        else:
            self._refuse(member, fault)
        self._note_change()

    async def leave(self) -> None:
        """Returns once the workers' engines have ended."""
        if self.addresses:
            with suppress(DaskFailed):
                await self._connection.on_workers(self.addresses, tasks.leave, self._shipment.charter.run)

    async def _check_scheduler(self) -> None:
        """It unpickles each task, so it needs the package too."""
        with trio.move_on_after(self._settings.connect_timeout):  # Then `_present` will tell.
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
        raise RunError(f"lost the Dask scheduler at {self._connection.address}: {cause}\n{_SAVED}")

    def _give_up_if_hopeless(self, waited_s: float) -> None:
        members = list(self._members.values())
        unfit = next((member for member in members if member.engine_unfit), None)
        if unfit is not None and not self._ever_admitted:
            raise InputError(f"{unfit.refusal}\n(on the worker {unfit.name})")
        if waited_s >= self._settings.wait or (members and self._settings.workers):
            reasons = [f"{member.name}: {member.refusal}" for member in members[:_SHOWN_REFUSALS]]
            cause = "every worker was refused" if members else f"no worker came within {self._settings.wait:g} s"
            raise RunError("\n".join([f"{cause} at {self._connection.address}", *reasons, _SAVED]))

    async def _admit(self, member: RegisteredWorker) -> None:
        with member.scope:
            try:
                if mismatch := await self._mismatch(member.address):
                    admission = Admission(member.name, mismatch)
                else:
                    await self._send_files(member.address)
                    charter = msgspec.msgpack.encode(self._shipment.charter)
                    answer = await self._connection.compute([member.address], tasks.admit, charter, hold=True)
                    admission = msgspec.msgpack.decode(answer, type=Admission)
            except DaskFailed as error:
                await trio.sleep(2 * _POLL_S)  # If it has merely left, this is cancelled meanwhile.
                admission = Admission(member.name, str(error))
            member.name, member.engine_unfit = admission.name, admission.engine_unfit
            if admission.refusal is None:
                member.admitted = self._ever_admitted = True
            else:
                self._refuse(member, admission.refusal)
            self._note_change()

    async def _mismatch(self, address: str) -> str | None:
        """Asked through the standard library alone, which a worker has whatever else it lacks."""

        async def ask(function: Callable[..., object], *arguments: object) -> str:
            return str((await self._connection.on_workers([address], function, *arguments))[0])

        theirs, ours = f"{await ask(platform.system)} {await ask(platform.machine)}", _own_platform()
        if theirs != ours:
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
        shipment, on_worker = self._shipment, self._connection.on_workers
        (missing,) = await on_worker([address], tasks.missing_files, list({x.digest for x in shipment.charter.files}))
        for digest in missing:
            size = shipment.size(digest)
            for offset in range(0, size or 1, CHUNK_BYTES):
                async with self._uploads:
                    data = await trio.to_thread.run_sync(shipment.chunk, digest, offset)
                    await on_worker([address], tasks.receive_file, shipment.charter.run, digest, offset, data, size)

    def _refuse(self, member: RegisteredWorker, reason: str) -> None:
        member.admitted, member.refusal = False, reason
        self._connection.release(member.address)
        self._warn("worker-refused", f"worker {member.name} is refused: {reason}")

    def _remove(self, address: str) -> None:
        member = self._members.pop(address)
        member.scope.cancel()
        self._connection.release(address)
        if member.admitted:
            self._warn("worker-left", f"worker {member.name} has left; its unfinished games will be played again")

    def _note_change(self) -> None:
        members = self._members.values()
        self.expected_threads = sum(member.threads for member in members if member.refusal is None)
        addresses = tuple(member.address for member in members if member.admitted)
        if addresses != self.addresses:
            self.addresses, self.threads = addresses, sum(member.threads for member in members if member.admitted)
            self.changed.set()
            self.changed = trio.Event()


def _own_platform() -> str:
    return f"{platform.system()} {platform.machine()}"
