"""`arbiter-engine`, the daemon and the stand-ins on Windows Python."""

import shutil
import signal
from contextlib import closing

import chess
import pytest

from tests.support import daemon, gui
from tests.support.gui import moves_of, read_games
from tests.support.matches import write_config
from tests.support.wine import spelled


def test_a_renamed_launcher_plays_uci_as_arena_asks(wine, folder, monkeypatch):
    shutil.copy(wine.scripts / "arbiter-engine.exe", folder / "My Rival.exe")
    gui.write_gui_config(folder, wine.mock("fool", "xboard", moves="e7e5,d8h4")).rename(folder / "My Rival.toml")
    monkeypatch.setattr(gui, "ENGINE", wine.command(folder / "My Rival.exe"))
    with closing(gui.Gui(folder.parent, line_end="\r\n")) as arena:
        arena.until("uciok", "xboard", "uci")
        arena.ready("ucinewgame")
        assert arena.best("f2f3") == "e7e5"
        assert arena.best("f2f3 e7e5 g2g4") == "d8h4"
        assert arena.quit() == (0, "")
    (game,) = read_games(folder / "games.pgn")
    assert (moves_of(game), game.headers["Result"]) == ("f2f3 e7e5 g2g4 d8h4", "0-1")


def test_the_launcher_plays_xboard_and_saves_the_game_when_its_input_ends(wine, folder, monkeypatch):
    config = gui.write_gui_config(folder, {"builtin": "random"})
    monkeypatch.setattr(gui, "ENGINE", wine.launcher("arbiter-engine"))
    board = chess.Board()
    with closing(gui.Gui(folder, spelled(config), line_end="\r\n")) as winboard:
        winboard.ping("xboard", "protover 2", "new", "level 0 5 0")
        for _ in range(2):
            board.push(move := next(iter(board.legal_moves)))
            board.push_uci(winboard.until("move ", f"usermove {move}")[-1].split()[1])
        winboard.process.stdin.close()
        assert winboard.ended() == (0, "")
    (game,) = read_games(folder / "games.pgn")
    assert game.end().board() == board


def test_the_daemon_plays_a_submitted_match(wine, folder, monkeypatch):
    piped = ["bash", "-c", 'exec "$@" </dev/null 2> >(cat >&2)', "-"]  # Python under Wine cannot log to a file.
    monkeypatch.setattr(daemon, "ARBITER", [*piped, *wine.python(), "-m", "arbiter"])
    players = [{"name": name, "builtin": "random"} for name in "ab"]
    config = write_config(folder, *players, match={"games": 2})
    with daemon.Daemon(folder.parent / "my data") as served:
        done = wine.arbiter("submit", spelled(config), "--wait", "--data", spelled(served.data))
        assert done.returncode == 0, done.stderr
        assert served.match({"id": 1})["state"] == "finished"
        assert served.stop(signal.SIGINT) == 0  # Wine makes it a Ctrl-C.
    assert [len(read_games(path)) for path in served.data.rglob("*.pgn")] == [2]


@pytest.mark.parametrize(
    ("peer", "flags"),
    [
        ("cutechess", ["-games", "2", "-pgnout", r".\my games.pgn"]),
        ("fastchess", ["-rounds", "1", "-concurrency", "2", "-force-concurrency", "-pgnout", r"file=.\my games.pgn"]),
    ],
)
def test_a_stand_in_plays_a_match(wine, folder, peer, flags):
    python, script, *_ = wine.mock("")["command"]
    (folder / "my engines").mkdir()
    (folder / "my engines" / "mock.bat").write_text(f'@"{python}" "{script}" uci\r\n', encoding="utf-8")
    engines = [word for name in "ab" for word in ("-engine", f"name={name}", "cmd=mock.bat", "dir=my engines")]
    each = ["-each", "proto=uci", "tc=60", "-maxmoves", "5"]
    done = wine.run(wine.launcher(f"arbiter-{peer}"), *engines, *each, *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(b"Finished game") == 2
    assert [game.headers["Result"] for game in read_games(folder / "my games.pgn")] == ["1/2-1/2"] * 2
