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
from arbiter.server.folder import DataFolder
from arbiter.server.http.app import build_app
from arbiter.server.http.middleware import is_loopback
from arbiter.server.http.routes.matches import MatchRoutes
from arbiter.server.http.routes.metrics import Gauges
from arbiter.server.http.routes.queue import QueueRoutes
from arbiter.server.http.routes.seat import SeatRoutes
from arbiter.server.listener import Log, SharedPort
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.match import DaemonServices, OpenLog, QueuedMatch
from arbiter.server.queue.match_queue import MatchQueue
from arbiter.server.queue.slots import GameSlots
from arbiter.server.queue.submission import InitialMatch
from arbiter.server.seats.game import SeatServices
from arbiter.server.tokens import TOKEN_ROLES, Caller
from arbiter.store.lock import locked


async def serve(
    config: DaemonConfig,
    initial: InitialMatch | None,
    log: Log,
    open_log: OpenLog,
    on_ready: Callable[[str, QueuedMatch | None], None],
) -> None:
    """Until it is cancelled. `on_ready` is given the address, and the initial's match. Raises InputError."""
    settings, folder = config.daemon, DataFolder(config.daemon.data)
    with raised_file_limit(), _claimed(folder) as queue, closing(await SharedPort.open(settings)) as port:
        role_tokens = {rank: folder.token(rank) for rank in TOKEN_ROLES}
        if len(set(role_tokens.values())) < len(role_tokens):
            raise InputError(f"two token files in {folder.path} hold the same token; remove one for a new token")
        if settings.certificate is None and not is_loopback(settings.host):
            log("warning", "tokens cross the network in the clear; set daemon.certificate to use TLS")
        house, slots = (
            SeatServices(queue, LagMonitor(), settings.grace),
            GameSlots(settings.concurrency or len(usable_cpus())),
        )

        def gauges() -> Gauges:
            return {
                "concurrency": ("Engine games that may be played at once.", slots.size),
                "concurrency_used": ("Engine games that hold a place.", slots.in_use),
                "connections": ("Open connections.", len(port.connections)),
            }

        async with trio.open_nursery() as nursery:
            daemon = MatchQueue(config, folder, DaemonServices(house, slots, log, open_log), nursery)
            for rank, token in role_tokens.items():
                daemon.tokens.admit(token, Caller(rank))
            nursery.start_soon(house.lag.beat)
            nursery.start_soon(daemon.hub.publish)
            await daemon.restore()
            match = None if initial is None else await daemon.take_on(initial)
            reading = MatchRoutes(daemon.hub, gauges)
            seating = SeatRoutes(daemon, reading)
            routes = [*reading.routes(), *QueueRoutes(daemon).routes(), *seating.routes()]
            nursery.start_soon(
                port.serve, build_app(routes, daemon.tokens, settings, read_only=False), log, seating.take_seat
            )
            address = {"url": port.origin, "pid": os.getpid(), "certificate": settings.certificate}
            await trio.to_thread.run_sync(folder.write_private, folder.address, msgspec.json.encode(address).decode())
            on_ready(port.origin, match)


@contextmanager
def _claimed(folder: DataFolder) -> Iterator[QueueDatabase]:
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
        yield held.enter_context(closing(QueueDatabase(str(folder.queue))))


def _forget_address(folder: DataFolder) -> None:
    with suppress(OSError):
        folder.address.unlink()
