"""Whole games under programs that we did not write."""

import os
import re
import shlex
import subprocess
from random import Random

import chess
import chess.engine
import pytest

from tests.support.gui import ENGINE, moves_of, private_environment, read_games, write_gui_config
from tests.support.needs import program

pytestmark = pytest.mark.soak

BOTH = ["uci", "xboard"]


def open_client(folder, protocol):
    popen = getattr(chess.engine.SimpleEngine, f"popen_{protocol}")
    return popen(ENGINE, cwd=folder, env=private_environment(folder), timeout=60)


@pytest.mark.parametrize("opponent", BOTH)
@pytest.mark.parametrize("protocol", BOTH)
def test_python_chess_plays_a_whole_game(tmp_path, protocol, opponent):
    write_gui_config(tmp_path, {"builtin": "search", "protocol": opponent}, match={"seed": 1})
    board, dice = chess.Board(), Random(1)
    with open_client(tmp_path, protocol) as engine:
        while not board.is_game_over():
            board.push(dice.choice(sorted(board.legal_moves, key=chess.Move.uci)))
            played = engine.play(board, chess.engine.Limit(depth=2), info=chess.engine.INFO_ALL)
            assert played.info["pv"][0] == played.move
            board.push(played.move)
        engine.quit()
    (game,) = read_games(tmp_path / "games.pgn")
    assert (game.headers["Result"], game.end().board()) == ("0-1", board)


@pytest.mark.parametrize("protocol", BOTH)
def test_python_chess_lets_it_play_both_sides_of_one_game(tmp_path, protocol):
    write_gui_config(tmp_path, {"builtin": "random"})
    board = chess.Board()
    with open_client(tmp_path, protocol) as engine:
        for _ in range(3):
            board.push(engine.play(board, chess.engine.Limit(time=0.05)).move)
        engine.quit()
    (game,) = read_games(tmp_path / "games.pgn")
    assert (game.headers["White"], game.headers["Black"], game.end().board()) == ("random", "random", board)


@pytest.mark.parametrize("flags", [[], ["-fUCI"]])
def test_xboard_plays_two_games(tmp_path, flags):
    write_gui_config(tmp_path, {"builtin": "random"})
    launcher = tmp_path / "engine"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(ENGINE)} "$@"\n', encoding="utf-8")
    launcher.chmod(0o755)
    path = os.pathsep.join([os.environ["PATH"], os.path.dirname(program("polyglot"))])
    settings = "-noGUI -mg 2 -tc 5 -inc 0 -depth 3 -xponder -sgf xboard.pgn -matchPause 10 -popupExitMessage false"
    done = subprocess.run(
        [
            *(program("xvfb-run"), "-a", program("xboard"), "-fcp", launcher, *flags, "-scp", program("fairymax")),
            *(*settings.split(), "-saveSettingsOnExit", "false", "-soundMove", ""),
            *("-secondComputerString", ""),  # Fairy-Max may crash on `computer` before its first move.
        ],
        cwd=tmp_path,
        env=private_environment(tmp_path) | {"HOME": str(tmp_path), "PATH": path},
        capture_output=True,
        text=True,
    )
    assert re.search(r"final score \d-\d-\d", done.stderr), done.stderr
    theirs, ours = read_games(tmp_path / "xboard.pgn"), read_games(tmp_path / "games.pgn")
    assert len(theirs) == len(ours) == 2
    for their_game, our_game in zip(theirs, ours, strict=True):
        assert not re.search("(?i)false|illegal|forfeit|time", " ".join(their_game.end().comments))
        if flags and our_game.headers["Result"] == "*":  # UCI does not carry the move that ends the game.
            assert moves_of(their_game).rpartition(" ")[0] == moves_of(our_game)
        else:
            assert moves_of(their_game) == moves_of(our_game)
            assert their_game.headers["Result"] == our_game.headers["Result"]
