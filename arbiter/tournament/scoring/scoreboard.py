"""The running totals of a match or tournament. They do not depend on the order of the games."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from arbiter.config.tables.sprt import Sprt
from arbiter.rules.outcome import Ending, Result
from arbiter.stats.sprt import SprtStatus
from arbiter.store.summary import GameSummary
from arbiter.tournament.scoring.sprt_feed import SprtFeed
from arbiter.tournament.scoring.standings import Crosstable
from arbiter.tournament.scoring.tally import Tally, half_points
from arbiter.tournament.scoring.worker_scores import WorkerScores


class Scoreboard:
    """Counts a run's games.

    Its memory grows with the players, and with the games that finish ahead of their turn, but not with all games.
    """

    def __init__(self, names: Sequence[str], sprt: Sprt | None = None) -> None:
        self.names = list(names)
        self.test = sprt
        self.games = 0  # This includes the games that have no result.
        self.results: dict[str, int] = dict.fromkeys(("1-0", "1/2-1/2", "0-1", "*"), 0)
        self.crosstable = Crosstable(len(names))  # Unlike a schedule's, it includes the play-off games.
        self.endings: Counter[Ending | None] = Counter()
        self.forfeits: dict[str, Counter[Ending]] = defaultdict(Counter)
        self.workers = WorkerScores(names[0] if names else "")
        self._indexes = {name: index for index, name in enumerate(names)}
        self._pairs = Tally()
        self.add_pair = self._pairs.add_pair
        self._open_pairs: dict[tuple[int, int, int], int | None] = {}
        self.sprt_feed = None if sprt is None else SprtFeed(sprt)

    @property
    def wdl(self) -> tuple[int, int, int]:
        """The first player's wins, draws and losses against the second."""
        return self.crosstable.between(0, 1).wdl

    @property
    def pentanomial(self) -> tuple[int, ...]:
        """With two players, the finished pairs in which the first scored 0, 0.5, 1, 1.5 and 2."""
        return self._pairs.pairs

    @property
    def sprt(self) -> SprtStatus | None:
        return None if self.sprt_feed is None else self.sprt_feed.status

    def add(self, summary: GameSummary) -> None:
        """Count a game of a run, pair it with its other leg, and feed the SPRT. Each game must be added once."""
        self.add_game(summary.white, summary.black, summary.result, summary.ending, summary.forfeited_by)
        self.workers.add(summary)
        if len(self.names) != 2:
            return
        key = summary.key
        pair = (key.stage, key.pairing, key.pair)
        score = self.half_points(summary.white, summary.result)
        # The SPRT sees only the main games, not those of a play-off.
        if self.sprt_feed is not None and key.stage == key.pairing == 0:
            self.sprt_feed.add(2 * key.pair + key.leg, score, forfeited=summary.forfeited_by is not None)
        if pair in self._open_pairs:
            self.add_pair(score, self._open_pairs.pop(pair))
        else:
            self._open_pairs[pair] = score

    def add_game(
        self, white: str, black: str, result: Result, ending: Ending | None, forfeited_by: bool | None
    ) -> None:
        """Count a game without pairing it, as for a PGN file. A new name adds a player."""
        self.games += 1
        self.results[result] += 1
        self.crosstable.add(self._index(white), self._index(black), result)
        self.endings[ending] += 1
        if forfeited_by is not None and ending is not None:
            self.forfeits[white if forfeited_by else black][ending] += 1

    def half_points(self, white: str, result: Result) -> int | None:
        """Return the half points that the first of two players got from a game."""
        return half_points(result, as_white=white == self.names[0])

    def _index(self, name: str) -> int:
        index = self._indexes.setdefault(name, len(self.names))
        if index == len(self.names):
            self.names.append(name)
        return index
