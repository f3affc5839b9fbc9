"""The table of results by opening."""

from arbiter.reports.html.markup import Markup, card, tag
from arbiter.reports.html.tables import column_table
from arbiter.reports.opening_table import opening_table
from arbiter.tournament.report import Report

_MOST_OPENINGS = 50


def openings_card(report: Report) -> Markup | None:
    columns, notes = opening_table(report, _MOST_OPENINGS, ",")
    return card("Openings", column_table(columns, ""), (tag("p", x, css="muted") for x in notes)) if columns else None
