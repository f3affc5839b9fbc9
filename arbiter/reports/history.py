"""Elo and the SPRT's ratio over the games of a match between two players."""

from collections.abc import Sequence

from msgspec import Struct

from arbiter.config.tables.model import Config
from arbiter.config.tables.sprt import Sprt
from arbiter.stats.elo import estimate
from arbiter.stats.sprt import judge
from arbiter.store.queries import StoreQueries

MOST_POINTS = 200


class Point(Struct, frozen=True):
    games: int
    elo: float
    elo_lo: float
    elo_hi: float
    llr: float | None


class History(Struct, frozen=True):
    points: list[Point]
    lower: float | None
    upper: float | None


def history(config: Config, store: StoreQueries | None, most_pairs: int | None = None) -> History:
    """In the order in which the SPRT judges. `most_pairs` is how many it has counted."""
    size = 2 if config.sprt is None or config.sprt.pairs else 1
    scores = []
    if store is not None and len(config.players) == 2:
        scores = store.scores(config.players[0].name, pairs=size == 2)[:most_pairs]
    return trace(scores, size, config.sprt)


def trace(scores: Sequence[int], size: int, test: Sprt | None) -> History:
    """Each score is the first player's half points from `size` games."""
    counts, points = [0] * (2 * size + 1), []
    step = -(-len(scores) // MOST_POINTS)
    for done, score in enumerate(scores, 1):
        counts[score] += 1
        if (done % step == 0 or done == len(scores)) and (elo := estimate(counts)) is not None:
            llr = None if test is None else judge(test, counts).llr
            points.append(Point(size * done, elo.elo, elo.elo_lo, elo.elo_hi, llr))
    if test is None:
        return History(points, None, None)
    status = judge(test, counts)
    return History(points, status.lower, status.upper)
