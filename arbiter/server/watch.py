"""The read-only part of the API, for one run outside a daemon."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import trio
from msgspec import Struct

from arbiter.config.tables.daemon import Daemon
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.store_reader import StoreReader
from arbiter.server.http.app import build_app
from arbiter.server.http.routes import matches, metrics
from arbiter.server.listener import SharedPort
from arbiter.server.log import WriteLog
from arbiter.server.stored import MatchEntry, MatchProgress, now_ms
from arbiter.server.tokens import Caller, TokenRegistry, new_token
from arbiter.tournament.run import Run


class WatchedRun(Struct, frozen=True):
    link: str  # It includes a spectator's token.
    status: MatchStatus  # Let it observe the run, on a host that reports moves. The API calls the run match 1.


@asynccontextmanager
async def watch_run(run: Run, log: WriteLog) -> AsyncIterator[WatchedRun]:
    """Serve a run on a free port of the loopback address, for as long as the block lasts."""
    settings, hub, tokens, token = Daemon(port=0), EventHub(), TokenRegistry(), new_token()
    tokens.add(token, Caller("spectator"))
    entry = MatchEntry(id=1, config=run.config, submitted_ms=now_ms(), submitted_by="admin")
    status = MatchStatus(entry, MatchProgress(state="running"), hub)
    status.attach(run)
    hub.add(status)
    app = build_app(matches.routes(hub, StoreReader()) + metrics.routes(hub), tokens, settings, read_only=True)
    with closing(await SharedPort.open(settings)) as port:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(hub.publish)
            nursery.start_soon(port.serve, app, log)
            yield WatchedRun(f"{port.origin}/#token={token}", status)
            nursery.cancel_scope.cancel()
