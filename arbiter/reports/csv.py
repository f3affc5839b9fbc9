"""A report's standings as CSV."""

import csv
import io
import re

from msgspec.structs import asdict

from arbiter.config.tables.match import TieBreak
from arbiter.protocol.text import one_line
from arbiter.stats.honest import HonestEstimate
from arbiter.tournament.report import Report, Row

_ROW_COLUMNS = ("rank", "name", "points", "games", "wins", "draws", "losses", "byes")
_TIEBREAK_COLUMNS: tuple[TieBreak, ...] = ("direct-encounter", "sonneborn-berger", "buchholz")
_RATING_COLUMNS = ("elo", "elo95", "group", "reliable", "honest_elo95")
# This matches what a spreadsheet would run as a formula, or turn into a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(
    r"""[=+\-@'#\uff1d\uff0b\uff0d\uff20].*
    | true | false
    | (?=.*\d) (?:
        [\d\W] | (?<=\d)e | [ap]m$
        | (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec) (?:r?uary|ch|il|ust|t?ember|ober|[ety])?
    )++""",
    re.IGNORECASE | re.VERBOSE,
)
# Some spreadsheets split cells at semicolons, so the text after one must not start a formula either.
_AFTER_SEMICOLON = re.compile(r'(?<=;)(?=[\s"]*[=+\-@])')


def render_csv(report: Report) -> str:
    """Write a row for each player. The statistics of a match are in its first player's row."""
    rows = [_cells(row, report) for row in report.standings]
    if len(report.players) == 1:  # Self-play has no standings, so its one row counts by colour.
        counts = {
            "white_wins": report.results["1-0"],
            "draws": report.results["1/2-1/2"],
            "black_wins": report.results["0-1"],
        }
        rows = [{"name": as_text(report.players[0]), "games": report.games, **counts}]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({column: None for row in rows for column in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _cells(row: Row, report: Report) -> dict[str, object]:
    cells: dict[str, object] = {column: getattr(row, column) for column in _ROW_COLUMNS}
    cells |= {"name": as_text(row.name), "forfeits": sum(report.forfeits.get(row.name, {}).values())}
    cells |= {method: row.tiebreaks.get(method) for method in _TIEBREAK_COLUMNS}
    if report.statistics is None:
        cells |= {column: getattr(row.rating, column, None) for column in _RATING_COLUMNS}
    elif row.name == report.players[0]:
        cells |= {column: value for column, value in asdict(report.statistics).items() if column not in cells}
        cells["verdict"] = report.sprt.verdict if report.sprt else None
        # Programs may read the columns by position, so those that a release added come last.
        cells |= {column: cells.pop(column) for column in ("reliable", *HonestEstimate.__struct_fields__)}
    # For the same reason, any other tie-break comes last, and only in a run that uses it.
    cells |= {method: score for method, score in row.tiebreaks.items() if method not in cells}
    return {column: round(value, 6) if isinstance(value, float) else value for column, value in cells.items()}


def as_text(name: str) -> str:
    """Put an apostrophe wherever a spreadsheet would take a name for anything but text."""
    name = _AFTER_SEMICOLON.sub("'", one_line(name))
    return f"'{name}" if _NOT_TEXT.fullmatch(name) else name
