import msgspec
import pytest

from arbiter.config.tables.match import Match
from arbiter.config.tables.sprt import Sprt
from arbiter.reports.text import render_report
from arbiter.rules.outcome import Ending
from arbiter.store.summary import GameSummary
from arbiter.tournament.report import Cell, Report, build_report
from arbiter.tournament.schedules import make_schedule
from arbiter.tournament.scoring.scoreboard import Scoreboard


def first_listed_wins(scheduled):
    return ("1-0", Ending.TIME, False) if scheduled.white < scheduled.black else ("0-1", Ending.CHECKMATE, None)


def all_drawn(_fixture):
    return "1/2-1/2", Ending.REPETITION, None


def played(names, match, outcome=first_listed_wins, sprt=None, stop_after=None):
    schedule, scoreboard = make_schedule(match, len(names)), Scoreboard(names, sprt)
    while scoreboard.games != stop_after and (scheduled := schedule.next_game()):
        white, black = names[scheduled.white], names[scheduled.black]
        facts = dict(zip(("result", "ending", "forfeited_by"), outcome(scheduled), strict=True))
        game = GameSummary(key=scheduled.key, number=scheduled.number, white=white, black=black, **facts)
        scoreboard.add(game)
        schedule.record(scheduled, game.result)
    return build_report("Cup", scoreboard, schedule)


def test_a_round_robin():
    report = played("abc", Match(games=2))
    assert [(row.rank, row.name, row.points) for row in report.standings] == [(1, "a", 4), (2, "b", 2), (3, "c", 0)]
    assert report.crosstable["b"] == {"a": Cell(0, 0, 0, 2), "c": Cell(2, 2, 0, 0)}
    assert report.endings == {"checkmate": 3, "time": 3}
    assert report.forfeits == {"b": {"time": 1}, "c": {"time": 2}}
    assert report.standings[0].rating.elo == pytest.approx(-report.standings[2].rating.elo)
    assert (report.winner, report.statistics) == ("a", None)
    lines = [line.split() for line in render_report(report).splitlines()]
    assert ["2", "b", "0/2", "x", "2/2"] in lines
    assert ["Forfeits", "by", "c:", "time", "2"] in lines


def test_names_stay_plain_text_in_aligned_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    long_name = "long " * 30 + "name"
    lines = render_report(played(["[bold]:smile:", "棋士", long_name], Match(games=2))).splitlines()
    assert lines[4].startswith(f"   1  {'[bold]:smile:':<60}       4      4")
    assert lines[5].startswith(f"   2  棋士{' ' * 56}       2      4")
    assert lines[6].startswith(f"   3  {long_name}       0      4")


def test_a_knockout_shows_its_bracket_and_keeps_play_offs_out_of_the_table():
    report = played("abc", Match(format="knockout"), all_drawn)
    assert (report.games, report.playoff_games) == (10, 6)
    assert report.bracket[-1][0].winner == report.winner
    text = render_report(report)
    assert "a has a bye" in text
    assert f"won by {report.winner} (armageddon)" in text
    assert "leaves out 6 play-off games" in text


def test_a_decided_test_keeps_its_ratio_while_the_figures_go_on():
    report = played("ab", Match(games=100), sprt=Sprt(0, 100))
    assert report.sprt.verdict == "H1"
    assert report.sprt.pairs < report.statistics.p4 == 50
    assert report.sprt.upper <= report.sprt.llr < report.statistics.llr
    assert "H1 accepted" in render_report(report)


@pytest.mark.parametrize("stop_after", [0, 1, 3, None])
@pytest.mark.parametrize("outcome", [first_listed_wins, all_drawn, lambda _: ("*", Ending.ABORTED, None)])
@pytest.mark.parametrize("names", ["ab", "abcde"])
@pytest.mark.parametrize("format", ["round-robin", "gauntlet", "knockout", "swiss"])
def test_every_stage_of_every_format_gives_finite_json_and_text(format, names, outcome, stop_after):
    report = played(names, Match(format=format), outcome, Sprt() if len(names) == 2 else None, stop_after)
    # NaN and inf would be written as null, and so come back changed.
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report
    assert not {"None", "nan", "inf"} & {word.strip("+-") for word in render_report(report).split()}
