"""Standings, crosstable, bracket and endings, in the page's own styles."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from arbiter.reports.html.markup import Content, Markup, card, tag
from arbiter.reports.text import LARGEST_CROSSTABLE
from arbiter.tournament.report import BracketTie, Report, Row

_Column = tuple[str, str, Callable[[Row], Content]]  # A column has a heading, a CSS class and a function for its cells.

_TIEBREAKS = {"direct-encounter": "Direct", "sonneborn-berger": "SB", "buchholz": "Buchholz"}


def _table(rows: Sequence[Row], columns: Sequence[_Column]) -> Markup:
    head = tag("tr", (tag("th", heading, css=css, scope="col") for heading, css, _ in columns))
    body = (tag("tr", (tag("td", cell(row), css=css) for _, css, cell in columns)) for row in rows)
    return tag("div", tag("table", tag("thead", head), tag("tbody", body)), css="scroll")


def _points(points: float) -> str:
    return f"{points:,.10g}"


def _tiebreak(method: str, row: Row) -> str:
    return _points(round(row.tiebreaks[method], 2))


def _rating(row: Row) -> Content:
    return [f"{row.rating.elo:+z.0f}", tag("small", f" ± {row.rating.elo95:.0f}")] if row.rating else None


def standings(report: Report) -> Markup:
    rows, winner, notes = report.standings, tag("span", "Winner", css="badge good"), []
    columns: list[_Column] = [
        ("#", "rank", lambda row: str(row.rank)),
        ("Player", "text", lambda row: [row.name, winner if row.name == report.winner else None]),
        ("Points", "", lambda row: tag("strong", _points(row.points))),
        ("Games", "", lambda row: f"{row.games:,}"),
        ("Won", "minor", lambda row: f"{row.wins:,}"),
        ("Drawn", "minor", lambda row: f"{row.draws:,}"),
        ("Lost", "minor", lambda row: f"{row.losses:,}"),
        ("Score", "minor", lambda row: f"{(row.wins + row.draws / 2) / row.games:.1%}" if row.games else ""),
    ]
    if any(row.byes for row in rows):
        columns.append(("Byes", "minor", lambda row: str(row.byes)))
    if len(rows) > 2:
        methods = (method for method in rows[0].tiebreaks if method in _TIEBREAKS)
        columns += [(_TIEBREAKS[method], "minor", partial(_tiebreak, method)) for method in methods]
        columns.append(("Elo", "", _rating))
    if any(row.rating and row.rating.group > 1 for row in rows):
        columns.append(("Group", "", lambda row: str(row.rating.group) if row.rating else ""))
        notes.append("No games link the groups, so Elo compares players only within one.")
    if report.playoff_games:
        notes.append(f"Play-off games, which this table leaves out: {report.playoff_games}.")
    return card("Standings", _table(rows, columns), (tag("p", note, css="muted") for note in notes))


def crosstable(report: Report) -> Markup | None:
    rows = report.standings
    if report.bracket or not 2 < len(rows) <= LARGEST_CROSSTABLE:
        return None

    def cell(opponent: Row, row: Row) -> Markup:
        if (met := report.crosstable[row.name].get(opponent.name)) is None:
            return tag("span", "\N{MULTIPLICATION SIGN}" if row is opponent else "", css="cell muted")
        tone = "even" if met.wins == met.losses else "good" if met.wins > met.losses else "bad"
        games = tag("small", f"/{met.wins + met.draws + met.losses:,}")
        return tag("span", _points(met.points), games, css=f"cell {tone}")

    columns: list[_Column] = [("#", "rank", lambda row: str(rows.index(row) + 1))]
    columns.append(("Player", "text", lambda row: row.name))
    columns += [(str(place), "cross", partial(cell, opponent)) for place, opponent in enumerate(rows, 1)]
    return card("Crosstable", _table(rows, columns))


def bracket(report: Report) -> Markup | None:
    rounds = []
    for number, ties in enumerate(report.bracket, 1):
        title = tag("h3", "Final" if len(ties) == 1 else f"Round {number}")
        rounds.append(
            tag("div", title, tag("div", (tag("div", _tie(tie), css="tie") for tie in ties), css="ties"), css="round")
        )
    return card("Bracket", tag("div", rounds, css="scroll bracket")) if rounds else None


def _tie(tie: BracketTie) -> Iterator[Markup]:
    for name, points in zip((tie.first, tie.second), tie.points, strict=True):
        score = tag("span", "" if tie.second is None else _points(points))
        yield tag("div", tag("span", name or "Bye"), score, css="through" if name and name == tie.winner else "")
    if tie.decided_by not in (None, "games", "bye"):
        yield tag("small", f"By {_label(str(tie.decided_by)).lower()}")


def endings(report: Report) -> Markup | None:
    bars = [
        (tag("span", _label(ending)), tag("progress", value=count, max=report.games), tag("span", f"{count:,}"))
        for ending, count in report.endings.items()
    ]
    forfeits = []
    for player, counts in report.forfeits.items():
        badges = (tag("span", f"{_label(ending)} {count:,}", css="badge bad") for ending, count in counts.items())
        forfeits.append(tag("p", f"Forfeits by {player}", badges, css="forfeits"))
    return card("How the games ended", tag("div", bars, css="endings"), forfeits) if bars else None


def _label(code: str) -> str:
    return code.replace("-", " ").capitalize()
