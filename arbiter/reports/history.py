"""The history of a match between two players: Elo and the SPRT's ratio over its games, from a store or a PGN."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import isclose
from typing import NamedTuple

from msgspec import Struct

from arbiter.config.tables.model import Config
from arbiter.config.tables.sprt import Sprt
from arbiter.formats.pgn.pairs import PairedGame, PairFinder
from arbiter.reports.game_files import GameFile
from arbiter.reports.repeats import RepeatFinder
from arbiter.stats.elo import estimate
from arbiter.stats.honest import honest_estimate
from arbiter.stats.sprt import SprtStatus, judge
from arbiter.store.queries import StoreQueries
from arbiter.tournament.report import Report
from arbiter.tournament.scoring.sprt_feed import in_long_streaks
from arbiter.tournament.scoring.tally import half_points

MOST_POINTS = 200


class Point(Struct, frozen=True, kw_only=True):
    games: int
    elo: float
    elo_lo: float
    elo_hi: float
    llr: float | None
    honest_elo_lo: float | None  # An end is None if the games do not bound it, or are too few.
    honest_elo_hi: float | None


class EloHistory(Struct, frozen=True):
    points: list[Point]
    lower: float | None  # These are the bounds of the SPRT, if there is one.
    upper: float | None


class _Unit(NamedTuple):
    """A game or a pair."""

    score: int  # These are the first player's half points.
    judged: bool = True  # It is False if the SPRT leaves the unit out, which the Elo never does.


def history_of_store(config: Config, store: StoreQueries | None, status: SprtStatus | None = None) -> EloHistory:
    """Trace a run in the order in which its SPRT judges it, and only as far as the SPRT's `status`."""
    size = 2 if config.sprt is None or config.sprt.pairs else 1
    units, config = [], config.without_withdrawn()
    if store is not None and len(config.players) == 2 and config.tune is None:
        left_out = set() if config.sprt is None else in_long_streaks(store.forfeited_places())
        scores = store.scores(config.players[0].name, pairs=size == 2)
        units = [_Unit(score, left_out.isdisjoint(range(place, place + size))) for place, score in scores]
    if config.sprt is not None and status is not None:
        units = units[: _reached(units, config.sprt, status)]
    return _trace(units, size, config.sprt)


def _reached(units: Sequence[_Unit], test: Sprt, status: SprtStatus) -> int:
    """Count the units up to the test's status. Others may have finished ahead of their turn, or after the verdict."""
    judged = [index for index, unit in enumerate(units) if unit.judged]
    if status.pairs is not None:
        return judged[status.pairs] if status.pairs < len(judged) else len(units)
    if status.verdict:
        # A test on single games does not say how many it judged, so games are taken off until the ratio is its own.
        counts = Counter(units[index].score for index in judged)
        for index in reversed(judged):
            if isclose(judge(test, [counts[score] for score in range(3)]).llr, status.llr):
                return index + 1
            counts[units[index].score] -= 1
    return len(units)


def history_of_games(files: Iterable[GameFile], report: Report, test: Sprt | None) -> EloHistory:
    """Trace games in the order of their files, by pairs if the report's figures rest on pairs."""
    by_pairs = report.statistics is not None and report.statistics.kind == "penta"
    first, finder = report.players[0], PairFinder()
    read = chain.from_iterable(map(RepeatFinder().without_copies, files))
    games = (game for game in read if game.white != game.black)
    units: Iterable[Sequence[PairedGame]] = ([PairedGame(game.white, game.result)] for game in games)
    if by_pairs:
        units = chain(filter(None, map(finder.add, games)), finder.across_rounds())
    points = ([half_points(game.result, as_white=game.white == first) for game in unit] for unit in units)
    scores = [_Unit(sum(filter(None, each))) for each in points if None not in each]
    return _trace(scores, 2 if by_pairs else 1, test)


def _trace(units: Sequence[_Unit], size: int, test: Sprt | None) -> EloHistory:
    """Work out the figures at evenly spaced points. Each unit has `size` games."""
    counts, judged_counts, points = [0] * (2 * size + 1), [0] * (2 * size + 1), []
    step = -(-len(units) // MOST_POINTS)
    for done, (score, judged) in enumerate(units, 1):
        counts[score] += 1
        judged_counts[score] += judged
        if (done % step == 0 or done == len(units)) and (elo := estimate(counts)) is not None:
            llr = None if test is None else judge(test, judged_counts).llr
            honest = honest_estimate(counts)
            point = Point(
                games=size * done,
                elo=elo.elo,
                elo_lo=elo.elo_lo,
                elo_hi=elo.elo_hi,
                llr=llr,
                honest_elo_lo=honest.honest_elo_lo if honest else None,
                honest_elo_hi=honest.honest_elo_hi if honest else None,
            )
            points.append(point)
    if test is None:
        return EloHistory(points, None, None)
    status = judge(test, counts)
    return EloHistory(points, status.lower, status.upper)
