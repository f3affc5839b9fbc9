"""What each worker of a cluster has played, and whether that stands out."""

from collections import Counter, defaultdict

from msgspec import Struct

from arbiter.rules.outcome import Ending
from arbiter.stats.outliers import Counts, outliers
from arbiter.store.summary import GameSummary

FALSE_ALARM_CHANCE = 0.01  # For a whole report. Results get one half of it, and time losses the other.
WHITE_HALF_POINTS = {"1-0": 2, "1/2-1/2": 1, "0-1": 0}


class WorkerRow(Struct, frozen=True):
    name: str
    games: int
    wins: int  # These three are the first player's.
    draws: int
    losses: int
    time_losses: int  # Flag falls of any player.
    stands_out: tuple[str, ...]  # "results", "time-losses", or neither.


class WorkerScores:
    """Results are judged by pair, as the two games of an opening are not independent, and for each two opponents."""

    def __init__(self, first_player: str) -> None:
        self._first_player = first_player
        self._games: Counter[str] = Counter()
        self._time_losses: Counter[str] = Counter()
        self._scores: Counter[tuple[str, int]] = Counter()
        self._open_pairs: dict[tuple[int, int, int], tuple[str, int]] = {}
        # By opponents and worker: the pairs that the former lost, shared and won.
        self._pairs: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(dict)

    def add(self, game: GameSummary) -> None:
        if not (worker := game.worker):
            return
        self._games[worker] += 1
        self._time_losses[worker] += game.ending == Ending.TIME
        if (points := WHITE_HALF_POINTS.get(game.result)) is None:
            return
        if self._first_player in (game.white, game.black):
            self._scores[worker, points if game.white == self._first_player else 2 - points] += 1
        opponents = min(game.white, game.black), max(game.white, game.black)
        points = points if game.white == opponents[0] else 2 - points
        pair = (game.key.stage, game.key.pairing, game.key.pair)
        if (other := self._open_pairs.pop(pair, None)) is None:
            self._open_pairs[pair] = worker, points
        elif other[0] == worker:
            total = points + other[1]
            self._pairs[opponents].setdefault(worker, [0, 0, 0])[(total > 1) + (total > 2)] += 1

    def rows(self) -> tuple[WorkerRow, ...]:
        tables: list[Counts] = [
            {worker: (counts[kind], sum(counts)) for worker, counts in by_worker.items()}
            for by_worker in self._pairs.values()
            for kind in range(3)
        ]
        flag_falls = {worker: (self._time_losses[worker], games) for worker, games in self._games.items()}
        odd = {
            "results": outliers(tables, FALSE_ALARM_CHANCE / 2, two_sided=True),
            "time-losses": outliers([flag_falls], FALSE_ALARM_CHANCE / 2, two_sided=False),
        }
        scores = self._scores
        return tuple(
            WorkerRow(
                worker,
                games,
                scores[worker, 2],
                scores[worker, 1],
                scores[worker, 0],
                self._time_losses[worker],
                tuple(kind for kind, workers in odd.items() if worker in workers),
            )
            for worker, games in sorted(self._games.items())
        )
