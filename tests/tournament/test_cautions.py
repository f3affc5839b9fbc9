"""Forfeits, changed programs and twins never pass for a measure of strength."""

import json
import random
import sqlite3
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest

import arbiter
from arbiter.cli.main import main
from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError, RunError
from arbiter.reports.from_store import report_from_store
from arbiter.store.database import Store
from arbiter.tournament.scoring.sprt_feed import SprtFeed
from tests.support.daemon import Daemon
from tests.support.matches import arbiter as command
from tests.support.matches import play_config, write_config

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the engines are shell scripts")

WIDE = {"elo1": 400, "alpha": 0.2, "beta": 0.2}  # Four won games decide it.
SCRIPT = """#!/bin/sh
while read -r line; do case "$line" in
uci) echo "option name EvalFile type string default none"; echo uciok;; isready) echo readyok;; quit) exit;;
position*moves*) move=e7e5;; position*) move=e2e4;;
go*) {on_go}
echo "bestmove $move";;
esac; done
"""


def engine(folder, name, on_go=":", **table):
    path = folder / name
    path.write_text(SCRIPT.format(on_go=on_go))
    path.chmod(0o755)
    return {"name": name, "command": str(path), "protocol": "uci", **table}


def match(folder, base, **tables):
    """Each game is drawn after one move, unless it is forfeited."""
    return write_config(folder, engine(folder, "dev", ": dev"), base, adjudication={"max_moves": 1}, **tables)


def stored(folder):
    with Store.read(folder / "match.sqlite") as store:
        return report_from_store(store)


def kinds(report):
    return [caution.kind for caution in report.cautions]


@pytest.mark.parametrize("pairs", [True, False])
@pytest.mark.parametrize(("streak", "verdict", "left_out"), [(9, "H1", 0), (10, None, 10), (13, None, 13)])
def test_a_verdict_waits_for_the_end_of_a_streak_in_any_order_of_finishing(pairs, streak, verdict, left_out):
    for seed in range(10):
        feed, places = SprtFeed(Sprt(**WIDE, pairs=pairs)), list(range(streak))
        random.Random(seed).shuffle(places)
        for place in places:
            feed.add(place, 2, forfeited=True)
            assert feed.status.verdict is None
        assert bool(feed.alarms) == (streak >= 10)
        feed.add(streak, 1, forfeited=False)
        assert (feed.status.verdict, feed.left_out) == (verdict, left_out)


def test_a_streak_is_noticed_while_an_earlier_game_is_under_way():
    feed = SprtFeed(Sprt())
    for place in range(1, 11):
        assert not feed.alarms
        feed.add(place, 2, forfeited=True)
    assert feed.alarms


@pytest.mark.parametrize("concurrency", [1, 3])
def test_an_sprt_stops_at_ten_forfeits_and_goes_on_without_them(tmp_path, concurrency):
    (tmp_path / "broken").touch()
    base = engine(tmp_path, "base", "[ -e broken ] && exit 1")
    config = match(tmp_path, base, sprt=WIDE, match={"games": 200, "concurrency": concurrency, "workers": 0})
    for least in (10, 11):
        with pytest.raises(RunError, match=r"(?s)10 games in a row.*base has forfeited.*run again to go on"):
            play_config(config)
        report = stored(tmp_path)
        assert (report.sprt.verdict, report.sprt.pairs) == (None, 0)
        assert report.games == least or concurrency > 1
    (tmp_path / "broken").unlink()
    play_config(config)
    assert (stored(tmp_path).sprt.verdict, kinds(stored(tmp_path))) == ("H0", ["forfeits", "forfeit-streak"])


def test_a_verdict_through_scattered_forfeits_says_so_everywhere(tmp_path, capsys):
    base = engine(tmp_path, "base", '[ "$move" = e7e5 ] && exit 1')
    config = match(tmp_path, base, sprt=WIDE, match={"games": 200}, expect={"sprt": "H1"})
    done = command("run", config)
    (verdict,) = (line for line in done.stdout.splitlines() if line.startswith("SPRT"))
    assert (done.returncode, "H1 accepted" in verdict, verdict.endswith("games forfeited")) == (1, True, True)
    assert "holds only through forfeits" in done.stdout
    for file in ("match.sqlite", "match.pgn"):
        assert main(["report", str(tmp_path / file), "--json"]) == 0
        cautions = json.loads(capsys.readouterr().out)["cautions"]
        assert ("forfeits", ["base"]) in [(each["kind"], each["players"]) for each in cautions]
    assert main(["report", str(tmp_path / "match.sqlite"), "--html", str(tmp_path / "page.html")]) == 0
    assert "H1 accepted, with" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("expect", "passed"),
    [
        ({"min_score": 0.7}, False),
        ({"min_elo": 50}, False),
        ({"player": "base", "max_score": 0.3}, False),
        ({"min_score": 0.7, "max_forfeits": 1}, False),
        ({"min_score": 0.7, "max_forfeits": 2}, True),
        ({"min_score": 0.5}, True),
    ],
)
def test_strength_must_hold_without_the_forfeits(tmp_path, expect, passed):
    base = engine(tmp_path, "base", '[ "$move" = e7e5 ] && exit 1')
    result = arbiter.run(arbiter.load_config(match(tmp_path, base, match={"games": 4}, expect=expect)))
    assert (result.passed, kinds(result.report)) == (passed, ["forfeits"])


