"""What each worker of a cluster has played, and whether that stands out."""

from collections import Counter, defaultdict

from msgspec import Struct

from arbiter.rules.outcome import Ending
from arbiter.stats.outliers import Counts, outliers
from arbiter.store.summary import GameSummary
from arbiter.tournament.scoring.tally import Tally, half_points

FALSE_ALARM_CHANCE = 0.01  # This holds for a whole report: results get one half of it, and time losses the other.


class WorkerRow(Struct, frozen=True, kw_only=True):
    name: str
    games: int
    wins: int  # Wins, draws and losses are the first player's.
    draws: int
    losses: int
    time_losses: int  # This counts the flag falls of all players.
    stands_out: tuple[str, ...]  # It holds "results", "time-losses", both or neither.


class WorkerScores:
    """Counts each worker's games, and finds the workers whose results differ from the others'.

    Results are compared by pair, because the two games of an opening are not independent. They are also compared
    apart for each two opponents, because a worker may happen to get the more uneven pairings.
    """

    def __init__(self, first_player: str) -> None:
        self._first_player = first_player
        self._games: Counter[str] = Counter()
        self._time_losses: Counter[str] = Counter()
        self._first_players_results: dict[str, Tally] = defaultdict(Tally)
        self._open_pairs: dict[tuple[int, int, int], tuple[str, int]] = {}
        # The pairs that each worker played whole, by the two opponents and from the side of the first of them.
        self._pairs: dict[tuple[str, str], dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))

    def add(self, game: GameSummary) -> None:
        if not (worker := game.worker):
            return
        self._games[worker] += 1
        self._time_losses[worker] += game.ending == Ending.TIME
        opponents = min(game.white, game.black), max(game.white, game.black)
        if (points := half_points(game.result, as_white=game.white == opponents[0])) is None:
            return
        if self._first_player in opponents:
            self._first_players_results[worker].add(points if self._first_player == opponents[0] else 2 - points)
        pair = (game.key.stage, game.key.pairing, game.key.pair)
        if (other := self._open_pairs.pop(pair, None)) is None:
            self._open_pairs[pair] = worker, points
        elif other[0] == worker:
            self._pairs[opponents][worker].add_pair(points, other[1])

    def rows(self) -> tuple[WorkerRow, ...]:
        tables: list[Counts] = [
            {worker: (sum(tally.pairs[kind]), sum(tally.pairs)) for worker, tally in by_worker.items()}
            for by_worker in self._pairs.values()
            for kind in (slice(0, 2), slice(2, 3), slice(3, 5))  # These are the pairs lost, shared and won.
        ]
        flag_falls = {worker: (self._time_losses[worker], games) for worker, games in self._games.items()}
        odd = {
            "results": outliers(tables, FALSE_ALARM_CHANCE / 2, two_sided=True),
            "time-losses": outliers([flag_falls], FALSE_ALARM_CHANCE / 2, two_sided=False),
        }
        results = self._first_players_results
        return tuple(
            WorkerRow(
                name=worker,
                games=games,
                wins=results[worker].wins,
                draws=results[worker].draws,
                losses=results[worker].losses,
                time_losses=self._time_losses[worker],
                stands_out=tuple(kind for kind, workers in odd.items() if worker in workers),
            )
            for worker, games in sorted(self._games.items())
        )
