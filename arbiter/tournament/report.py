"""The outcome of a match or tournament, as plain data. Its fields are the keys of the JSON that users read."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from arbiter.rules.outcome import Ending
from arbiter.stats.ratings import HeadToHead, Rating, rate
from arbiter.stats.sprt import SprtStatus
from arbiter.stats.summary import Statistics, summarize, with_honest_estimate
from arbiter.store.amendment import Amendment
from arbiter.store.database import Store
from arbiter.tournament.caution import Caution
from arbiter.tournament.forfeits import forfeit_cautions
from arbiter.tournament.schedule import Schedule, Tie
from arbiter.tournament.schedules import tuner_of
from arbiter.tournament.scoring import standings
from arbiter.tournament.scoring.openings import OpeningRow, opening_rows
from arbiter.tournament.scoring.scoreboard import Scoreboard
from arbiter.tournament.scoring.searches import EngineRatios, EngineRow, SearchTotals, ratios_of
from arbiter.tournament.scoring.worker_scores import WorkerRow
from arbiter.tuning.report import TuneReport

UNKNOWN_ENDING = "unknown"

_LEAST_PAIRED_SHARE = 0.9


class Row(Struct, frozen=True, kw_only=True):
    """One player's row of the standings. It leaves out play-off games."""

    rank: int
    name: str
    points: float
    games: int
    wins: int
    draws: int
    losses: int
    byes: int
    tiebreaks: dict[str, float]
    rating: Rating | None  # A player is rated only among more than two players, and after a game.


class Cell(Struct, frozen=True):
    """A player's games against one opponent."""

    points: float
    wins: int
    draws: int
    losses: int


class BracketTie(Struct, frozen=True):
    first: str
    second: str | None  # None is a bye.
    points: tuple[float, float]
    winner: str | None
    decided_by: str | None


class Report(Struct, frozen=True):
    name: str
    players: tuple[str, ...]  # They are in the order of the config, or of the PGN file.
    games: int  # This includes the games that have no result.
    scheduled: int | None  # It is None without a schedule, as for a PGN file.
    playoff_games: int
    results: dict[str, int]  # The keys are "1-0", "1/2-1/2", "0-1" and "*".
    standings: tuple[Row, ...]
    winner: str | None
    bracket: tuple[tuple[BracketTie, ...], ...]
    crosstable: dict[str, dict[str, Cell]]  # The keys are a player, and then each opponent that it has met.
    endings: dict[str, int]
    forfeits: dict[str, dict[str, int]]  # The keys are a player, and then an ending.
    statistics: Statistics | None  # They are from the side of the first of two players, over all games.
    sprt: SprtStatus | None
    warnings: tuple[str, ...] = ()
    workers: tuple[WorkerRow, ...] = ()  # Only a run on a cluster has workers.
    cautions: tuple[Caution, ...] = ()  # They are reasons to doubt the figures above.
    decided_by: str | None = None  # This method of `match.playoff` gave the winner a first place that was shared.
    tune: TuneReport | None = None  # A tune has no winner and no statistics, as its sides change all the time.
    engines: tuple[EngineRow, ...] = ()
    engine_ratios: EngineRatios | None = None  # Only two engines have them.
    amendments: tuple[Amendment, ...] = ()  # They are the changes to the field after the run began, the oldest first.
    openings: tuple[OpeningRow, ...] = ()

    def __eq__(self, other: object) -> bool:
        """Compare all but the engines' speeds, which are measured, so that two runs of the same games are equal."""
        names = [name for name in self.__struct_fields__ if name not in ("engines", "engine_ratios")]
        return isinstance(other, Report) and all(getattr(self, name) == getattr(other, name) for name in names)

    def __ne__(self, other: object) -> bool:
        return not self == other


