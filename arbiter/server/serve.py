"""Puts the daemon together: its folder, its queue, its seats, its routes and its port."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

import msgspec
import trio

from arbiter.config.tables.daemon import DaemonConfig
from arbiter.engines.process.file_limit import raised_file_limit
from arbiter.errors import InputError
from arbiter.hosts.processors import cpu_count
from arbiter.play.lag import LagMonitor
from arbiter.server.events.store_reader import StoreReader
from arbiter.server.folder import DataFolder
from arbiter.server.greeting import serve_seat
from arbiter.server.http.app import build_app
from arbiter.server.http.middleware import is_loopback
from arbiter.server.http.routes import lobby as lobby_routes
from arbiter.server.http.routes import matches, members, metrics, queue, seat
from arbiter.server.ics.service import IcsService
from arbiter.server.listener import SharedPort
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.log import WriteLog
from arbiter.server.queue.database import QueueDatabase
from arbiter.server.queue.match import DaemonServices, OpenLog, QueuedMatch
from arbiter.server.queue.match_queue import MatchQueue
from arbiter.server.queue.slots import GameSlots
from arbiter.server.queue.submission import InitialMatch
from arbiter.server.seats.service import SeatService
from arbiter.server.tokens import TOKEN_ROLES, Caller
from arbiter.store.lock import StoreInUse, locked


async def serve(
    config: DaemonConfig,
    initial: InitialMatch | None,
    *,
    log: WriteLog,
    open_log: OpenLog,
    on_ready: Callable[[str, int | None, QueuedMatch | None], None],
) -> None:
    """Run the daemon until cancelled. Raises InputError.

    `on_ready` is given its address, its ICS port and the initial match.
    """
    settings, folder = config.daemon, DataFolder(config.daemon.data)
    with raised_file_limit(), _open_database(folder) as database, closing(await SharedPort.open(settings)) as port:
        role_tokens = {role: folder.token(role) for role in TOKEN_ROLES}
        if len(set(role_tokens.values())) < len(role_tokens):
            raise InputError(f"two token files in {folder.path} hold the same token; remove one for a new token")
        if settings.certificate is None and not is_loopback(settings.host):
            log("warning", "tokens cross the network in the clear; set daemon.certificate to use TLS")
        if settings.ics is not None and not is_loopback(settings.host):
            log("warning", "ICS passwords cross the network in the clear")
        if port.limits.limit < settings.max_connections:
            log("warning", f"the limit on open files allows only {port.limits.limit} connections; raise it for more")
        slots, stores, lag = GameSlots(settings.concurrency or cpu_count()), StoreReader(), LagMonitor()
        seats = SeatService(stores, settings.grace)
        services = DaemonServices(
            database=database,
            slots=slots,
            engine_checks=trio.CapacityLimiter(slots.size),
            seats=seats,
            lag=lag,
            log=log,
            open_log=open_log,
        )

        def gauges() -> metrics.Gauges:
            return {
                "concurrency": ("Engine games that may be played at once.", slots.size),
                "concurrency_used": ("Engine games that hold a slot.", slots.in_use),
                "connections": ("Open connections.", len(port.limits)),
                "people_online": ("Members and guests in the lobby.", len(lobby.people.online)),
            }

        async with trio.open_nursery() as nursery:
            match_queue = MatchQueue(config, folder, services, nursery)
            hub, tokens = match_queue.hub, match_queue.tokens
            for role, token in role_tokens.items():
                tokens.add(token, Caller(role))
            nursery.start_soon(lag.beat)
            nursery.start_soon(hub.publish)
            seats.members = lobby = Lobby(
                config, services, hub=hub, tokens=tokens, connections=port.limits, nursery=nursery
            )
            await lobby.restore()
            await match_queue.restore()
            match = None if initial is None else await match_queue.submit_initial(initial)
            read_routes = matches.routes(hub, stores) + metrics.routes(hub, gauges, lambda: lobby.own_games_playing)
            routes = read_routes + queue.routes(match_queue) + seat.routes(seats)
            routes += lobby_routes.routes(lobby) + members.routes(lobby.people, settings.url, log)
            app = build_app(routes, tokens, settings, read_only=False)
            greet = partial(
                serve_seat, seats=seats, tokens=tokens, connections=port.limits, log=log, within_s=settings.idle
            )
            nursery.start_soon(port.serve, app, log, greet)
            await trio.to_thread.run_sync(folder.write_private, folder.origin, f"{settings.url or port.origin}\n")
            if port.ics_port is not None:
                nursery.start_soon(port.serve_ics, IcsService(lobby, port.limits, settings).serve, log)
            address = {
                "url": port.origin,
                "pid": os.getpid(),
                "certificate": settings.certificate,
                "ics": port.ics_port,
            }
            await trio.to_thread.run_sync(folder.write_private, folder.address, msgspec.json.encode(address).decode())
            on_ready(port.origin, port.ics_port, match)


@contextmanager
def _open_database(folder: DataFolder) -> Iterator[QueueDatabase]:
    """Open the queue's file, and keep other daemons out of the folder while the block lasts."""
    folder.create()
    with ExitStack() as held:
        try:
            held.enter_context(locked(str(folder.queue)))
        except StoreInUse:
            raise InputError(f"another daemon is using {folder.path}; stop it, or name another with --data") from None
        _forget_address(folder)
        held.callback(_forget_address, folder)
        yield held.enter_context(closing(QueueDatabase(str(folder.queue))))


def _forget_address(folder: DataFolder) -> None:
    with suppress(OSError):
        folder.address.unlink()
