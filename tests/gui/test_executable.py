"""What GUIs are documented to send, and how the executable finds its config."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.gui import ENGINE, moves_of, private_environment, read_games
from tests.support.matches import MOCK, eventually, is_running, lines_of, mock

UCI_WORDS = ("id ", "option ", "uciok", "readyok", "info ", "bestmove ")


def piped(folder, text, *arguments):
    return subprocess.run(
        [*ENGINE, *arguments], input=text, cwd=folder, env=private_environment(folder), capture_output=True, text=True
    )


def test_arena_detects_uci_after_xboard_and_plays_from_its_own_book(start, saved):
    gui = start(mock("foe", moves="a7a6"), line_end="\r\n")
    gui.until("uciok", "xboard", "uci")
    gui.ready("setoption name Arbiter Config value <empty>", "setoption name Hash value 32")
    gui.ready("ucinewgame")
    assert gui.best("e2e4 e7e5 g1f3 b8c6 f1b5") == "a7a6"
    assert [moves_of(game) for game in saved(gui)] == ["e2e4 e7e5 g1f3 b8c6 f1b5 a7a6"]
    assert all(line.startswith(UCI_WORDS) for line in gui.heard)


def test_arena_as_winboard_2_unloads_a_thinking_engine(start):
    gui = start({"builtin": "search"}, line_end="\r\n")
    gui.until("feature done=1", "xboard", "protover 2")
    gui.send("accepted ping", "new", "random", "level 0 600 0", "post", "hard", "easy", "usermove e2e4", "?", "force")
    assert gui.quit() == (0, "")
    assert not any(line.startswith(("Error", "Illegal")) for line in gui.heard)


@pytest.mark.parametrize("settles_on", ["uci", "xboard"])
def test_scid_greets_in_both_protocols_and_analyses_in_either(start, settles_on):
    gui = start({"builtin": "search"})
    gui.until("feature done=1", "uci", "xboard", "protover 2")
    if settles_on == "uci":
        gui.ready("ucinewgame")
        gui.until("info depth 1", "position startpos moves e2e4", "go infinite")
        assert gui.until("bestmove", "stop")[-1] != "bestmove 0000"
    else:
        fen = "6k1/5ppp/8/8/8/8/8/R3K3 b - - 0 1"
        assert gui.until("1 ", f"setboard {fen}", "force", "g8h8", "analyze")[-1].split()[4] == "a1a8"
        gui.ping("exit")


def test_pychess_detects_both_protocols_through_a_closed_pipe(tmp_path):
    uci, xboard = piped(tmp_path, "uci\nquit\n"), piped(tmp_path, "xboard\nprotover 2\nquit\n")
    assert (uci.returncode, uci.stderr, uci.stdout.splitlines()[-1]) == (0, "", "uciok")
    assert (xboard.returncode, xboard.stderr, xboard.stdout.splitlines()[-1]) == (0, "", "feature done=1")
    assert all(line.startswith("feature ") for line in xboard.stdout.splitlines())


def test_pychess_plays_with_its_own_spelling(start, saved):
    gui = start(mock("foe", moves="e7e5"))
    gui.ping("xboard", "protover 2", "setboard 8/8/8/8/8/8/8/8 w - - 0 1", "new", "level 0 1:5 3", "usermove e2e4")
    gui.send("result 0-1 {?}")
    assert [(game.headers["Result"], game.headers["TimeControl"]) for game in saved(gui)] == [("0-1", "65+3")]


def test_with_no_config_it_plays_the_built_in_engine_and_saves_among_the_users_data(tmp_path):
    done = piped(tmp_path, "\ufeffuci\n\x00 junk\nposition startpos moves e2e4\ngo depth 1")
    assert done.stdout.splitlines()[-1].startswith("bestmove")
    (game,) = read_games(tmp_path / "home/chess-arbiter/games.pgn")
    assert (game.headers["Black"], game.headers["PlyCount"]) == ("Chess Arbiter search", "2")


@pytest.mark.parametrize("way", ["argument", "variable", "user folder", "option"])
def test_ways_to_name_a_config(start, tmp_path, way):
    path = tmp_path / "home/chess-arbiter" / ("arbiter-engine.toml" if way == "user folder" else "my foe.toml")
    path.parent.mkdir(parents=True)
    path.write_text(f"[[players]]\ncommand = ['{sys.executable}', '{MOCK}', 'uci', 'moves=h7h5']", encoding="utf-8")
    gui = start(
        arguments=[path] * (way == "argument"),
        environment={"ARBITER_ENGINE_CONFIG": str(path)} if way == "variable" else None,
    )
    gui.ready("uci", f"setoption name Arbiter Config value {path}" if way == "option" else "")
    assert gui.best("e2e4") == "h7h5"
    gui.quit()
    assert len(read_games(path.with_suffix(".pgn"))) == 1


def test_options_choose_the_opponent_the_name_and_the_file(start, tmp_path):
    gui = start(mock("one", moves="a7a5"), mock("two", moves="h7h5"))
    assert "option name Arbiter Opponent type combo default one var one var two" in gui.ready("uci")
    for name, value in (("Opponent", "two"), ("Player", "Zoë"), ("PGN", tmp_path / "new folder/mine.pgn")):
        gui.send(f"setoption name Arbiter {name} value {value}")
    assert gui.best("e2e4") == "h7h5"
    gui.quit()
    (game,) = read_games(tmp_path / "new folder/mine.pgn")
    assert (game.headers["White"], game.headers["Black"]) == ("Zoë", "two")


def test_a_bad_config_is_told_in_the_gui_and_by_the_exit_status(start):
    gui = start({"builtin": "search", "ponders": True})
    assert gui.ready("uci")[-1] == "uciok"
    assert gui.best("e2e4") == "0000"
    assert "players.0.ponders" in gui.heard[-2]
    status, error = gui.quit()
    assert (status, "players.0.ponders" in error) == (2, True)


def test_an_opponent_that_does_not_start_is_named(start, saved):
    gui = start({"name": "foe", "command": [sys.executable, "-c", "exit(3)"]})
    assert gui.ready("uci")[-1] == "uciok"
    assert gui.best("e2e4") == "0000"
    assert gui.heard[-2] == "info string foe exited with status 3"
    assert saved(gui) == []


def test_a_game_that_cannot_be_saved_goes_to_the_usual_file(start, tmp_path):
    (tmp_path / "file").touch()
    gui = start(mock("foe"), output={"pgn": "file/games.pgn"})
    gui.best("e2e4")
    assert "the game is in" in gui.ready("ucinewgame")[0]
    assert len(read_games(tmp_path / "home/chess-arbiter/games.pgn")) == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
def test_sigint_is_ignored_and_sigterm_saves_the_game(start, tmp_path):
    gui = start(mock("foe", pids=tmp_path / "pids"))
    gui.best("e2e4")
    gui.process.send_signal(signal.SIGINT)
    gui.ready()
    gui.process.terminate()
    assert gui.ended() == (0, "")
    assert len(read_games(tmp_path / "games.pgn")) == 1
    eventually(lambda: not any(map(is_running, lines_of(tmp_path / "pids"))))


def test_it_imports_nothing_heavy():
    code = "import sys, arbiter.cli.engine, arbiter.gui.backend_switch; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "arbiter.gui.casual" in modules
    assert not {"cyclopts", "rich", "structlog", "starlette", "asyncio"} & set(modules)


def test_a_config_that_names_arbiter_engine_itself_does_not_nest_for_ever(start):
    gui = start({"name": "me", "command": ENGINE}, environment={"ARBITER_ENGINE_NESTING": "++"})
    assert gui.best("e2e4") == "0000"
    assert gui.heard[-2] == "info string me exited with status 2"


def test_an_overlong_game_is_refused(start):
    gui = start(mock("foe"))
    assert gui.best("g1f3 g8f6 f3g1 f6g8 " * 501) == "0000"
    assert "at most 2000 plies" in gui.heard[0]
