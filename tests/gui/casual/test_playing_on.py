"""A casual game goes on in the GUI after the rule book has ended its record."""

import chess
import pytest

from tests.support.gui import moves_of
from tests.support.matches import mock

THREEFOLD = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8"


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
@pytest.mark.parametrize("later", ["", "e2e4 e7e5 d2d4"])
def test_a_first_request_at_or_past_a_threefold_gets_a_move(start, protocol, later):
    gui, board = start({"builtin": "search", "protocol": protocol}), chess.Board()
    for move in f"{THREEFOLD} {later}".split():
        board.push_uci(move)
    assert chess.Move.from_uci(gui.best(f"{THREEFOLD} {later}", "go depth 2")) in board.legal_moves


def test_the_record_ends_and_the_opponent_plays_on(start, saved):
    gui, moves = start(mock("foe", moves="g1f3,f3g1,g1f3,f3g1")), THREEFOLD.split()
    for count in range(0, 8, 2):
        assert gui.best(" ".join(moves[:count])) == moves[count]
    ninth = gui.best(THREEFOLD)
    assert "0000" not in (ninth, gui.best(f"{THREEFOLD} {ninth} a7a6"))
    assert sum(line.startswith("info string Game over: 1/2-1/2") for line in gui.heard) == 1
    assert [(moves_of(game), game.headers["Result"]) for game in saved(gui)] == [(THREEFOLD, "1/2-1/2")]


@pytest.mark.parametrize("answer", ["", "result 1/2-1/2 {Draw}"])
def test_a_gui_that_ignores_a_claim_gets_a_move_after_it(start, saved, answer):
    gui = start(mock("foe", moves="g1f3,f3g1,g1f3,f3g1"))
    gui.ping("xboard", "new", "level 0 1 0", "go")
    for move in ("g8f6", "f6g8", "g8f6"):
        gui.ping(move)
    gui.until("1/2-1/2", "f6g8")
    if answer:
        assert gui.ping(answer) == []
    else:
        assert len(gui.until("move")) == 1
    assert [moves_of(game) for game in saved(gui)] == [THREEFOLD]


def test_an_ending_that_a_gui_cannot_check_is_told_and_not_claimed(start, saved):
    gui = start(mock("foe"), adjudication={"max_moves": 1})
    heard = gui.ping("xboard", "new", "level 0 1 0", "e2e4") + gui.ping("a2a3")
    assert [line.split()[0] for line in heard] == ["move", "telluser", "move"]
    assert [game.headers["Ending"] for game in saved(gui)] == ["move-limit"]
