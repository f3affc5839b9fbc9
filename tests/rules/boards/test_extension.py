"""What only the compiled board has: perft, its refusals, and the choice of it."""

import os
import subprocess
import sys

import chess
import pytest

from arbiter.rules.variant import CHESS960, STANDARD
from arbiter.version import __version__
from tests.support.boards import STARTS, use_board


@pytest.fixture
def core_of(monkeypatch):
    use_board("compiled", monkeypatch)
    from arbiter.rules.boards.compiled import core_of

    return core_of


# Stockfish's `go perft` gives these numbers.
@pytest.mark.parametrize(
    ("variant", "fen", "depth", "lines"),
    [
        (STANDARD, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 4, 197_281),
        (STANDARD, "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R w KQkq - 0 1", 4, 764_007),
        (STANDARD, "r3k2r/6K1/8/8/8/8/8/8 w kq - 0 1", 5, 30_758),
        (STANDARD, "4k3/p1p1p1p1/8/1P1P1P1P/p1p1p1p1/8/1P1P1P1P/4K3 w - - 0 1", 5, 1_247_128),
        (STANDARD, "8/1p1p4/8/K1P4r/R4p1k/8/4P1P1/8 b - - 0 1", 5, 872_568),
        (STANDARD, "6bk/6pp/Q1Q5/8/Q1Q2q1q/8/PP3q1q/KB6 w - - 0 1", 3, 201_650),
        (CHESS960, "1r2k1rr/8/8/8/8/8/8/RR1K1R2 w FBgb - 0 1", 4, 696_136),
        (CHESS960, "qrk4r/8/8/8/8/8/8/R4KRQ w GAhb - 0 1", 4, 1_059_032),
        (CHESS960, "4k3/8/8/8/8/8/8/rRK3R1 w GB - 0 1", 5, 1_372_463),
        (CHESS960, "rk3r2/p5p1/8/8/8/8/1P5P/3R2KR w HDfa - 0 1", 4, 115_856),
    ],
)
def test_perft(core_of, variant, fen, depth, lines):
    assert core_of(variant.position(fen)).perft(depth) == lines


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/8/8/8/8/K7 w - - 0 1",
        "k6k/8/8/8/8/8/8/K7 w - - 0 1",
        "k6P/8/8/8/8/8/8/K7 w - - 0 1",
        "k6R/8/8/8/8/8/8/K7 w - - 0 1",
        "k7/8/8/4P3/8/8/8/K7 w - d6 0 1",
    ],
)
def test_a_position_that_cannot_be_played_is_refused(core_of, fen):
    with pytest.raises(ValueError, match="cannot be played"):
        core_of(chess.Board(fen))


def test_misuse_is_an_error_and_no_crash(core_of):
    core = core_of(chess.Board())
    assert not core.is_surely_sound(b"info score cp 1 pv e2e4\n", False)
    for method, argument in ((core.walk, "e2e4"), (core.counts_after, "e2e5"), (core.perft, -1), (core.perft, 99)):
        with pytest.raises(ValueError, match=r"no move|not legal|out of range"):
            method(argument)
    with pytest.raises(TypeError):
        core.play(b"e2e4")


def test_a_long_game_and_a_long_variation(core_of):
    core = core_of(chess.Board())
    there_and_back = ["g1f3", "g8f6", "f3g1", "f6g8"]
    assert [core.play(token) for token in there_and_back * 200][-1][3:5] == (800, 201)
    assert core.walk(" ".join(["f6g8", *there_and_back * 200]))[1] == 1


def test_every_start_is_played_on_the_board_that_was_asked_for(each_board):
    assert {type(variant.board(fen)).__name__ for variant, fen in STARTS} == {f"{each_board.title()}Board"}


def test_the_version_names_the_board(each_board):
    command = [sys.executable, "-m", "arbiter", "--version"]
    output = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"COLUMNS": "200"}).stdout
    name = "compiled" if each_board == "compiled" else "python-chess (ARBITER_NO_EXTENSION is set)"
    assert output.splitlines() == [f"Chess Arbiter {__version__}", f"board: {name}"]
