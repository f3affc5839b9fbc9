"""The page of `arbiter run --watch`. Only that flag imports the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from arbiter.cli.background_writer import BackgroundWriter
from arbiter.cli.runlog import RunLog
from arbiter.server.watch import watch_run
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.run import Run

_LINGER_S = 2  # An open page gets this long to fetch the final standings.


class WatchPage:
    def __init__(self, run: Run, log: RunLog, notes: BackgroundWriter) -> None:
        self._run, self._log, self._notes = run, log, notes

    @asynccontextmanager
    async def show(self) -> AsyncIterator[RunObserver]:
        """Serve the page while the block plays the games, which the yielded observer must be told of."""
        async with watch_run(self._run, self._log.log) as watched:
            self._notes.line(f"Watch: {watched.link}")
            yield watched.status
            watched.status.detach()
            watched.status.set_state("finished")
            await trio.sleep(_LINGER_S)

    async def show_for_ever(self) -> None:
        """Serve the page of a finished run, until cancelled."""
        async with watch_run(self._run, self._log.log) as watched:
            watched.status.set_state("finished")
            self._notes.line(f"Watch: {watched.link}\nPress Ctrl-C to stop.")
            await trio.sleep_forever()
