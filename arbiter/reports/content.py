"""What the text and the HTML of a report both say. `separator` goes between the thousands of a number."""

from collections.abc import Sequence

from arbiter.tournament.report import Report, Row
from arbiter.tournament.worker_scores import WorkerRow

LARGEST_CROSSTABLE = 24  # A crosstable of more players fits no screen.
NO_VALUE = "-"

_COUNTS = {"Games": "games", "Won": "wins", "Drawn": "draws", "Lost": "losses"}
# The tie-break by wins is left out, as the wins have a column already.
_TIEBREAKS = {"direct-encounter": "DE", "sonneborn-berger": "SB", "buchholz": "Buchholz"}


def number_text(value: float, separator: str = "") -> str:
    """Write a count or points, with no more than two decimals."""
    return f"{round(value, 2):{separator}.15g}"


def counted(count: int, noun: str, separator: str = "") -> str:
    return f"{count:{separator}} {noun}{'' if count == 1 else 's'}"


def games_summary(report: Report, separator: str = "") -> str:
    """Say how many games were played, and how they ended by colour."""
    white, black, drawn, unfinished = (f"{report.results[key]:{separator}}" for key in ("1-0", "0-1", "1/2-1/2", "*"))
    games = counted(report.games, "game", separator)
    if report.scheduled not in (None, report.games):
        games = f"{report.games:{separator}} of {report.scheduled:{separator}} games"
    text = f"{games}: White won {white}, Black won {black}, {drawn} drawn"
    return f"{text}, {unfinished} without a result" if report.results["*"] else text


def count_columns(rows: Sequence[Row | WorkerRow], separator: str = "") -> dict[str, list[str]]:
    """Give the cells of the games, wins, draws and losses, by heading."""
    return {heading: [f"{getattr(row, field):{separator}}" for row in rows] for heading, field in _COUNTS.items()}


def standings_table(report: Report, separator: str = "") -> tuple[dict[str, list[str]], list[str]]:
    """Give the cells of the standings by heading, and the notes that go below them."""
    rows, notes = report.standings, []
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
        columns["+/-"] = [f"{row.rating.elo95:.1f}" if row.rating else NO_VALUE for row in rows]
    if any(row.rating and row.rating.group > 1 for row in rows):
        columns["Group"] = [str(row.rating.group) if row.rating else NO_VALUE for row in rows]
        notes.append("No games link the groups, so Elo compares players only within one.")
    if report.playoff_games:
        notes.append(f"This table leaves out {counted(report.playoff_games, 'play-off game', separator)}.")
    return columns, notes
