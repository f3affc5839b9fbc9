"""Casual play in ChessX, GNOME Chess and Knights, with the lines that the real programs were seen to send."""

import re

import chess
import pytest

from tests.support.gui import moves_of
from tests.support.matches import mock

CHESSX = ("uci", "isready", "stop", "ucinewgame")
CLOCK = "go wtime 185000 btime 185000 winc 0 binc 0"
GNOME_CHESS = ("xboard", "random", "force", "e2e4", "go")


def ask_as_chessx(gui, board, go):
    return gui.until("bestmove", "stop", f"position fen {board.fen(en_passant='fen')}", go)[-1].split()[1]


@pytest.mark.parametrize("plies", [1, 4])
def test_analysis_in_chessx_saves_nothing(start, saved, plies):
    gui, board = start(mock("foe")), chess.Board()
    gui.send(*CHESSX)
    for _ in range(plies):
        board.push_uci(ask_as_chessx(gui, board, "go movetime 3000"))
        board.push(next(iter(board.legal_moves)))
    assert saved(gui) == []


def test_the_moves_that_chessx_suggests_to_the_person_are_not_recorded(start, saved):
    # The opponent answers for both sides in turn. Its second suggestion is a mate, which the person does not play.
    gui, board = start(mock("foe", moves="f7f6,d2d4,g7g5,d1h5,h7h5,a2a3")), chess.Board()
    gui.send(*CHESSX)
    for own in ("e2e4", "d2d4", "b1c3"):
        board.push_uci(own)
        board.push_uci(ask_as_chessx(gui, board, CLOCK))
        assert chess.Move.from_uci(ask_as_chessx(gui, board, CLOCK)) in board.legal_moves
    (game,) = saved(gui)
    assert [game.headers[tag] for tag in ("White", "Black", "Result")] == ["Player", "foe", "*"]
    assert moves_of(game) == "e2e4 f7f6 d2d4 g7g5 b1c3 h7h5"


@pytest.mark.parametrize("followed", [0, 1])
def test_a_first_request_from_chessx_may_be_for_the_person(start, saved, followed):
    gui, board = start(mock("foe")), chess.Board()
    gui.send(*CHESSX)
    for turn in range(3):
        suggested = ask_as_chessx(gui, board, CLOCK)
        other = next(move.uci() for move in board.legal_moves if move.uci() != suggested)
        board.push_uci(suggested if turn < followed else other)
        board.push_uci(ask_as_chessx(gui, board, CLOCK))
    (game,) = saved(gui)
    assert (game.headers["White"], list(game.mainline_moves())) == ("Player", board.move_stack)


def test_gnome_chess_is_told_of_a_forfeit_by_resign(start):
    assert start(mock("foe", do="illegal")).until("resign", *GNOME_CHESS)[0].startswith("1-0 {Black makes an illegal")


def test_gnome_chess_is_not_left_waiting_by_a_wrong_config(start):
    assert "playrs" in start(mock("foe"), playrs={}).until("Illegal move: ", *GNOME_CHESS)[0]


@pytest.mark.parametrize(
    ("settings", "last"), [({"do": "illegal"}, "1-0 {"), ({"say": "info depth 1 score cp -900"}, "telluser")]
)
def test_knights_finds_no_move_or_win_for_black_in_a_verdict(start, settings, last):
    gui = start(mock("foe", **settings), adjudication={"resign": {"moves": 1, "score": 100}})
    verdict = gui.until(last, "xboard", "e2e4")[-1]
    assert "1-0" in verdict
    assert not re.search("[a-h][1-8]|move|wins", verdict)
