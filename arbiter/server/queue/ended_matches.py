"""The ended matches that are only in the queue's file. One is loaded when somebody asks for it, or shows its token.

The invariant: a match changes only while it is loaded, so what is known of the others stays true.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec
import trio

from arbiter.server.events.hub import EventHub, StoredMatches
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.queue.match_table import MatchTable
from arbiter.server.stored import MatchEntry, MatchProgress

Answer = TypeVar("Answer")


class EndedMatches(StoredMatches):
    def __init__(self, table: MatchTable, hub: EventHub, add: Callable[[MatchEntry, MatchProgress], None]) -> None:
        """`add` puts a match into the queue and the hub."""
        self._table, self._hub, self._add = table, hub, add
        self._thread = trio.CapacityLimiter(1)  # A flood of wrong tokens must not use up the threads of the games.
        self._listing = trio.Lock()
        self._summaries: dict[int, msgspec.Raw] = {}
        self._listed = False
        self._states: Counter[str] = Counter()

    async def count(self) -> None:
        """Count the ended matches by state. Call it before any is loaded."""
        states = await self._ask(self._table.states)
        self._states = Counter({state: states[state] for state in ("finished", "cancelled", "failed")})

    def states(self) -> Counter[str]:
        return self._states

    async def load(self, number: int) -> None:
        if number in self._hub.matches or not self._states.total():
            return
        match = await self._ask(self._table.numbered, number)
        # A match that has not ended is being submitted just now, and will be added by that request.
        if match is not None and number not in self._hub.matches and match[1].state in self._states:
            self._states[match[1].state] -= 1
            self._add(*match)

    def note_unloaded(self, status: MatchStatus) -> None:
        self._states[status.state] += 1
        if self._listed or self._listing.locked() or status.id in self._summaries:
            self._summaries[status.id] = _summary(status)

    async def load_for_token(self, token: str) -> None:
        if self._states.total() and (number := await self._ask(self._table.number_with_seat, token)) is not None:
            await self.load(number)

    async def load_served(self, digest: str) -> None:
        if (number := await self._ask(self._table.number_served, digest)) is not None:
            await self.load(number)

    async def summaries(self) -> Mapping[int, msgspec.Raw]:
        """They are read once, and kept as JSON, since each new watcher's snapshot has them all."""

        def summary(entry: MatchEntry, progress: MatchProgress) -> msgspec.Raw:
            return _summary(MatchStatus(entry, progress, self._hub))

        if not self._listed and self._states.total():
            async with self._listing:
                if not self._listed:
                    read = await trio.to_thread.run_sync(self._table.show_all, summary, abandon_on_cancel=True)
                    self._summaries, self._listed = read | self._summaries, True
        return self._summaries

    async def _ask(self, query: Callable[..., Answer], *values: object) -> Answer:
        return await trio.to_thread.run_sync(query, *values, limiter=self._thread)


def _summary(status: MatchStatus) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(status.summary()))
