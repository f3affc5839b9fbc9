"""Standings, crosstable, bracket and endings, in the page's own styles."""

from collections.abc import Iterator, Mapping, Sequence

from arbiter.reports.content import (
    LARGEST_CROSSTABLE,
    number_text,
    self_play_note,
    shown_rows,
    shown_winner,
    standings_table,
)
from arbiter.reports.html.markup import Content, Markup, card, tag
from arbiter.reports.tune import iterations_summary, parameter_columns
from arbiter.tournament.report import BracketTie, Report, Row
from arbiter.tuning.report import TuneReport

_HEADINGS = {"Rank": "#", "Name": "Player", "DE": "Direct"}  # The page heads these columns otherwise than the text.
_CLASSES = {"Rank": "rank", "Points": "points"} | dict.fromkeys(
    ("Name", "Parameter", "Engine", "Id", "Opening"), "text"
)


def column_table(columns: Mapping[str, Sequence[Content]], other_class: str) -> Markup:
    """Write a table from its cells by heading. A column that is not in `_CLASSES` gets `other_class`."""
    classes = {name: _CLASSES.get(name, other_class) for name in columns}
    head = tag("tr", (tag("th", _HEADINGS.get(name, name), css=css, scope="col") for name, css in classes.items()))
    cells = (
        [tag("td", cell, css=classes[name], data_label=_HEADINGS.get(name, name)) for cell in column]
        for name, column in columns.items()
    )
    body = (tag("tr", row) for row in zip(*cells, strict=True))
    return tag("div", tag("table", tag("thead", head), tag("tbody", body)), css="scroll")


def _rating(row: Row) -> Content:
    return [f"{row.rating.elo:+z.0f}", tag("small", f" ± {row.rating.honest_elo95:.0f}")] if row.rating else None


def standings(report: Report) -> Markup:
    if note := self_play_note(report):
        return tag("p", note, css="muted")
    texts, notes = standings_table(report, ",")
    columns: dict[str, Sequence[Content]] = {**texts}
    badge = tag("span", "Winner", css="badge good")
    columns["Name"] = [[name, badge if name == shown_winner(report) else None] for name in texts["Name"]]
    columns["Points"] = [tag("strong", points) for points in texts["Points"]]
    if columns.pop("+/-", None):  # The page shows a rating and its interval in one cell.
        columns["Elo"] = [_rating(row) for row in shown_rows(report)]
    table = tag("div", column_table(columns, "detail"), css="standings")
    return card("Standings", table, (tag("p", note, css="muted") for note in notes))


def parameters(tune: TuneReport) -> Markup:
    columns = parameter_columns(tune)
    return card(
        "Parameters", column_table(columns, ""), tag("p", f"After {iterations_summary(tune, ',')}.", css="muted")
    )


def crosstable(report: Report) -> Markup | None:
    rows = shown_rows(report)
    if report.bracket or not 2 < len(rows) <= LARGEST_CROSSTABLE:
        return None

    def cell(opponent: Row, row: Row) -> Markup:
        if (met := report.crosstable[row.name].get(opponent.name)) is None:
            return tag("span", "\N{MULTIPLICATION SIGN}" if row is opponent else "", css="cell muted")
        tone = "even" if met.wins == met.losses else "good" if met.wins > met.losses else "bad"
        games = tag("small", f"/{met.wins + met.draws + met.losses:,}")
        return tag("span", number_text(met.points, ","), games, css=f"cell {tone}")

    columns = {"Rank": [str(place + 1) for place in range(len(rows))], "Name": [row.name for row in rows]}
    columns |= {str(place): [cell(opponent, row) for row in rows] for place, opponent in enumerate(rows, 1)}
    return card("Crosstable", column_table(columns, "cross"))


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
        score = tag("span", "" if tie.second is None else number_text(points, ","))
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
