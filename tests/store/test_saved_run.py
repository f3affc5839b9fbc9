"""The store and the PGN, kept in step through crashes and changes."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from arbiter.config.load import load_config
from arbiter.errors import InputError, RunError
from arbiter.play.spec import GameKey
from arbiter.rules.outcome import Ending
from arbiter.store.database import FORMAT_VERSION, Store
from arbiter.store.saved_run import open_saved_run
from arbiter.store.summary import summarize
from tests.formats.test_pgn_writer import MATE
from tests.support.matches import ARBITER, mock, play_config, write_config
from tests.support.needs import program
from tests.support.replay import read_games

FIXTURES = Path(__file__).with_name("fixtures")
GAMES = [replace(MATE, key=GameKey(pair=pair), number=pair + 1) for pair in range(3)]
FOREIGN = '[Event "Mine"]\n[White "me"]\n\n1. e4 {good} *\n'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "engine.py").write_text("# version 1")
    first = {"name": "A", "command": [mock("A")["command"][0], "engine.py"], "options": {"Hash": 16}}
    return write_config(tmp_path, first, {"name": "B", "builtin": "random"}, match={"games": 6})


def save(path, games=(), *overrides, **options):
    with open_saved_run(load_config(path, overrides), "book", **options) as saved:
        for game in games:
            saved.save([(game, summarize(game))])
    return saved


def crash_after_committing(path, game):
    """The game is in the store, and nothing of it is in the PGN."""
    with Store.open(str(path.with_suffix(".sqlite"))) as store:
        store.save([(game, summarize(game))])


def rounds(path):
    return [game.headers["Round"] for game in read_games(path.with_suffix(".pgn").read_text())]


def test_a_game_comes_back_whole(path):
    save(path, GAMES[::-1])
    with Store.read(path.with_suffix(".sqlite")) as store:
        assert list(store.records()) == GAMES
        assert list(store.summaries()) == [summarize(game) for game in GAMES]
        assert (store.result_of(GAMES[1].key), store.result_of(GameKey(9))) == ("0-1", None)
        assert store.config() == load_config(path)


def test_a_pgn_torn_at_any_byte_is_completed(path):
    pgn, store = path.with_suffix(".pgn"), path.with_suffix(".sqlite")
    save(path, GAMES[:1])
    start = pgn.stat().st_size
    crash_after_committing(path, GAMES[1])
    crashed = store.read_bytes()
    save(path)
    whole = pgn.read_bytes()
    assert rounds(path) == ["1.1", "1.2"]
    config = load_config(path)
    for cut in range(start, len(whole) + 1):
        store.write_bytes(crashed)
        pgn.write_bytes(whole[:cut])
        with open_saved_run(config, "book"):
            assert pgn.read_bytes().rstrip() == whole.rstrip(), cut


def test_bytes_that_are_not_ours_are_never_cut(path):
    pgn = path.with_suffix(".pgn")
    pgn.write_text(FOREIGN)
    save(path, GAMES[:1])
    crash_after_committing(path, GAMES[1])
    before = pgn.read_text() + FOREIGN
    pgn.write_text(before)
    save(path, GAMES[2:])
    assert pgn.read_text().startswith(before)
    assert rounds(path) == ["?", "1.1", "?", "1.2", "1.3"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "",
        lambda text: text[:500],
        lambda text: text.replace("\n", "\r\n"),
        lambda text: FOREIGN + "\n" + text,
    ],
    ids=["emptied", "cut", "crlf", "prefixed"],
)
def test_a_pgn_that_was_changed_ends_with_each_game_once(path, change):
    pgn = path.with_suffix(".pgn")
    save(path, GAMES)
    pgn.write_bytes(change(pgn.read_text()).encode())
    save(path)
    assert [name for name in rounds(path) if name != "?"] == ["1.1", "1.2", "1.3"]


@pytest.mark.parametrize("name", ['a"] 1-0 {', "b [Event "])
def test_a_name_that_looks_like_pgn_does_not_hide_a_game(path, name):
    pgn = path.with_suffix(".pgn")
    save(path, [replace(game, white=replace(game.white, name=name)) for game in GAMES])
    changed = b"\n" + pgn.read_bytes()
    pgn.write_bytes(changed)
    save(path)
    assert pgn.read_bytes() == changed


def test_a_new_pgn_file_gets_all_games(path):
    save(path, GAMES)
    save(path, (), "output.store=match.sqlite", "output.pgn=new/other.pgn")
    assert len(read_games((path.parent / "new/other.pgn").read_text())) == 3


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("time.control=30", "players.A.time: was 60, is now 30"),
        ("players.A.options.Hash=32", "players.A.options.hash: was 16, is now 32"),
        ("players.B.builtin=search", "players.B.builtin: was random, is now search"),
        ("players.B.name=C", "players: was A, B, is now A, C"),
        ("match.seed=5", "match.seed: was not set, is now 5"),
        ("match.games=4", "match.games: was 6, is now 4"),
        ("rules.draws=fide", "rules.draws: was not set, is now fide"),
        ("adjudication.resign={}", "adjudication.resign: was not set, is now on"),
        ("sprt={}", "sprt: was not set, is now on"),
    ],
)
def test_a_changed_run_is_refused_with_the_difference(path, override, said):
    save(path, GAMES)
    with pytest.raises(InputError, match="--fresh") as raised:
        save(path, (), override)
    assert said in str(raised.value)


def test_a_changed_engine_or_book_is_refused(path):
    save(path, GAMES)
    with pytest.raises(InputError, match="the openings' content"), open_saved_run(load_config(path), "another"):
        pass
    (path.parent / "engine.py").write_text("# version 2")
    with pytest.raises(InputError, match=r"players\.A\.arguments: was sha256"):
        save(path)


def test_what_may_change(path, tmp_path):
    save(path, GAMES[:2])
    moved = shutil.copytree(tmp_path, tmp_path / "moved") / path.name
    changes = ("match.games=100", "match.concurrency=8", "output.comments=none", "name=New", "time.control=1:00")
    save(moved, GAMES[2:], *changes)
    assert rounds(moved) == ["1.1", "1.2", "1.3"]


def test_fresh_deletes_nothing(path):
    save(path, GAMES)
    first = save(path, GAMES[:2], "time.control=30", fresh=True).set_aside
    second = save(path, GAMES[:1], fresh=True).set_aside
    for (store_path, _), count in ((first, 3), (second, 2)):
        with Store.read(store_path) as store:
            assert store.count() == len(rounds(Path(store_path))) == count
    assert rounds(path) == ["1.1"]


@pytest.mark.parametrize("fresh", [False, True])
def test_a_second_writer_is_refused(path, fresh):
    with open_saved_run(load_config(path), "book"), pytest.raises(InputError, match="another arbiter is using"):
        save(path, fresh=fresh)


def test_a_damaged_game_is_named(path):
    save(path, GAMES)
    with closing(sqlite3.connect(path.with_suffix(".sqlite"))) as connection, connection:
        connection.execute("UPDATE records SET record = x'0102' WHERE id = 2")
    with Store.read(path.with_suffix(".sqlite")) as store, pytest.raises(RunError, match="game 2 is damaged"):
        list(store.records())


@pytest.mark.skipif(sys.platform == "win32", reason="folders there have no mode")
def test_a_store_in_a_read_only_folder_is_reported_on(tmp_path):
    store = shutil.copy(FIXTURES / "store-1/run.sqlite", tmp_path)
    with Store.open(store) as opened:
        games = opened.count()
    # Root writes anywhere, unless it gives that up.
    as_a_user = [] if os.geteuid() else [program("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-all"]
    tmp_path.chmod(0o555)
    try:
        report = subprocess.run([*as_a_user, *ARBITER, "report", store, "--json"], capture_output=True, check=True)
    finally:
        tmp_path.chmod(0o755)
    assert json.loads(report.stdout)["games"] == games > 0


def test_a_newer_store_is_refused(path):
    save(path, GAMES)
    with closing(sqlite3.connect(path.with_suffix(".sqlite"))) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(InputError, match="upgrade Chess Arbiter"):
        save(path)


def test_other_files_are_refused_and_left_alone(path):
    store = path.with_suffix(".sqlite")
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    for content, message in ((store.read_bytes(), "another program's database"), (b"x" * 999, "is not a store")):
        store.write_bytes(content)
        with pytest.raises(InputError, match=message):
            save(path)
        assert store.read_bytes() == content


def test_a_store_of_format_1_opens_whole_and_resumes(tmp_path):
    """Every release must pass this with the fixture as it is."""
    shutil.copytree(FIXTURES / "store-1", tmp_path, dirs_exist_ok=True)
    with Store.read(tmp_path / "run.sqlite") as store:
        records = list(store.records())
        assert [summarize(record) for record in records] == list(store.summaries())
        assert store.config().adjudication.max_moves == 6
    assert [record.outcome.ending for record in records] == [Ending.MOVE_LIMIT, Ending.DISCONNECT]
    assert records[0].moves[2].info.score is not None
    assert (records[1].incident.exit_status, records[1].incident.stderr) == (7, "out of cheese\n")
    assert [record.number for record in play_config(tmp_path / "run.toml").records] == [3, 4]
    assert rounds(tmp_path / "run.toml") == ["1.1", "1.2", "1.3", "1.4"]
