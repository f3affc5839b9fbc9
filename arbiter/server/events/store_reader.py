"""Reading a match's finished games from its store, in threads, so that no game waits for the disk."""

import itertools
import os
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

import msgspec
import trio

from arbiter.errors import InputError
from arbiter.play.record import GameRecord
from arbiter.reports.history import EloHistory, history_of_store
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.sse import Write
from arbiter.server.events.views import list_entry
from arbiter.stats.sprt import SprtStatus
from arbiter.store.queries import Filter, StoreQueries

LAST_ID = 2**62  # It is above the id of every game in a store.
_THREADS = 2  # More threads would only take the interpreter from the games.
_EXPORT_BATCH = 20

Answer = TypeVar("Answer")


class StoreReader:
    def __init__(self) -> None:
        self._threads = trio.CapacityLimiter(_THREADS)
        self._histories: dict[int, tuple[int, EloHistory]] = {}  # Each match's last one, with its number of games.

    async def ask(self, status: MatchStatus, question: Callable[[StoreQueries | None], Answer]) -> Answer:
        """Call `question` with the match's store, or with None if no game is finished yet."""

        def ask() -> Answer:
            with _open(status) or nullcontext() as store:
                return question(store)

        return await trio.to_thread.run_sync(ask, limiter=self._threads)

    async def history(self, status: MatchStatus) -> EloHistory:
        games, known = status.progress.games, self._histories.get(status.id)
        if known is None or known[0] != games:
            sprt = msgspec.json.decode(status.report())["sprt"]
            sprt = None if sprt is None else msgspec.convert(sprt, SprtStatus)
            known = games, await self.ask(status, lambda store: history_of_store(status.config, store, sprt))
            self._histories[status.id] = known
        return known[1]

    async def export(self, status: MatchStatus, render: Callable[[GameRecord], str], write: Write) -> None:
        """Write all finished games, a batch at a time, so that a slow client holds no thread."""
        store = await trio.to_thread.run_sync(_open, status, limiter=self._threads)
        if store is None:
            return
        records = store.records()

        def batch() -> bytes:
            return "".join(map(render, itertools.islice(records, _EXPORT_BATCH))).encode()

        with store:
            try:
                while text := await trio.to_thread.run_sync(batch, limiter=self._threads):
                    await write(text)
            finally:
                records = iter(())  # This drops the cursor, which must be closed before its connection is.


def game_page(match: int, wanted: Filter, before: int, limit: int, store: StoreQueries | None) -> object:
    """Give one page of the list of games, as the API sends it."""
    rows = [] if store is None else store.page(wanted, before, limit + 1)
    return {
        "total": 0 if store is None else store.matching(wanted),
        "next": rows[-2][0] if len(rows) > limit else None,
        "games": [list_entry(match, game) for _, game in rows[:limit]],
    }


def _open(status: MatchStatus) -> StoreQueries | None:
    path = status.config.output.store
    if path is None or not status.progress.games:
        return None
    if not os.path.exists(path):
        raise InputError(f"the store of match {status.id} has been removed")
    return StoreQueries.read(path)
