"""Whatever is done to a run's files, the PGN ends with each game once or the run is refused, and nothing is cut."""

import gzip
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arbiter.config.load import load_config
from arbiter.errors import InputError, RunError
from arbiter.reports.from_pgn import report_from_pgn
from arbiter.store import saved_run
from arbiter.store.database import Store
from arbiter.store.pgn_file import PgnFile
from arbiter.tournament.run import open_run
from tests.store.instant_runs import FOREIGN, assert_each_game_once, before, games_in, instant_config, play, stop
from tests.support.daemon import Daemon

RELEASED = Path(__file__).with_name("fixtures") / "store-1"
open_files_change = pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be removed there")


@pytest.fixture
def path(tmp_path):
    return instant_config(tmp_path)


@pytest.fixture
def pgn(tmp_path):
    return tmp_path / "match.pgn"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "match.sqlite"


def without_tags(text, names):
    return re.sub(rb"\[(%b) .*\n" % names, b"", text)


def without_second_game(text):
    first, _, *rest = text.split(b"[Event ")[1:]
    return b"[Event ".join([b"", first, *rest])


EDITS = {
    "emptied": lambda text: b"",
    "cut": lambda text: text[:-20],
    "renamed": lambda text: text.replace(b"Ann", b"Annabel"),
    "renamed to the same length": lambda text: text.replace(b"Ann", b"Amy"),
    "event renamed": lambda text: text.replace(b'"match"', b'"Final"'),
    "comments stripped": lambda text: re.sub(rb"\{[^}]*\}", b"", text),
    "a game removed": without_second_game,
    "a game removed, and cut": lambda text: without_second_game(text)[:-20],
    "a game blanked": lambda text: without_second_game(text).rjust(len(text)),
    "another's": lambda text: FOREIGN * 50,
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("when", ["in place", pytest.param("replaced", marks=open_files_change), "stopped", "finished"])
def test_an_edited_pgn_ends_with_each_game_once(path, pgn, store, edit, when):
    left = []

    def change():
        left.append(edit(pgn.read_bytes()))
        if when == "replaced":
            pgn.unlink()
        pgn.write_bytes(left[0])

    if when in ("stopped", "finished"):
        play(path, before_game=before(4 if when == "stopped" else 0, stop))
        change()
        assert play(path)
    else:
        assert play(path, before_game=before(4, change))
    assert_each_game_once(pgn, store, 6)
    assert pgn.read_bytes().startswith(left[0])


def test_a_pgn_emptied_after_the_last_game_is_written_anew(path, pgn, store):
    play(path)
    with open_run(load_config(path)):
        pgn.write_bytes(b"")
    assert_each_game_once(pgn, store, 6)


def test_a_pgn_emptied_while_it_is_written_anew_is_still_completed(path, pgn, store, monkeypatch):
    play(path)
    pgn.unlink()
    append = PgnFile.append

    def append_after_emptying(file, text):
        if '"1.3"' in text:
            monkeypatch.undo()
            pgn.write_bytes(b"")
        append(file, text)

    monkeypatch.setattr(PgnFile, "append", append_after_emptying)
    play(path)
    assert_each_game_once(pgn, store, 6)


def test_games_with_only_the_seven_tags_are_known(path, pgn, store):
    play(path)
    pgn.write_bytes(stripped := without_tags(pgn.read_bytes(), rb"Game\w+|RunId"))
    play(path)
    store.unlink()
    with pytest.raises(InputError, match="holds 6 games of this run"):
        play(path)
    assert pgn.read_bytes() == stripped


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda text: text * 2, "3 games of this run .the first is Round 1.1. more than once"),
        (lambda text: text[:-20] + b"\n\n" + FOREIGN, "Round 1.3 cut short"),
        (lambda text: text.replace(b"Ann", b"Amy")[:-20], "Round 1.3 cut short"),
        (gzip.compress, "packed"),
        (lambda text: text.decode().encode("utf-16"), "is packed or is not in UTF-8"),
    ],
)
def test_what_appending_cannot_mend_is_refused(path, pgn, store, edit, said):
    left = []

    def change():
        left.append(edit(pgn.read_bytes()))
        pgn.write_bytes(left[0])

    with pytest.raises(RunError, match=said):
        play(path, before_game=before(4, change))
    with pytest.raises(InputError, match=said):
        play(path)
    assert pgn.read_bytes() == left[0]
    pgn.rename(pgn.with_suffix(".old"))
    assert play(path)
    assert_each_game_once(pgn, store, 6)


