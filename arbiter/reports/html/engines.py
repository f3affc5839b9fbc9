"""The table of the engines' speed, depth and use of time."""

from arbiter.reports.engine_table import engine_table
from arbiter.reports.html.markup import Markup, card, tag
from arbiter.reports.html.tables import column_table
from arbiter.tournament.report import Report


def engines_card(report: Report) -> Markup | None:
    columns, notes = engine_table(report, ",")
    if not columns:
        return None
    return card("Speed and time", column_table(columns, ""), (tag("p", note, css="muted") for note in notes))
