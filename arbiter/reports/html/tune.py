"""A tune's part of the HTML report."""

from collections.abc import Iterator

from arbiter.reports.html import tables
from arbiter.reports.html.markup import Markup, card, tag
from arbiter.reports.html.plots import course_plot
from arbiter.reports.tune import TOOLS
from arbiter.tuning.report import TuneReport
from arbiter.tuning.results import as_options, as_parameter_file

_MOST_PLOTS = 200


def tune_cards(tune: TuneReport) -> Iterator[Markup]:
    if tune.iterations:
        by_move = sorted(tune.parameters, key=lambda each: -abs(each.exact - each.start) / each.c_end)
        yield tag("div", (course_plot(each, tune.course_games) for each in by_move[:_MOST_PLOTS]), css="plots")
        if by_move[_MOST_PLOTS:]:
            yield tag("p", f"Only the {_MOST_PLOTS} parameters that moved most are plotted.", css="muted")
    yield tables.parameters(tune)
    yield card(f"In {TOOLS[tune.rule]}'s format", tag("pre", as_parameter_file(tune), css="values"))
    yield card("For an SPRT against the start", tag("pre", as_options(tune), css="values"))