@pytest.mark.parametrize(
    ("deed", "reuse", "workers", "games"),
    [
        ("cp base new; echo : >> new; mv new base", True, 0, 1),
        ("cp base new; echo : >> new; mv new base", False, 1, 1),
        ("echo 2 > net.nnue", False, 0, 1),
        ("rm base", False, 0, 1),
        ("echo exit > base; exit 1", True, 0, 0),
    ],
)
def test_a_changed_program_never_plays_and_never_forfeits(tmp_path, deed, reuse, workers, games):
    table = {"reuse": reuse, "options": {"EvalFile": "net.nnue"}}
    on_go = f"[ -e once ] || {{ touch once; {deed}; }}"
    (tmp_path / "net.nnue").write_text("1")
    config = match(tmp_path, engine(tmp_path, "base", on_go, **table), match={"games": 4, "workers": workers})
    with pytest.raises(
        RunError, match=r"(?s)(has changed|was deleted) during the run.*Put the old file back.*--replay base"
    ):
        play_config(config)
    (tmp_path / "net.nnue").write_text("1")
    engine(tmp_path, "base", on_go)
    assert len(play_config(config).records) == 4 - games
    assert stored(tmp_path).forfeits == {}


def test_a_new_date_stops_nothing_and_a_new_build_is_not_resumed(tmp_path):
    config = match(tmp_path, engine(tmp_path, "base", "touch base", reuse=False), match={"games": 3})
    assert len(play_config(config).records) == 3
    engine(tmp_path, "base")
    with pytest.raises(InputError, match="--fresh"):
        play_config(config)


@pytest.mark.parametrize(("table", "expected"), [({}, ["same-program"]), ({"time": {"control": "30"}}, [])])
def test_a_copy_with_the_same_settings_is_the_same_program(tmp_path, table, expected):
    config = match(tmp_path, engine(tmp_path, "dev.1", ": dev", **table))
    assert kinds(arbiter.run(arbiter.load_config(config)).report) == expected


def test_cautions_outlast_a_resume_and_are_found_again_in_a_store_without_them(tmp_path):
    twins = [{"name": name, "builtin": "search", "options": {"Seed": 1, "No": 1}} for name in "ab"]
    tables = {"time": {"depth": 1}, "adjudication": {"max_moves": 6}, "match": {"games": 2}}
    config = write_config(tmp_path, *(twin | {"strict_options": False} for twin in twins), **tables)
    play_config(config)
    assert "repeated-game" in play_config(config, "match.games=3").warnings
    assert kinds(stored(tmp_path)) == ["same-program", "option", "option", "repeated-game"]
    with closing(sqlite3.connect(tmp_path / "match.sqlite")) as connection, connection:
        connection.execute("DELETE FROM meta WHERE name = 'cautions'")
    assert kinds(stored(tmp_path)) == ["same-program", "repeated-game"]


def test_a_test_shows_cautions_keeps_games_on_request_and_never_advises_a_resume(tmp_path, capsys):
    config = match(tmp_path, engine(tmp_path, "base", "exit 1"), sprt=WIDE, match={"games": 2}, expect={"sprt": "H1"})
    assert main(["test", str(config), "--junit", str(tmp_path / "junit.xml")]) == 1
    assert "Caution: forfeits" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    assert "go on" not in capsys.readouterr().out
    config.write_text(config.read_text().replace("games = 2", "games = 20"))
    kept = ["--keep", str(tmp_path / "kept")]
    for flags, words in (([], "No game was saved"), (kept, "match.pgn"), (kept, "match-2.pgn")):
        assert main(["test", str(config), *flags]) == 3
        out = capsys.readouterr().out
        assert (words in out, "go on" in out) == (True, False)
    assert stored(tmp_path / "kept").games == 10
    assert not (tmp_path / "match.sqlite").exists()


def test_the_daemon_stops_and_shows_cautions_too(tmp_path):
    dev, rebuilt = engine(tmp_path, "dev"), engine(tmp_path, "new", 'echo : >> "$0"', reuse=False)
    with Daemon(tmp_path / "data") as daemon:
        ended = daemon.ended(daemon.submit(dev, engine(tmp_path, "base", "exit 1"), sprt=WIDE, match={"games": 40}))
        assert (ended["state"], ended["report"]["cautions"][0]["kind"]) == ("failed", "forfeits")
        assert "Caution: forfeits" in command("status", ended["id"], "--data", daemon.data).stdout
        ended = daemon.ended(daemon.submit(dev, rebuilt, match={"games": 4}, adjudication={"max_moves": 1}))
        assert (ended["games"] <= 1, "has changed" in ended["error"]) == (True, True)
