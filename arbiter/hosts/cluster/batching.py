"""Gathering single games into batches of whole pairs."""

import trio

from arbiter.play.events import OnEvent
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameKey, GameSpec

# A batch should be long enough to hide its trip through the scheduler, yet lose little if its worker dies.
BATCH_NS = 10**9
MOST_PAIRS = 16

# More games come whenever finished ones are saved. After FILL_S without any, a small batch stops waiting to be
# filled. After PARTNER_S, the first game of a pair stops waiting for the second.
FILL_S = 0.05
PARTNER_S = 0.5

_NEWEST_WEIGHT = 0.1


class PendingGame:
    """A game that somebody waits for."""

    def __init__(self, spec: GameSpec, on_event: OnEvent) -> None:
        self.spec, self.on_event = spec, on_event
        self.record: GameRecord | None = None
        self.done = trio.Event()
        self.started = False
        self.withdrawn = False
        self.failures = 0
        self.batch: RunningBatch | None = None


class RunningBatch:
    """A batch that is under way."""

    def __init__(self, games: list[PendingGame]) -> None:
        self.games = games
        self.scope = trio.CancelScope()


class Backlog:
    """The games that no worker has yet, by pair."""

    def __init__(self) -> None:
        self._pairs: dict[tuple[int, int, int], list[PendingGame]] = {}
        self._arrivals: list[PendingGame] = []
        self._game_ns = float(BATCH_NS)
        self._measured = False

    def __bool__(self) -> bool:
        return bool(self._pairs or self._arrivals)

    @property
    def batch_pairs(self) -> int:
        return max(1, min(MOST_PAIRS, int(BATCH_NS / (2 * self._game_ns + 1))))

    def note_duration(self, duration_ns: int) -> None:
        self._game_ns += (duration_ns - self._game_ns) * (_NEWEST_WEIGHT if self._measured else 1)
        self._measured = True

    def add(self, game: PendingGame) -> None:
        self._arrivals.append(game)

    def put_back(self, games: list[PendingGame]) -> None:
        """Return unplayed games to the front of the backlog, because an SPRT counts pairs in order."""
        later, self._pairs = self._pairs, {}
        self._group(games)
        for pair, others in later.items():
            self._pairs.setdefault(pair, []).extend(others)

    def remove(self, game: PendingGame) -> None:
        self._group_arrivals()
        pair = _pair(game.spec.key)
        if game in self._pairs.get(pair, ()):
            self._pairs[pair].remove(game)
            if not self._pairs[pair]:
                del self._pairs[pair]

    def take(self, threads: int, quiet_s: float) -> list[PendingGame]:
        """Remove and return the next batch, which is empty if it is better to wait. No game has come for `quiet_s`."""
        self._group_arrivals()
        wanted = self.batch_pairs
        if quiet_s >= FILL_S:
            wanted = min(wanted, -(-len(self._pairs) // threads))  # The last games are spread over all.
        elif len(self._pairs) < wanted:
            return []
        chosen = []
        for pair, games in self._pairs.items():
            if quiet_s >= PARTNER_S or len(games) > 1 or games[0].spec.key.leg or games[0].started:
                chosen.append(pair)
                if len(chosen) == wanted:
                    break
        return sorted((game for pair in chosen for game in self._pairs.pop(pair)), key=_number)

    def _group_arrivals(self) -> None:
        """Group the new games by pair. They are sorted first, as calls that start together arrive in any order."""
        self._group(sorted(self._arrivals, key=_number))
        self._arrivals.clear()

    def _group(self, games: list[PendingGame]) -> None:
        for game in games:
            self._pairs.setdefault(_pair(game.spec.key), []).append(game)


def _number(game: PendingGame) -> int:
    return game.spec.number


def _pair(key: GameKey) -> tuple[int, int, int]:
    return key.stage, key.pairing, key.pair
