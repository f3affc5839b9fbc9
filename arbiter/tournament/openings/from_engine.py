"""Openings that an engine makes or approves while the run is under way: `genfens` and `max_score`.

An engine need not give the same answer twice, and yet both games of a pair must have the same opening. So it is asked
once for each index of the book, and a resumed run takes the opening of a half-played pair from the stored game.
"""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Generic, TypeVar

import trio

from arbiter.config.tables.model import Config
from arbiter.hosts.host import Host, OnWarning
from arbiter.hosts.processors import cpu_count
from arbiter.play.spec import GameKey, Opening, PlayerSpec
from arbiter.store.database import Store
from arbiter.tournament.openings.book import Book
from arbiter.tournament.openings.genfens import BATCH, generate_openings
from arbiter.tournament.openings.score_limit import ScoreLimit
from arbiter.tournament.schedule import ScheduledGame

Answer = TypeVar("Answer")

_KEPT_OPENINGS = 4096  # Games start in order, so only the latest openings are asked for again.


class SharedAnswers(Generic[Answer]):
    """Finds each numbered answer once, however many tasks ask for it at a time, and keeps the latest ones."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self._answers: dict[int, Answer] = {}
        self._pending: dict[int, trio.Event] = {}

    async def get(self, number: int, find: Callable[[], Awaitable[Answer]]) -> Answer:
        while number in self._pending:
            await self._pending[number].wait()
        if number not in self._answers:
            self._pending[number] = trio.Event()
            try:
                self._answers[number] = await find()
            finally:
                self._pending.pop(number).set()
            if len(self._answers) > self._kept:
                del self._answers[next(iter(self._answers))]
        return self._answers[number]


class EngineOpenings:
    def __init__(self, config: Config, book: Book, player: PlayerSpec) -> None:
        self._config, self._player = config, player
        self._stored: dict[int, Opening] = {}
        self._limit = ScoreLimit(config, book, player)
        self._approved = SharedAnswers[Opening](_KEPT_OPENINGS)
        self._batches = SharedAnswers[list[Opening]](_KEPT_OPENINGS // BATCH)
        self._processors = trio.CapacityLimiter(cpu_count())  # A cluster asks for far more games at once.

    def recall(self, store: Store, games: Iterable[ScheduledGame]) -> None:
        """Note the openings of these games' pairs, as the store has them in their own pairing or in the first."""
        match = self._config.match
        legs_share_opening = match.repeat and match.format != "self-play"
        for game in games:
            key = game.key
            for pairing, leg in ((key.pairing, 0), (key.pairing, 1), (0, 0), (0, 1)):
                if (record := store.record(GameKey(key.stage, pairing, key.pair, leg))) is not None:
                    self._stored.setdefault(game.opening + (0 if legs_share_opening else leg - key.leg), record.opening)

    async def opening(self, index: int, host: Host, warn: OnWarning) -> Opening:
        """Give the opening at this index. Raises InputError or RunError."""
        if index in self._stored:
            return self._stored[index]
        if self._config.openings.genfens:
            batch, place = divmod(index, BATCH)
            return (await self._batches.get(batch, partial(self._generate, batch)))[place]
        return await self._approved.get(index, partial(self._limit.opening, index, host, warn))

    async def _generate(self, batch: int) -> list[Opening]:
        async with self._processors:
            return await generate_openings(self._config, self._player, batch * BATCH, BATCH)
