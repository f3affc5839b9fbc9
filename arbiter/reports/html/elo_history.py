"""Elo and the SPRT's ratio over the games of a store or a PGN of two players."""

from collections.abc import Iterator
from pathlib import Path

from arbiter.config.tables.sprt import Sprt
from arbiter.formats.pgn_pairs import PairedGame, PairFinder
from arbiter.formats.pgn_results import PgnResult, read_results
from arbiter.reports.history import History, history, trace
from arbiter.store.queries import StoreQueries
from arbiter.tournament.report import Report
from arbiter.tournament.scoreboard import Scoreboard


def history_of_store(path: Path, report: Report) -> History:
    with StoreQueries.read(path) as store:
        return history(store.config(), store, None if report.sprt is None else report.sprt.pairs)


def history_of_pgn(path: Path, report: Report, test: Sprt | None) -> History:
    """In the order of the file, on pairs if the report's figures rest on them."""
    on_pairs = report.statistics is not None and report.statistics.kind == "penta"
    half_points, scores = Scoreboard(report.players).half_points, []
    with open(path, "rb") as file:
        games = (game for game in read_results(file, str(path)) if game.white != game.black)
        for legs in _pairs(games) if on_pairs else ((PairedGame(game.white, game.result),) for game in games):
            points = [each for leg in legs if (each := half_points(leg.white, leg.result)) is not None]
            if len(points) == len(legs):
                scores.append(sum(points))
    return trace(scores, 2 if on_pairs else 1, test)


def _pairs(games: Iterator[PgnResult]) -> Iterator[tuple[PairedGame, ...]]:
    finder = PairFinder()
    yield from filter(None, map(finder.add, games))
    yield from finder.across_rounds()