@pytest.mark.parametrize("edit", [bytes, EDITS["renamed"], EDITS["event renamed"]])
def test_a_deleted_store_is_refused_until_fresh(path, pgn, store, edit):
    play(path)
    store.unlink()
    pgn.write_bytes(written := edit(pgn.read_bytes()))
    with pytest.raises(InputError, match=r"(?s)holds 6 games of this run.*match.sqlite lacks.*--fresh"):
        play(path, "match.games=8")
    assert (pgn.read_bytes(), store.exists()) == (written, False)
    assert play(path, fresh=True)
    assert_each_game_once(pgn, store, 6)


def with_book(folder, *lines):
    (folder / "book.pgn").write_text("".join(f"1. {line}\n" for line in lines), "utf-8")
    return "openings.file=book.pgn"


@pytest.mark.parametrize("resumed", [False, True])
@pytest.mark.parametrize("change", ["name=Other", "output.event=Final", "output.store=moved.sqlite", "book", "both"])
def test_a_lost_store_is_refused_after_a_change_that_keeps_the_run(path, pgn, store, change, resumed):
    settings = [with_book(path.parent, "e4", "d4", "c4", "a3")]
    play(path, *settings)
    if change in ("book", "both"):
        with_book(path.parent, "e4", "d4", "c4", "b3")
    settings += {"book": [], "both": ["name=Other"]}.get(change, [change])
    if "moved" in change:
        store = store.rename(store.with_stem("moved"))
    if resumed:
        assert play(path, *settings)
    store.unlink()
    with pytest.raises(InputError, match=r"(?s)holds 6 games of this run.*another name and another store"):
        play(path, *settings)
    assert len(games_in(pgn)) == 6
    assert play(path, *settings, "name=Third", "output.store=third.sqlite")
    assert len(games_in(pgn)) == 12


@pytest.mark.parametrize(("store_name", "first"), [("other", "e4"), ("match", "g3")])
def test_a_run_on_another_book_may_add_to_the_pgn(path, pgn, store, store_name, first):
    play(path, with_book(path.parent, "e4", "d4", "c4"))
    store.unlink()
    assert play(path, with_book(path.parent, first, "b3", "a3"), f"output.store={store_name}.sqlite")
    assert len(games_in(pgn)) == 12


@pytest.mark.parametrize(("change", "mixed"), [("players.Ann.time.depth=2", True), ("match.seed=2", False)])
def test_a_report_says_if_a_pgn_mixes_different_players_of_one_name(path, pgn, store, change, mixed):
    play(path)
    store.unlink()
    play(path, change)
    with pgn.open("rb") as file:
        report = report_from_pgn(file, pgn.name)
    assert (report.games, "mixed-runs" in [caution.kind for caution in report.cautions]) == (12, mixed)


def test_an_older_copy_of_the_store_is_refused(path, pgn, store):
    play(path, before_game=before(5, stop))
    older = store.read_bytes()
    play(path)
    store.write_bytes(older)
    with pytest.raises(InputError, match=r"2 games of this run \(the first is Round 1.5\)"):
        play(path)


@open_files_change
@pytest.mark.parametrize("pattern", ["match.sqlite", "match.sqlite*"])
def test_a_store_deleted_in_mid_run_is_written_anew(path, pgn, store, pattern):
    with pytest.raises(RunError, match=r"(?s)was deleted.*run again"):
        play(path, before_game=before(4, lambda: [file.unlink() for file in path.parent.glob(pattern)]))
    played = []
    assert play(path, before_game=played.append)
    assert played == [5, 6]
    assert_each_game_once(pgn, store, 6)


