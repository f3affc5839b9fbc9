import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from arbiter.config.load import load_config
from arbiter.errors import InputError
from arbiter.reports.html import render_html
from arbiter.reports.text import render_report
from arbiter.store import pgn_rewrite
from arbiter.tournament import schedule
from arbiter.tournament.amending import Replays
from arbiter.tournament.run import open_run
from tests.release.facts import RELEASES
from tests.store.instant_runs import FOREIGN, games_in
from tests.support.matches import arbiter, play_config
from tests.support.needs import program
from tests.tournament.amending.fields import CONFIGS, Field, player


@pytest.fixture
def field(tmp_path):
    field = Field(tmp_path)
    field.run()
    return field


def listed(report):
    return [(each.kind, each.player, each.set_aside, each.restored) for each in report.amendments]


def format_of(store):
    with closing(sqlite3.connect(store)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_an_added_player_plays_only_its_pairings_on_the_same_openings(field):
    before, (game, *_) = field.pgn.read_bytes(), field.played
    assert field.run().amendments == ()
    assert format_of(field.store) == 1
    field.players.insert(1, player("N"))
    assert listed(field.run()) == [("added", "N", 0, 0)]
    assert sorted(each.white.name + each.black.name for each in field.played) == ["AN", "BN", "CN", "NA", "NB", "NC"]
    assert {each.opening.fen for each in field.played} == {game.opening.fen}
    assert field.pgn.read_bytes().startswith(before)
    assert format_of(field.store) == 2
    assert len(field.run().amendments) == 1
    assert not field.played


def test_a_withdrawn_player_leaves_and_returns_with_its_games(field):
    standings = field.stored_report().standings
    field["B"]["withdrawn"] = True
    report = field.run()
    assert (report.players, report.games, report.scheduled) == (("A", "C"), 2, 2)
    assert '"B"' not in field.pgn.read_text()
    del field["B"]["withdrawn"]
    report = field.run()
    assert listed(report) == [("withdrawn", "B", 4, 0), ("returned", "B", 0, 4)]
    assert (report.standings, field.played) == (standings, [])
    field.assert_pgn_agrees()
    assert not list(field.folder.glob("*.bak"))


def test_a_withdrawn_player_needs_no_program_and_may_not_return_changed(field):
    field.players[1] = {"name": "B", "command": "./gone", "withdrawn": True}
    field.run()
    field.players[1] = player("B", 7)
    with pytest.raises(InputError, match=r"(?s)players.B.options.seed: was 0, is now 7.*--replay B"):
        field.run()
    assert listed(field.run("B"))[1:] == [("returned", "B", 0, 0), ("replayed", "B", 4, 0)]
    assert (len(field.played), len(field.records()[1])) == (4, 4)


def test_a_gauntlet_keeps_its_challengers_when_one_is_withdrawn(tmp_path):
    field = Field(tmp_path, "ABCD", format="gauntlet", challengers=2)
    field.run()
    field["A"]["withdrawn"] = True
    report = field.run()
    assert listed(report) == [("withdrawn", "A", 4, 0)]
    assert (list(report.crosstable["B"]), field.played) == (["C", "D"], [])
    field["B"]["withdrawn"] = True
    with pytest.raises(InputError, match="needs a challenger who is not withdrawn"):
        field.run()


def test_a_repeated_command_goes_on_with_an_interrupted_replay(field):
    field["A"]["options"]["Seed"] = 1
    field.run("A", stop_after=3)
    report = field.run("A")
    assert (len(field.played), listed(report)) == (1, [("replayed", "A", 4, 0)])
    assert "goes on" in field.notes[0]
    assert listed(field.run("A"))[1:] == [("replayed", "A", 4, 0)]


def test_a_run_whose_games_are_all_set_aside_is_still_that_run(tmp_path):
    field = Field(tmp_path, "AB")
    field.run()
    field.run("A", stop_after=0)
    field.match["seed"] = 5
    with pytest.raises(InputError, match="seed: was"):
        field.run()
    del field.match["seed"]
    field.run()
    assert [game.number for game in field.played] == [3, 4]


def test_only_forfeits_are_replayed_and_every_report_says_so(tmp_path):
    field = Field(tmp_path)
    field.forfeits = lambda spec: spec.white.name == "C"
    assert field.run().forfeits
    field.forfeits = lambda spec: False
    report = field.run(forfeits=True)
    assert ([game.white.name for game in field.played], report.forfeits) == (["C", "C"], {})
    assert [caution.kind for caution in report.cautions] == ["same-program"]
    for text in (render_report(report), render_html(field.stored_report(), None)):
        assert re.search(r"Amended \d{4}-\d\d-\d\d: the forfeited games .*; 2 games set aside", text)
    assert len(field.run(forfeits=True).amendments) == 1


def test_a_player_without_games_may_be_mended_or_removed(field):
    field.players += [player("N"), player("O")]
    field.run(stop_after=0)
    field.players[3:] = [player("N", 1)]
    assert listed(field.run())[2:] == [("removed", "O", 0, 0), ("changed", "N", 0, 0)]


def test_a_report_counts_the_games_beyond_a_long_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_LONGEST_GAP", 3)
    field = Field(tmp_path, games=4)
    field.run()
    field.players.append(player("N"))
    field.run(stop_after=0)
    assert sum(row.games for row in field.stored_report().standings) == 24


def test_a_mended_book_must_suit_the_games_that_may_return(tmp_path):
    book = tmp_path / "book.epd"
    lines = [line for line in (CONFIGS / "books" / "classics.epd").read_text().splitlines() if "/" in line]
    field = Field(tmp_path)
    field.tables["openings"] = {"file": str(book)}
    book.write_text("\n".join(lines[:2]))
    field.run(stop_after=2)
    field[field.played[0].white.name]["withdrawn"] = True
    field.run(stop_after=0)
    book.write_text("\n".join(lines[1:3]))
    with pytest.raises(InputError, match="game 1 would now get another opening"):
        field.run()
    book.write_text("\n".join(lines[:3]))
    assert field.run().games == 2


@pytest.mark.parametrize("stripped", ["", "GameId|GameStartTime", "GameId|GameStartTime|RunId"])
def test_nothing_of_the_users_or_of_another_run_is_lost(field, tmp_path, stripped):
    other = Field(tmp_path / "other")
    other.tables |= {"name": "Other", "output": {"pgn": str(field.pgn), "store": str(other.store)}}
    own = re.sub(rf'\[({stripped}) ".*\n'.encode(), b"", field.pgn.read_bytes()).replace(b"{", b"{my note ")
    field.pgn.write_bytes(b"")
    other.run()
    theirs = field.pgn.read_bytes() + b"; a remark\n" + FOREIGN
    field.pgn.write_bytes(before := FOREIGN + b"\n" + own + theirs)
    field["A"]["withdrawn"] = True
    field.run()
    kept = b"".join(b"[Event " + game for game in own.split(b"[Event ")[1:] if b'"A"' not in game)
    assert field.pgn.read_bytes() == FOREIGN + b"\n" + kept + theirs
    assert [backup.read_bytes() for backup in tmp_path.glob("match.pgn.*.bak")] == [before]
    other.run()
    assert field.pgn.read_bytes().endswith(theirs)


def test_a_game_that_is_appended_during_the_rewriting_stays(field, monkeypatch):
    copy = pgn_rewrite._copy

    def copy_and_append(*arguments):
        monkeypatch.undo()
        copied = copy(*arguments)
        with field.pgn.open("ab") as file:
            file.write(FOREIGN)
        return copied

    monkeypatch.setattr(pgn_rewrite, "_copy", copy_and_append)
    field.run("A")
    assert field.pgn.read_bytes().count(FOREIGN) == 1
    field.assert_pgn_agrees()


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs a privilege there")
def test_a_linked_pgn_stays_linked_and_an_old_copy_is_put_right(field):
    old, target = field.pgn.read_bytes(), field.pgn.rename(field.folder / "public.pgn")
    field.pgn.symlink_to(target)
    target.chmod(0o640)
    field.run("A")
    target.write_bytes(old)
    field.run()
    assert (field.pgn.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)
    field.assert_pgn_agrees()


def test_refusals_name_the_way_on_and_change_nothing(field):
    before = field.pgn.read_bytes()
    with pytest.raises(InputError, match='no player is called "X"; there are A, B, C'):
        field.run("X")
    field["A"]["options"]["Seed"] = field["C"]["options"]["Seed"] = 1
    with pytest.raises(InputError, match="`arbiter run` --replay C"):
        field.run("A")
    field["B"]["name"] = "b"
    with pytest.raises(InputError, match="without B, keep each in the config, with withdrawn = true"):
        field.run("A", "C")
    assert (field.pgn.read_bytes(), format_of(field.store)) == (before, 1)


@pytest.mark.parametrize(
    ("match", "tables", "reason"),
    [
        ({"format": "swiss"}, {}, "a Swiss pairs"),
        ({"format": "knockout"}, {}, "a knockout pairs"),
        ({"order": {"like": "cutechess"}}, {}, "with match.order"),
        ({}, {"sprt": {"elo0": 0, "elo1": 5}}, "an SPRT's error rates"),
    ],
)
def test_other_formats_refuse_with_the_reason(tmp_path, match, tables, reason):
    field = Field(tmp_path, "AB", **match)
    field.tables |= tables
    field.run(stop_after=1)
    for keys, replayed, forfeits in (
        ({}, "A", False),
        ({}, "", True),
        ({"version": 1}, "", False),
        ({"withdrawn": True}, "", False),
    ):
        field.players[0] = player("A", **keys)
        with pytest.raises(InputError, match=reason):
            field.run(*replayed, forfeits=forfeits)


@pytest.mark.parametrize(("name", "reason"), [("self-play", "self-play has one"), ("tuning/tune", "a tune's values")])
def test_a_run_of_one_player_refuses(name, reason):
    program("toga2")
    config = load_config(CONFIGS / f"{name}.toml")
    with pytest.raises(InputError, match=reason), open_run(config, replays=Replays(forfeits=True)):
        pass


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize(("name", "added"), [("round-robin", 6), ("gauntlet", 3)])
def test_a_released_store_takes_a_new_player_and_loses_another(tmp_path, release, name, added):
    config = shutil.copytree(release / "runs", tmp_path / "runs") / f"{name}.toml"
    field, pgn = Field(tmp_path), config.with_suffix(".pgn")
    field.store, field.pgn, before = config.with_suffix(".sqlite"), pgn, pgn.read_bytes()
    half, stored = field.stored_report(), field.records()[0]
    config.write_text(config.read_text().replace('{ name = "b"', '{ name = "n", builtin = "random" }, { name = "b"'))
    assert len(play_config(config).records) == half.scheduled - half.games + added
    assert pgn.read_bytes().startswith(before)
    assert all(game in field.records()[0] for game in stored)
    assert not play_config(config, "players.b.withdrawn=true").records
    assert [row.name for row in field.stored_report().standings if row.games and row.name in "bn"] == ["n"]
    assert '"b"' not in pgn.read_text()
    field.assert_pgn_agrees()


@pytest.mark.soak
def test_the_example_as_its_comment_says(tmp_path):
    shutil.copytree(CONFIGS / "books", tmp_path / "books")
    config = shutil.copy(CONFIGS / "rating-list.toml", tmp_path)
    play_config(config)
    for flags in re.findall(r"arbiter run configs/rating-list.toml(.*)", (CONFIGS / "rating-list.toml").read_text()):
        finished = arbiter("run", config, "--json", *flags.split())
        assert finished.returncode == 0, finished.stderr
    amendments = json.loads(finished.stdout)["amendments"]
    assert [(each["kind"], each["set_aside"]) for each in amendments] == [
        ("added", 0),
        ("withdrawn", 6),
        ("replayed", 6),
    ]
    assert amendments[-1]["changed"] == ["time"]
    assert len(games_in(tmp_path / "rating-list.pgn")) == 6
    assert arbiter("export", tmp_path / "rating-list.sqlite", "--set-aside").stdout.count("[Event ") == 10


def test_a_withdrawal_with_nothing_left_to_play_corrects_the_broadcast(tmp_path):
    field, live = Field(tmp_path), tmp_path / "live.pgn"
    field.tables |= {"output": {"live_pgn": str(live)}, "adjudication": {"max_moves": 10}}
    play_config(field.write())
    assert len(games_in(live)) == 6
    field["B"]["withdrawn"] = True
    assert arbiter("run", field.write()).returncode == 0
    assert [{tags["White"], tags["Black"]} for tags in games_in(live)] == [{"A", "C"}] * 2
