"""What the text and the HTML of a report both say. `separator` goes between the thousands of a number."""

from collections import Counter
from collections.abc import Sequence
from math import inf

from msgspec.structs import replace

from arbiter.config.tables.sprt import SPRT_GAMES
from arbiter.protocol.text import one_line
from arbiter.stats.ratings import EXACT_INTERVALS_UP_TO
from arbiter.stats.sprt import SprtStatus
from arbiter.tournament.forfeits import MANY_FORFEITS
from arbiter.tournament.report import Report, Row
from arbiter.tournament.scoring.worker_scores import WorkerRow

LARGEST_CROSSTABLE = 24  # A crosstable of more players fits no screen.
NO_VALUE = "-"

_COUNTS = {"Games": "games", "Won": "wins", "Drawn": "draws", "Lost": "losses"}
# The tie-break by wins is left out, as the wins have a column already.
_TIEBREAKS = {"direct-encounter": "DE", "sonneborn-berger": "SB", "buchholz": "Buchholz", "buchholz-cut-1": "BH-C1"}
_DECIDERS = {"tiebreaks": "tie-break", "extra-games": "extra games", "armageddon": "Armageddon"}


def number_text(value: float, separator: str = "") -> str:
    """Write a count or points, with no more than two decimals."""
    return f"{round(value, 2):{separator}.15g}"


def counted(count: int, noun: str, separator: str = "") -> str:
    return f"{count:{separator}} {noun}{'' if count == 1 else 's'}"


def games_summary(report: Report, separator: str = "") -> str:
    """Say how many games were played, and how they ended by colour."""
    white, black, drawn, unfinished = (f"{report.results[key]:{separator}}" for key in ("1-0", "0-1", "1/2-1/2", "*"))
    games = counted(report.games, "game", separator)
    if report.scheduled not in (None, report.games) and not (report.sprt and report.scheduled == SPRT_GAMES):
        games = f"{report.games:{separator}} of {report.scheduled:{separator}} games"
    text = f"{games}: White won {white}, Black won {black}, {drawn} drawn"
    return f"{text}, {unfinished} without a result" if report.results["*"] else text


def amendment_lines(report: Report) -> list[str]:
    return [f"Amended {each.time[:10]}: {one_line(each.message)}." for each in report.amendments]


def self_play_note(report: Report) -> list[str]:
    """Give what stands in the place of the standings if one player had both sides."""
    return [f"Self-play: {one_line(report.players[0])} had both sides."] if len(report.players) == 1 else []


def count_columns(rows: Sequence[Row | WorkerRow], separator: str = "") -> dict[str, list[str]]:
    """Give the cells of the games, wins, draws and losses, by heading."""
    return {heading: [f"{getattr(row, field):{separator}}" for row in rows] for heading, field in _COUNTS.items()}


def shown_winner(report: Report) -> str | None:
    """Give the winner to announce. An SPRT has none: its verdict is its outcome, whoever has more points."""
    return report.winner if report.sprt is None else None


def forfeits_remark(report: Report) -> str:
    """Give the words that follow a verdict or a winner if forfeits were many. The caution has the details."""
    if all(caution.kind != MANY_FORFEITS for caution in report.cautions):
        return ""
    forfeits = sum(sum(causes.values()) for causes in report.forfeits.values())
    return f", with {forfeits} of {report.games} games forfeited"


def verdict_text(sprt: SprtStatus, *, ended: bool = False) -> str:
    return f"{sprt.verdict} accepted" if sprt.verdict else "ended with no verdict" if ended else "no verdict yet"


def is_ordered_by_rating(report: Report) -> bool:
    """Tell if the report is of a PGN whose players did not all meet equally often, so that points do not compare."""
    if report.scheduled is not None:
        return False
    met = [cells for cells in report.crosstable.values() if cells]
    meetings = {cell.wins + cell.draws + cell.losses for cells in met for cell in cells.values()}
    return len(meetings) > 1 or any(len(cells) < len(met) - 1 for cells in met)


def shown_rows(report: Report) -> Sequence[Row]:
    """Give the standings as people see them. In order of rating, the ranks count within each group."""
    if not is_ordered_by_rating(report):
        return report.standings

    def order(row: Row) -> tuple[float, float]:
        return (row.rating.group, -round(row.rating.elo, 3)) if row.rating else (inf, 0)

    rows, ranks, sizes = list[Row](), dict[tuple[float, float], int](), Counter[float]()
    for row in sorted(report.standings, key=order):
        group = order(row)[0]
        sizes[group] += 1
        rows.append(replace(row, rank=ranks.setdefault(order(row), sizes[group] if row.rating else len(rows) + 1)))
    return rows


def standings_table(report: Report, separator: str = "") -> tuple[dict[str, list[str]], list[str]]:
    """Give the cells of the standings by heading, and the notes that go below them."""
    rows, notes = shown_rows(report), []
    if is_ordered_by_rating(report):
        notes.append("The players did not all meet equally often, so this table is in order of rating, not of points.")
    columns = {
        "Rank": [str(row.rank) for row in rows],
        "Name": [row.name for row in rows],
        "Points": [number_text(row.points, separator) for row in rows],
        **count_columns(rows, separator),
        "Score": [f"{(row.wins + row.draws / 2) / row.games:.1%}" if row.games else NO_VALUE for row in rows],
    }
    if any(row.byes for row in rows):
        columns["Byes"] = [str(row.byes) for row in rows]
    if len(rows) > 2:
        for method in (method for method in rows[0].tiebreaks if method in _TIEBREAKS):
            columns[_TIEBREAKS[method]] = [number_text(row.tiebreaks[method], separator) for row in rows]
        columns["Elo"] = [f"{row.rating.elo:+z.1f}" if row.rating else NO_VALUE for row in rows]
        columns["+/-"] = [f"{row.rating.honest_elo95:.1f}" if row.rating else NO_VALUE for row in rows]
    if any(row.rating and row.rating.group > 1 for row in rows):
        columns["Group"] = [str(row.rating.group) if row.rating else NO_VALUE for row in rows]
        notes.append("No games link the groups, so Elo compares players only within one.")
    if max(Counter(row.rating.group for row in rows if row.rating).values(), default=0) > EXACT_INTERVALS_UP_TO:
        notes.append(f"Among over {EXACT_INTERVALS_UP_TO} players, a margin leaves out the doubt about the opponents.")
    if report.decided_by and shown_winner(report):
        notes.append(f"First place was decided by {_DECIDERS[report.decided_by]}.")
    if report.playoff_games:
        notes.append(f"This table leaves out {counted(report.playoff_games, 'play-off game', separator)}.")
    return columns, notes