def build_report(
    name: str, scoreboard: Scoreboard, schedule: Schedule | None, cautions: Iterable[Caution] = ()
) -> Report:
    """Build the report. The schedule, if there is one, must have had the same results as the scoreboard.

    The `cautions` come after those that follow from the scoreboard.
    """
    names, results, crosstable = scoreboard.names, dict(scoreboard.results), scoreboard.crosstable
    met = [sorted(opponents.items()) for opponents in crosstable.opponents]
    head_to_heads = [
        HeadToHead(one, other, *tally.wdl) for one, row in enumerate(met) for other, tally in row if one < other
    ]
    ratings = rate(head_to_heads) if len(names) > 2 else {}
    table = crosstable.standings() if schedule is None else schedule.standings()
    if len(names) == 1:  # In self-play, a table would count each game twice, and always show 50%.
        table, met = [], [[]]
    bracket = [] if schedule is None else schedule.bracket()
    tuner = tuner_of(schedule)
    return Report(
        name=name,
        players=tuple(names),
        games=scoreboard.games,
        scheduled=None if schedule is None else schedule.total,
        playoff_games=max(scoreboard.games - results["*"] - sum(row.games for row in table) // 2, 0) if table else 0,
        results=results,
        standings=tuple(_row(row, names[row.player], ratings.get(row.player)) for row in table),
        winner=None if schedule is None or tuner else _name(schedule.winner, names),
        bracket=tuple(tuple(_tie(tie, names) for tie in ties) for ties in bracket),
        crosstable={
            name: {names[other]: Cell(tally.points, *tally.wdl) for other, tally in row}
            for name, row in zip(names, met, strict=True)
        },
        endings=_ranked(scoreboard.endings.items()),
        forfeits={name: _ranked(scoreboard.forfeits[name].items()) for name in names if name in scoreboard.forfeits},
        statistics=_statistics(scoreboard) if len(names) == 2 and not tuner else None,
        sprt=scoreboard.sprt,
        workers=scoreboard.workers.rows(),
        cautions=(*forfeit_cautions(scoreboard), *cautions),
        decided_by=None if schedule is None else schedule.decided_by,
        tune=tuner.report() if tuner else None,
    )


def with_engines(report: Report, searches: SearchTotals) -> Report:
    """Add the tables that come from whole games: the engines' searches, and the results by opening."""
    rows = searches.rows(report.players, {name: sum(causes.values()) for name, causes in report.forfeits.items()})
    openings = opening_rows(searches.openings, report.players) if report.tune is None else ()
    return replace(report, engines=rows, engine_ratios=ratios_of(rows), openings=openings)


def amendments_of(store: Store | None) -> tuple[Amendment, ...]:
    return () if store is None else tuple(store.get("amendments", list[Amendment]) or ())


def with_honest_figures(report: Report) -> Report:
    """Complete a report that was saved or sent by a release which had only fishtest's figures."""
    if report.statistics is not None:
        return replace(report, statistics=with_honest_estimate(report.statistics))
    if all(row.rating is None or row.rating.honest_elo95 for row in report.standings):
        return report
    places = {name: place for place, name in enumerate(report.players)}
    ratings = rate(
        [
            HeadToHead(places[one], places[other], cell.wins, cell.draws, cell.losses)
            for one, cells in report.crosstable.items()
            for other, cell in cells.items()
            if places[one] < places[other]
        ]
    )
    rows = (replace(row, rating=ratings.get(places[row.name])) for row in report.standings)
    return replace(report, standings=tuple(rows))


def _row(row: standings.Standing, name: str, rating: Rating | None) -> Row:
    fields = asdict(row)
    del fields["player"]
    return Row(name=name, rating=rating, **fields)


def _name(player: int | None, names: Sequence[str]) -> str | None:
    return None if player is None else names[player]


def _tie(tie: Tie, names: Sequence[str]) -> BracketTie:
    return BracketTie(names[tie.first], _name(tie.second, names), tie.points, _name(tie.winner, names), tie.decided_by)


def _ranked(counts: Iterable[tuple[Ending | None, int]]) -> dict[str, int]:
    """Name the endings, and sort their counts from high to low and then by name, so that the games' order is hidden."""
    named = [(str(ending or UNKNOWN_ENDING), count) for ending, count in counts]
    return dict(sorted(named, key=lambda item: (-item[1], item[0])))


def _statistics(scoreboard: Scoreboard) -> Statistics:
    """Compute the statistics on pairs, unless that would leave out many games.

    A run with an SPRT always uses pairs, so that its figures agree with the test's.
    """
    paired = 2 * sum(scoreboard.pentanomial)
    on_pairs = paired and (scoreboard.sprt or paired >= _LEAST_PAIRED_SHARE * (sum(scoreboard.wdl) - 1))
    pentanomial = scoreboard.pentanomial if on_pairs else None
    figures = summarize(pentanomial=pentanomial, wdl=scoreboard.wdl, test=scoreboard.test)
    feed = scoreboard.sprt_feed
    if feed is not None and (feed.left_out or feed.holds_back):
        # A ratio on all counts could lie beyond a bound through the very forfeits that the test refuses to go by.
        return replace(figures, llr=feed.status.llr)
    return figures
