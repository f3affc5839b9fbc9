"""The read-only part of the API, for one run outside a daemon."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial

import trio
from msgspec import Struct

from arbiter.config.tables.daemon import Daemon
from arbiter.errors import ArbiterError, first_cause
from arbiter.server.events import views
from arbiter.server.events.hub import EventHub
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.store_reader import LAST_ID, StoreReader, game_page
from arbiter.server.http.app import build_app
from arbiter.server.http.routes import matches, metrics
from arbiter.server.listener import SharedPort
from arbiter.server.log import WriteLog
from arbiter.server.stored import ExpectationResult, MatchEntry, MatchProgress, now_ms
from arbiter.server.tokens import Caller, TokenRegistry, new_token
from arbiter.store.queries import Filter, StoreQueries
from arbiter.tournament.expectations import check_expectations
from arbiter.tournament.run import Run

_LAST_GAMES = 25  # The page lists so many at a time.
_SENDING_S = 0.7  # The last event gets this long to be published and written.


class WatchedRun(Struct, frozen=True):
    link: str  # It includes a spectator's token.
    status: MatchStatus  # Let it observe the run, on a host that reports moves. The API calls the run match 1.
    run: Run

    def finish(self) -> None:
        """Show the run as finished, with what its `[expect]` has found."""
        findings = check_expectations(self.run)
        self.status.progress.expectations = [ExpectationResult(each.passed, each.message) for each in findings]
        self.status.detach()
        self.status.set_state("finished")


@asynccontextmanager
async def watch_run(run: Run, log: WriteLog) -> AsyncIterator[WatchedRun]:
    """Serve a run on a free port of the loopback address, for as long as the block lasts."""
    settings, hub, tokens, token = Daemon(port=0), EventHub(), TokenRegistry(), new_token()
    tokens.add(token, Caller("spectator"))
    entry = MatchEntry(id=1, config=run.config, submitted_ms=now_ms(), submitted_by="admin")
    status, stores = MatchStatus(entry, MatchProgress(state="running"), hub), StoreReader()
    status.attach(run)
    hub.add(status)
    app = build_app(matches.routes(hub, stores) + metrics.routes(hub), tokens, settings, read_only=True)
    serving = trio.CancelScope(shield=True)  # The server must outlast Ctrl-C, to tell the open pages of it.

    async def serve() -> None:
        with serving:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(hub.publish)
                tasks.start_soon(port.serve, app, log)

    with closing(await SharedPort.open(settings)) as port:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(serve)
            try:
                yield WatchedRun(f"{port.origin}/#token={token}", status, run)
            except Exception as raised:
                status.progress.error = str(first_cause(raised))
                raise
            finally:
                try:
                    with trio.CancelScope(shield=True), suppress(ArbiterError):
                        await _announce_end(hub, status, stores)
                finally:
                    serving.cancel()


async def _announce_end(hub: EventHub, status: MatchStatus, stores: StoreReader) -> None:
    """Send the open pages all that their main views show, since there will be no server left to ask."""
    if not status.ended:
        status.detach()
        status.set_state("cancelled" if status.progress.error is None else "failed")
    if not hub.watchers:
        return
    last = {
        "match": status.details(),
        "history": await stores.history(status),
        "games": await stores.ask(status, partial(game_page, status.id, Filter(), LAST_ID, _LAST_GAMES)),
        "game": await stores.ask(status, partial(_last_game, status.id)),
    }
    hub.run_ended(status.id, last)
    await trio.sleep(_SENDING_S)


def _last_game(match: int, store: StoreQueries | None) -> views.GameView | None:
    rows = [] if store is None else store.page(Filter(), LAST_ID, 1)
    record = store.record(rows[0][1].key) if store and rows else None
    return None if record is None else views.finished_game(match, record)
