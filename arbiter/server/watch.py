"""The read-only part of the API, for one run outside a daemon."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import trio
from msgspec import Struct

from arbiter.config.tables.daemon import Daemon
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.http.app import build_app
from arbiter.server.http.routes.matches import MatchRoutes
from arbiter.server.listener import Log, SharedPort
from arbiter.server.queue.database import MatchEntry, MatchProgress
from arbiter.server.tokens import Caller, TokenRegistry, new_token
from arbiter.tournament.run import Run


class WatchedRun(Struct, frozen=True):
    link: str  # With a spectator's token.
    status: MatchStatus  # An observer for `Run.play`, on a host that reports moves. The run is match 1.


@asynccontextmanager
async def watch_run(run: Run, log: Log, port_number: int = 0) -> AsyncIterator[WatchedRun]:
    """Serves on loopback for as long as the block lasts."""
    settings, hub, tokens, token = Daemon(port=port_number), EventHub(), TokenRegistry(), new_token()
    tokens.admit(token, Caller("spectator"))
    status = MatchStatus(MatchEntry(1, run.config, time.time_ns() // 1_000_000, "admin"), MatchProgress("running"), hub)
    status.attach(run)
    hub.add(status)
    app = build_app(MatchRoutes(hub).routes(), tokens, settings, read_only=True)
    with closing(await SharedPort.open(settings)) as port:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(hub.publish)
            nursery.start_soon(port.serve, app, log)
            yield WatchedRun(f"{port.origin}/#token={token}", status)
            nursery.cancel_scope.cancel()