@open_files_change
def test_a_store_replaced_in_mid_run_is_copied_beside_the_new_file(path, pgn, store):
    with pytest.raises(RunError, match="All its games are in") as raised:
        play(path, before_game=before(4, lambda: (store.unlink(), store.write_bytes(b"mine"))))
    assert store.read_bytes() == b"mine"
    Path(re.search(r"are in (.*): to go on", str(raised.value))[1]).replace(store)
    assert play(path)
    assert_each_game_once(pgn, store, 6)


@pytest.mark.parametrize("difference", ["name=Other", "match.seed=2", "time.control=30"])
@pytest.mark.parametrize("fresh", [False, pytest.param(True, marks=open_files_change)])
def test_two_runs_share_a_pgn(path, pgn, store, difference, fresh):
    other = ("output.store=other.sqlite", difference)
    assert play(path, before_game=before(4, lambda: _in_thread(play, path, *other, fresh=fresh)))
    assert play(path, *other)
    assert play(path)
    assert len(games_in(pgn)) == 12
    for each in (store, store.with_stem("other")):
        assert_each_game_once(pgn, each, 6, shared=True)


def _in_thread(function, *arguments, **options):
    """A run cannot start inside another's event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(function, *arguments, **options).result()


def test_saving_and_resuming_read_no_game_back(path, monkeypatch):
    monkeypatch.setattr(Store, "origin", None)
    monkeypatch.setattr(Store, "record", None)
    rendered, render = [], saved_run.render
    monkeypatch.setattr(saved_run, "render", lambda *given: rendered.append(given[0].number) or render(*given))
    play(path, before_game=before(4, stop))
    assert play(path)
    assert rendered == [1, 2, 3, 4, 5, 6]


def test_a_file_gets_the_games_that_went_to_a_device(path, pgn, store):
    play(path, f"output.pgn={os.devnull}")
    play(path)
    assert_each_game_once(pgn, store, 6)


@pytest.mark.parametrize("sizes", [(1, 2), (1, 2, 3, 4), (1, 3, 6), (3, 5)])
@pytest.mark.parametrize("interrupted", [False, True])
def test_more_games_get_numbers_of_their_own(tmp_path, pgn, store, sizes, interrupted):
    for games in sizes:
        path = instant_config(tmp_path, games, names=("Ann", "Bob", "Cat"))
        if interrupted:
            play(path, before_game=before(3 * games - 1, stop))
        else:
            play(path)
    assert play(path)
    assert_each_game_once(pgn, store, 3 * sizes[-1])


def test_a_released_pgn_is_known_without_a_run_id(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    path, pgn = tmp_path / "run.toml", tmp_path / "run.pgn"
    play(path, before_game=lambda _: stop())
    written = pgn.read_bytes()
    assert [tags.get("RunId") for tags in games_in(pgn)] == [None, None]
    pgn.write_bytes(written.replace(b'[White "', b'[White "Dr '))
    assert play(path)
    assert_each_game_once(pgn, tmp_path / "run.sqlite", 4)
    pgn.write_bytes(written)
    (tmp_path / "run.sqlite").unlink()
    with pytest.raises(InputError, match="holds 2 games of this run"):
        play(path)
    assert play(path, "name=Another")


def test_the_daemon_refuses_a_match_whose_games_are_in_its_pgn_already(tmp_path, pgn, store):
    players = [{"name": name, "builtin": "random"} for name in ("Ann", "Bob")]
    config = {"players": players, "adjudication": {"max_moves": 3}, "output": {"pgn": str(pgn), "store": str(store)}}
    config["time"] = {"control": "60"}
    with Daemon(tmp_path / "data") as daemon:
        assert daemon.ended(daemon.request("POST", "/api/matches", json={"config": config}).json())["games"] == 2
        store.unlink()
        refused = daemon.request("POST", "/api/matches", json={"config": config})
    assert "holds 2 games of this run" in refused.text
    assert len(games_in(pgn)) == 2
