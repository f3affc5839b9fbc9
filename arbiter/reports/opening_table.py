"""The table of results by opening, as the text and the HTML of a report both show it."""

from arbiter.protocol.text import one_line
from arbiter.reports.content import NO_VALUE
from arbiter.tournament.report import Report


def opening_table(report: Report, most: int, separator: str = "") -> tuple[dict[str, list[str]], list[str]]:
    """Give the cells of the `most` played openings by heading, and the notes that go below them."""
    rows, notes = report.openings[:most], []
    if not rows:
        return {}, []
    counts = {"Games": "games", "1-0": "white_wins", "Drawn": "draws", "0-1": "black_wins"}
    columns = {
        "Opening": [row.name for row in rows],
        "ECO": [row.eco or NO_VALUE for row in rows],
        **{heading: [f"{getattr(row, field):{separator}}" for row in rows] for heading, field in counts.items()},
        "White's score": [f"{(row.white_wins + row.draws / 2) / row.games:.1%}" for row in rows],
    }
    if rows[0].first_player_points is not None:
        scores = [f"{(row.first_player_points or 0) / row.games:.1%}" for row in rows]
        columns[f"Score of {one_line(report.players[0])}"] = scores
    if len(report.openings) > most:
        notes.append(
            f"The {most} most played of {len(report.openings):{separator}} openings are shown; --json has all."
        )
    if (counted := sum(row.games for row in report.openings)) < report.games:
        notes.append(f"The openings are those of {counted:{separator}} of the {report.games:{separator}} games.")
    return columns, notes
