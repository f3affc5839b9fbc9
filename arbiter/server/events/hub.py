"""The event stream of all matches.

Fast games make far more moves than a page can show, and a client may stop reading at any time. So a change only marks
its match or board as changed. A few times a second, `publish` encodes all that is marked into one numbered batch, once
for all clients. Each client then takes the batches at its own speed. One that has fallen behind the batches that are
kept, or has just come, gets a snapshot instead.

The invariant: nothing is queued for any one client, so none can hold up a game or use up memory.
"""

import itertools
import secrets
from collections import Counter, deque
from collections.abc import Mapping

import trio
from msgspec import Raw, Struct

from arbiter.play.record import GameRecord
from arbiter.rules.outcome import Ending
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.sse import HEARTBEAT, LIVE_HEARTBEAT_S, Write, event_text
from arbiter.server.events.views import BoardView, list_entry
from arbiter.store.summary import summarize
from arbiter.waiting import Changes

_GATHER_S = 0.2
_KEPT_BYTES = 4 * 2**20
_KEPT_UNWATCHED_S = 120  # Batches are made for this long after the last client left, as it may come back.


class _EventBatch(Struct, frozen=True):
    events: list[tuple[int, bytes]]  # Each event, with the number of its match.
    text: bytes  # The same events joined, for clients that follow every match.


class StoredMatches:
    """The matches that are on disk and not in the hub. This class has none, as for a run outside a daemon."""

    def states(self) -> Counter[str]:
        """Count them by state."""
        return Counter()

    async def load(self, number: int) -> None:
        """Add that match to the hub, if it is one of them."""

    async def summaries(self) -> Mapping[int, Raw]:
        """Give their summaries by number. Matches that are in the hub may be among them, and out of date."""
        return {}


