import msgspec
import pytest
from msgspec.structs import replace

from arbiter.config.tables.sprt import Sprt
from arbiter.reports.html import render_html
from arbiter.reports.text import render_report, statistics_lines
from arbiter.stats.sprt import judge
from arbiter.stats.summary import summarize
from arbiter.tournament.report import Report, build_report, with_honest_figures
from arbiter.tournament.scoring.scoreboard import Scoreboard


def report_of(*names):
    scoreboard = Scoreboard(names)
    for name in names[1:]:
        for result in ("1-0", "0-1", "0-1", "1/2-1/2") * 5:
            scoreboard.add_game(names[0], name, result, None, None)
    return replace(build_report("test", scoreboard, None), winner=names[1], scheduled=scoreboard.games)


@pytest.mark.parametrize(
    ("counts", "verdict"), [((1, 1, 1), "ended with no verdict"), ((900, 0, 0), "H0"), ((0, 0, 900), "H1")]
)
def test_an_sprt_has_a_verdict_and_no_winner(counts, verdict):
    match = report_of("dev", "base")
    for render in (render_report, lambda report: render_html(report, None)):
        assert "Winner" in render(match)
        shown = render(replace(match, sprt=judge(Sprt(), counts)))
        assert "Winner" not in shown
        assert f"{verdict} accepted" in shown if len(verdict) == 2 else verdict in shown


@pytest.mark.parametrize("names", ["ab", "abc"])
def test_an_earlier_releases_report_gets_honest_figures(names):
    report = report_of(*names)
    old = msgspec.to_builtins(report)
    for figures in filter(None, (old["statistics"], *(row["rating"] for row in old["standings"]))):
        for key in [key for key in figures if key.startswith(("honest", "reliable"))]:
            del figures[key]
    assert with_honest_figures(msgspec.convert(old, Report)) == report


def test_a_game_without_its_pair_is_said_to_be_left_out():
    figures = summarize(pentanomial=(0, 0, 30, 13, 1), wdl=(16, 73, 0))
    assert dict(statistics_lines(figures, None, ended=True))["Games"] == (
        "16 won, 73 drawn, 0 lost (59.0%); the estimates leave out 1 game without a pair"
    )
