"""An SPRT without `match.games` is scheduled for a million games, a number that no reader should see."""

from arbiter.cli.output.match_text import match_line
from tests.support.matches import arbiter, write_config

PLAYERS = {"name": "s", "builtin": "search", "time": {"depth": 1}}, {"name": "r", "builtin": "random"}


def test_the_console_and_the_reports_name_no_total(tmp_path):
    config = write_config(tmp_path, *PLAYERS, sprt={"elo1": 200})
    done = arbiter("run", config, "--set", "match.games=")
    assert arbiter("report", "match.sqlite", "--html", "r.html", cwd=tmp_path).returncode == 0
    assert ("Game 1: s vs r" in done.stdout, "accepted" in done.stdout) == (True, True)
    assert "1000000" not in done.stdout
    assert "1,000,000" not in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_status_gives_the_estimate():
    match = {"id": 1, "name": "t", "state": "running", "games": 40, "scheduled": 10**6, "open_ended": True}
    match |= {"playing": 0, "time_left_s": None, "passed": None}
    assert match_line(match | {"expected_games": 900}).endswith("running, 40 of about 900 games")
    assert match_line(match | {"expected_games": None}).endswith("running, 40 games")
