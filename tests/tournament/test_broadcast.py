import errno
import os
import signal
import threading
from pathlib import Path

import pytest

from arbiter.config.load import load_config
from arbiter.errors import InputError
from arbiter.tournament.broadcast import live_file
from tests.support.daemon import Daemon
from tests.support.matches import eventually, mock, play_config, start_arbiter, write_config
from tests.support.replay import read_games

CONFIGS = Path(__file__).parents[2] / "configs"
LIVE = {"output": {"live_pgn": "live.pgn"}}
SCORE = "info depth 7 score cp 50"
MINE = '[Event "Club"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n'


def games_in(path):
    return read_games(path.read_text(encoding="utf-8")) if path.exists() else []


def test_the_example_ends_with_every_result(tmp_path):
    files = f"output.pgn='{tmp_path / 'all.pgn'}'", f"output.live_pgn='{tmp_path / 'new' / 'live.pgn'}'"
    for games in (2, 4):  # The second run resumes, and replaces the first one's file.
        play_config(CONFIGS / "broadcast.toml", *files, "time.depth=1", f"match.games={games}")
    live, saved = (
        [(game.headers["Round"], game.headers["Result"], list(game.mainline_moves())) for game in games_in(path)]
        for path in (tmp_path / "new" / "live.pgn", tmp_path / "all.pgn")
    )
    assert (live, len(live)) == (saved[::-1], 4)
    assert os.listdir(tmp_path / "new") == ["live.pgn"]


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGINT")
@pytest.mark.parametrize("workers", [0, 1])
def test_a_game_under_way_has_clocks_and_scores_from_whites_side(tmp_path, workers):
    players = mock("A", say=SCORE, moves="g1f3", do="hang", at=1), mock("B", say=SCORE, moves="c7c5")
    tables = {"openings": {"moves": "e4"}, "match": {"workers": workers}, "time": {"control": "600"}}
    with start_arbiter("run", write_config(tmp_path, *players, **LIVE, **tables)) as run:
        try:
            (game,) = eventually(lambda: [x for x in games_in(tmp_path / "live.pgn") if x.end().ply() == 2])
        finally:
            run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    assert (game.headers["Result"], game.headers["Opening"]) == ("*", "Sicilian Defense")
    assert "Termination" not in game.headers
    assert (game.end().eval().white().score(), game.end().eval_depth()) == (-50, 7)
    assert 500 < game.end().clock() <= 600
    assert games_in(tmp_path / "live.pgn") == []


def test_the_daemon_hides_the_scores_of_a_seats_game_until_it_ends(tmp_path):
    path = tmp_path / "live.pgn"
    with Daemon(tmp_path / "data") as daemon:
        players = {"name": "Ann", "human": True}, mock("B", say=SCORE, moves="c7c5")
        match = daemon.submit(*players, output={"live_pgn": str(path)})
        (seat,), route = daemon.seats(match), f"/api/matches/{match['id']}/live.pgn"
        seat.do("ready")
        seat.until(phase="playing")
        seat.move("e4")
        text = eventually(lambda: "c5" in (text := daemon.request("GET", route, "spectator").text) and text)
        assert "[%clk" in text
        assert "[%eval" not in text
        eventually(lambda: path.exists() and path.read_text(encoding="utf-8") == text)
        assert daemon.request("GET", route, seat.token).status_code == 403
        seat.do("resign")
        daemon.ended(match)
        text = daemon.request("GET", route, "spectator").text
    assert '[Result "0-1"]' in text
    assert "[%eval -0.50,7]" in text
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    "name", ["match.pgn", "match.sqlite", "match.sqlite-wal", "match.toml", "mine.pgn", "notes", "."]
)
def test_no_other_file_may_be_named(tmp_path, name):
    (tmp_path / "mine.pgn").write_text(MINE, encoding="utf-8")
    (tmp_path / "notes").write_text("Buy milk", encoding="utf-8")
    with pytest.raises(InputError, match=r"output\.live_pgn"):
        load_config(write_config(tmp_path, mock("A"), mock("B"), output={"live_pgn": name}))


def short_match(folder, **options):
    players = [{"name": name, "builtin": "random"} for name in "AB"]
    return play_config(write_config(folder, *players, match={"games": 2, "workers": 0}, **LIVE), **options)


def test_games_that_somebody_adds_to_the_file_are_kept(tmp_path, monkeypatch):
    write, path = live_file.LiveFile.write, tmp_path / "live.pgn"

    def write_and_add(*arguments):
        fault = write(*arguments)
        if fault is None:
            path.write_text(path.read_text(encoding="utf-8") + MINE, encoding="utf-8")
        return fault

    monkeypatch.setattr(live_file.LiveFile, "write", write_and_add)
    assert "live-pgn" in short_match(tmp_path).warnings
    assert path.read_text(encoding="utf-8").endswith(MINE)


@pytest.mark.parametrize("disk", ["full", "hung"])
def test_a_bad_disk_costs_no_game(tmp_path, monkeypatch, disk):
    released = threading.Event()

    def failing(*_):
        if disk == "hung":
            released.wait(120)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(live_file, "open", failing, raising=False)
    if disk == "hung":
        monkeypatch.setattr(live_file, "LAST_WRITE_S", 0.1)
    try:
        played = short_match(tmp_path)
    finally:
        released.set()
    assert (len(played.records), played.warnings.count("live-pgn")) == (2, 1)
