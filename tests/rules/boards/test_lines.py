"""`Board.read_line`. The seeded games of test_agreement.py give it legal moves, and this file the rest."""

import itertools

import chess
import pytest

from arbiter.rules.boards.move_codes import CASTLING, EN_PASSANT, PLAIN, PROMOTION, IllegalLine, parts_of, read_line
from arbiter.rules.variant import STANDARD
from tests.support.boards import use_board

FEN = "1n2k3/P7/8/3pP3/8/1N3N2/8/RN2K2R w K d6 0 1"


@pytest.mark.parametrize(
    ("token", "parts"),
    [
        ("O-O", (chess.E1, chess.H1, 0, CASTLING)),
        ("e1g1", (chess.E1, chess.H1, 0, CASTLING)),
        ("oo", (chess.E1, chess.H1, 0, CASTLING)),
        ("exd6", (chess.E5, chess.D6, 0, EN_PASSANT)),
        ("axb8=R+", (chess.A7, chess.B8, 2, PROMOTION)),
        ("a8n", (chess.A7, chess.A8, 0, PROMOTION)),
        ("Nb3d2", (chess.B3, chess.D2, 0, PLAIN)),
    ],
)
def test_a_code_names_the_move_and_the_board_stays(each_board, token, parts):
    board = STANDARD.board(FEN)
    assert ([parts_of(code) for code in board.read_line([token])], board.fen()) == ([parts], FEN)


@pytest.mark.parametrize("token", ["Nd2", "Nbd2", "O-O-O", "a8", "a8=K", "Kh1", "--", "", "\ud800e4"])
def test_a_bad_move_is_refused_with_its_place(each_board, token):
    with pytest.raises(IllegalLine) as raised:
        STANDARD.board(FEN).read_line(["Rh2", "Kd8", token])
    assert raised.value.plies == 2


def test_the_extension_reads_no_word_otherwise_than_python_chess(monkeypatch):
    use_board("compiled", monkeypatch)
    core, position, accepted = STANDARD.board(FEN).bitboards, STANDARD.position(FEN), 0
    targets = ["d2", "d6", "e6", "a8", "b8", "g1", "h1", "f1", "O-O", "0-0", "O-O-O", ""]
    parts = ["", "N", "K", "R", "P"], ["", "a", "b", "e", "f"], ["", "1", "3", "5", "7"], ["", "x", "-"], targets
    for token in map("".join, itertools.product(*parts, ["", "Q", "=N", "=K", "q", "="], ["", "+"])):
        if codes := core.read_line([token]):
            assert codes == read_line(position.copy(), [token]), token
            accepted += 1
    assert accepted > 100
