"""Putting the daemon together."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import msgspec
import trio

from arbiter.config.tables.daemon import DaemonConfig
from arbiter.engines.process.file_limit import raised_file_limit
from arbiter.errors import InputError
from arbiter.hosts.workers.launch import usable_cpus
from arbiter.play.lag import LagMonitor
from arbiter.server.access import RANKS, Caller
from arbiter.server.app import build_app
from arbiter.server.budget import Budget
from arbiter.server.control import Control
from arbiter.server.daemon import Daemon
from arbiter.server.folder import DataFolder
from arbiter.server.guard import is_loopback
from arbiter.server.listener import Log, Port
from arbiter.server.match import OpenLog, QueuedMatch, Services
from arbiter.server.metrics import Gauges
from arbiter.server.reading import Reading
from arbiter.server.seating import Seating
from arbiter.server.submission import Opener
from arbiter.server.table import House
from arbiter.store.lock import locked
from arbiter.store.queue import Queue


async def serve(
    config: DaemonConfig,
    opener: Opener | None,
    log: Log,
    open_log: OpenLog,
    on_ready: Callable[[str, QueuedMatch | None], None],
) -> None:
    """Until it is cancelled. `on_ready` is given the address, and the opener's match. Raises InputError."""
    settings, folder = config.daemon, DataFolder(config.daemon.data)
    with raised_file_limit(), _claimed(folder) as queue, closing(await Port.open(settings)) as port:
        tokens = {rank: folder.token(rank) for rank in RANKS}
        if len(set(tokens.values())) < len(tokens):
            raise InputError(f"two token files in {folder.path} hold the same token; remove one for a new token")
        if settings.certificate is None and not is_loopback(settings.host):
            log("warning", "tokens cross the network in the clear; set daemon.certificate to use TLS")
        house, budget = House(queue, LagMonitor(), settings.grace), Budget(settings.concurrency or len(usable_cpus()))

        def gauges() -> Gauges:
            return {
                "concurrency": ("Engine games that may be played at once.", budget.size),
                "concurrency_used": ("Engine games that hold a place.", budget.in_use),
                "connections": ("Open connections.", len(port.connections)),
            }

        async with trio.open_nursery() as nursery:
            daemon = Daemon(config, folder, Services(house, budget, log, open_log), nursery)
            for rank, token in tokens.items():
                daemon.keyring.admit(token, Caller(rank))
            nursery.start_soon(house.lag.beat)
            nursery.start_soon(daemon.gallery.publish)
            await daemon.restore()
            match = None if opener is None else await daemon.take_on(opener)
            reading = Reading(daemon.gallery, gauges)
            seating = Seating(daemon, reading)
            routes = [*reading.routes(), *Control(daemon).routes(), *seating.routes()]
            nursery.start_soon(
                port.serve, build_app(routes, daemon.keyring, settings, read_only=False), log, seating.take_seat
            )
            address = {"url": port.origin, "pid": os.getpid(), "certificate": settings.certificate}
            await trio.to_thread.run_sync(folder.write_private, folder.address, msgspec.json.encode(address).decode())
            on_ready(port.origin, match)


@contextmanager
def _claimed(folder: DataFolder) -> Iterator[Queue]:
    folder.create()
    with ExitStack() as held:
        try:
            held.enter_context(locked(str(folder.queue)))
        except InputError as error:
            if "another arbiter" not in str(error):
                raise
            raise InputError(f"another daemon is using {folder.path}; stop it, or name another with --data") from None
        _forget_address(folder)
        held.callback(_forget_address, folder)
        yield held.enter_context(closing(Queue(str(folder.queue))))


def _forget_address(folder: DataFolder) -> None:
    with suppress(OSError):
        folder.address.unlink()