class EventHub:
    def __init__(self) -> None:
        self.matches: dict[int, MatchStatus] = {}
        self.stored = StoredMatches()
        self.watchers = 0
        self.endings: Counter[Ending] = Counter()  # This and the lag cover the games since the process started.
        self.longest_lag_ns = 0
        self._epoch = secrets.token_hex(4)  # It is part of each event's id, so that ids from before a restart are void.
        self._marked, self._published = Changes(), Changes()
        self._changed_matches: dict[int, MatchStatus] = {}
        self._changed_boards: dict[LiveGame, None] = {}
        self._departures: list[tuple[int, str, object]] = []  # The events of games that left the boards, or of the end.
        self._batches: deque[_EventBatch] = deque()
        self._kept_bytes = 0
        self._after_snapshot = b""  # A client that comes at the last moment must hear of a run's end too.
        self._watched_until = -float("inf")

    def add(self, status: MatchStatus) -> None:
        self.matches[status.id] = status
        self.match_changed(status)

    async def find(self, number: int) -> MatchStatus | None:
        await self.stored.load(number)
        return self.matches.get(number)

    async def summaries(self) -> list[object]:
        """Give the summary of every match, the oldest first."""
        return self._summaries(None, await self.stored.summaries())

    def match_changed(self, status: MatchStatus) -> None:
        self._changed_matches[status.id] = status
        self._marked.announce()

    def board_changed(self, game: LiveGame) -> None:
        self._changed_boards[game] = None
        self._marked.announce()

    def count(self, record: GameRecord) -> None:
        """Put a finished game into the metrics."""
        self.endings[record.outcome.ending] += 1
        self.longest_lag_ns = max(self.longest_lag_ns, record.lag_ns)

    def game_finished(self, match: int, record: GameRecord, game: LiveGame | None) -> None:
        self.count(record)
        if game is not None and not game.shown and game.refereed is None:  # It was over before anyone saw a move.
            self._changed_boards.pop(game, None)
        entry = list_entry(match, summarize(record)) | {"reason": record.outcome.reason}
        self._departures.append((match, "game-finished", entry))
        self._marked.announce()

    def game_dropped(self, game: LiveGame) -> None:
        self._changed_boards.pop(game, None)
        self._departures.append((game.match, "game-dropped", {"match": game.match, "id": str(game.spec.key)}))
        self._marked.announce()

    def run_ended(self, match: int, last: object) -> None:
        """Send the last event of a run outside a daemon."""
        self._departures.append((match, "run-ended", last))
        self._after_snapshot = b"\n" + event_text("run-ended", last)
        self._marked.announce()

    def boards(self, match: int | None) -> list[BoardView]:
        return [game.board() for status in self._chosen(match) for game in status.playing]

    async def publish(self) -> None:
        """Turn the marked changes into batches, until cancelled."""
        while True:
            await self._marked.until(lambda: self._changed_matches or self._changed_boards or self._departures)
            if self.watchers or trio.current_time() < self._watched_until:
                self._keep(self._gather())
            else:
                self._batches.clear()
                self._kept_bytes = 0
            self._changed_matches, self._changed_boards, self._departures = {}, {}, []
            self._published.announce()
            await trio.sleep(_GATHER_S)

    async def stream(self, write: Write, match: int | None, last_id: str) -> None:
        """Write the events of one match or of all to a client, from after `last_id`, until cancelled."""
        epoch, _, number = last_id.partition("-")
        seen = int(number) if epoch == self._epoch and number.isdecimal() and len(number) < 20 else None
        self.watchers += 1
        try:
            written = trio.current_time()
            while True:
                stored = await self.stored.summaries() if match is None else {}
                if match is not None and not self._can_catch_up(seen):
                    await self.stored.load(match)
                text, seen = self._since(seen, match, stored), self._published.count
                if text or trio.current_time() >= written + LIVE_HEARTBEAT_S:
                    await write(text + f"id: {self._epoch}-{seen}\n\n".encode() if text else HEARTBEAT)
                    written = trio.current_time()
                await self._published.after(seen, max(0, written + LIVE_HEARTBEAT_S - trio.current_time()))
        finally:
            self.watchers -= 1
            self._watched_until = trio.current_time() + _KEPT_UNWATCHED_S

    def _can_catch_up(self, seen: int | None) -> bool:
        return seen is not None and 0 <= self._published.count - seen <= len(self._batches)

    def _since(self, seen: int | None, match: int | None, stored: Mapping[int, Raw]) -> bytes:
        if seen is None or not self._can_catch_up(seen):
            snapshot = {"matches": self._summaries(match, stored), "games": self.boards(match)}
            return event_text("snapshot", snapshot) + self._after_snapshot
        batches = list(itertools.islice(reversed(self._batches), self._published.count - seen))[::-1]
        if match is None:
            return b"\n".join(batch.text for batch in batches if batch.text)
        return b"\n".join(text for batch in batches for owner, text in batch.events if owner == match)

    def _summaries(self, match: int | None, stored: Mapping[int, Raw]) -> list[object]:
        summaries: dict[int, object] = {**stored, **{status.id: status.summary() for status in self._chosen(match)}}
        return [summaries[number] for number in sorted(summaries)]

    def _gather(self) -> _EventBatch:
        """Encode the marked changes. A dropped game may start again, so drops come before boards, and ends after."""
        news: list[tuple[int, str, object]] = [each for each in self._departures if each[1] == "game-dropped"]
        for game in self._changed_boards:
            news.append((game.match, "board", game.board(game.played[game.shown :])))
            game.shown = len(game.played)
        news += [each for each in self._departures if each[1] != "game-dropped"]
        news += [(status.id, "match", status.summary()) for status in self._changed_matches.values()]
        events = [(match, event_text(name, data)) for match, name, data in news]
        return _EventBatch(events, b"\n".join(text for _, text in events))

    def _keep(self, batch: _EventBatch) -> None:
        self._batches.append(batch)
        self._kept_bytes += len(batch.text)
        while self._kept_bytes > _KEPT_BYTES and len(self._batches) > 1:
            self._kept_bytes -= len(self._batches.popleft().text)

    def _chosen(self, match: int | None) -> list[MatchStatus]:
        return [status for status in self.matches.values() if match in (None, status.id)]
