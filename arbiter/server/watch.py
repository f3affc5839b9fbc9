"""The read-only part of the API, for one run outside a daemon."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import trio
from msgspec import Struct

from arbiter.config.tables.daemon import Daemon
from arbiter.server.access import Caller, Keyring, new_token
from arbiter.server.app import build_app
from arbiter.server.exhibit import Exhibit
from arbiter.server.gallery import Gallery
from arbiter.server.listener import Log, Port
from arbiter.server.reading import Reading
from arbiter.store.queue import Entry, Progress
from arbiter.tournament.run import Run


class Watched(Struct, frozen=True):
    link: str  # With a spectator's token.
    exhibit: Exhibit  # An observer for `Run.play`, on a host that reports moves. The run is match 1.


@asynccontextmanager
async def watch_run(run: Run, log: Log, port_number: int = 0) -> AsyncIterator[Watched]:
    """Serves on loopback for as long as the block lasts."""
    settings, gallery, keyring, token = Daemon(port=port_number), Gallery(), Keyring(), new_token()
    keyring.admit(token, Caller("spectator"))
    exhibit = Exhibit(Entry(1, run.config, time.time_ns() // 1_000_000, "admin"), Progress("running"), gallery)
    exhibit.attach(run)
    gallery.add(exhibit)
    app = build_app(Reading(gallery).routes(), keyring, settings, read_only=True)
    with closing(await Port.open(settings)) as port:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(gallery.publish)
            nursery.start_soon(port.serve, app, log)
            yield Watched(f"{port.origin}/#token={token}", exhibit)
            nursery.cancel_scope.cancel()
